//! Where plants stand and when they are grown, through both back ends on the mock GL.

use crate::outdoors::*;
use crate::render::mock::Draw;
use crate::render::tests::{Rig, on_every_gl};
use crate::*;

/// One metre tall, with an opaque picture, in one pass, and all drawn.
pub(in crate::outdoors) fn posts() -> Vegetation {
    let plants = Vegetation::new(&[Texture::from_fn(2, 2, |_, _| Color::GREEN).unwrap()]);
    plants
        .with_heights(1.0..=1.0)
        .with_alpha_mode(AlphaMode::Cutout(0.5))
        .with_distance(f32::INFINITY)
}

/// 40 metres a side, and rising from 0 to 10 along X in its second half.
fn ramp() -> Terrain {
    let heights = Heightmap::from_fn(21, 11, |x, y| {
        x.saturating_sub(10) as f32 / 10.0 + (y % 2) as f32 * 0.01
    });
    Terrain::new(&heights.unwrap(), Vec3::new(40.0, 10.0, 40.0)).unwrap()
}

fn look_from_above(rig: &mut Rig) {
    let mut camera = rig.scene.node_mut(rig.camera);
    camera
        .set_camera(Camera::orthographic(300.0, 0.0, 400.0))
        .set_position(Vec3::Y * 200.0)
        .look_at(Vec3::ZERO);
}

fn plant_draws(rig: &mut Rig) -> Vec<Draw> {
    let is_cut_out = |draw: &Draw| {
        draw.uniforms.contains_key("u_billboards")
            || draw.fixed_function.as_ref().is_some_and(|f| f.alpha_test.is_some())
    };
    rig.draws().into_iter().filter(is_cut_out).collect()
}

/// Where each plant that is drawn stands in the world.
fn roots(rig: &mut Rig) -> Vec<Vec3> {
    let projector = rig.scene.projector(rig.camera, Viewport::new(0, 0, 800, 480)).unwrap();
    let to_world = (projector.projection() * projector.view()).inverse();
    let of_draw = |draw: Draw| {
        // ES 1.1 is given corners, and a twentieth of the picture lies under the root.
        let root = |c: &[Vec3]| c[0].midpoint(c[1]).lerp(c[2].midpoint(c[5]), 0.05);
        draw.positions
            .chunks(6)
            .map(|c| (to_world * draw.clip_from_object).project_point3(root(c)))
            .collect::<Vec<_>>()
    };
    plant_draws(rig).into_iter().flat_map(of_draw).collect()
}

#[test]
fn roots_stay_on_the_ground_in_wind_when_its_parent_is_moved_turned_and_scaled() {
    on_every_gl(|rig| {
        look_from_above(rig);
        let parent = rig.scene.add_node().id();
        let ground = rig.scene.add_terrain(&ramp()).set_parent(parent, Keep::Local).unwrap().id();
        rig.scene.add_vegetation(&posts(), ground).unwrap();
        rig.scene.set_wind(Wind::new(Vec3::X, 20.0));
        let before = roots(rig).len();
        let mut moved = rig.scene.node_mut(parent);
        moved
            .set_position(Vec3::new(30.0, -8.0, 5.0))
            .yaw(1.0, Space::Local)
            .roll(0.3, Space::Local);
        moved.set_scale(Vec3::new(2.0, 0.5, 1.5));
        rig.scene.animate(0.4);
        let after = roots(rig);
        // It is three times as large, and a little less from above.
        let growth = after.len() as f32 / before as f32;
        assert!(before > 1500 && (2.6..3.1).contains(&growth), "{before} grew by {growth}");
        for root in after {
            let local = rig.scene.node(ground).world_to_local(root).unwrap();
            let height = ramp_height(&rig.scene, ground, local);
            assert!((height - local.y).abs() < 2e-3, "{local} is not at {height}");
        }
    });
}

fn ramp_height(scene: &Scene, ground: NodeId, at: Vec3) -> f32 {
    scene
        .terrain(ground)
        .unwrap()
        .height_at(at.x.clamp(-20.0, 20.0), at.z.clamp(-20.0, 20.0))
        .unwrap()
}

#[test]
fn density_slope_altitude_mask_and_seed_decide_where_plants_stand() {
    let top_half = Heightmap::from_fn(2, 2, |_, y| f32::from(y == 0)).unwrap();
    type IsAllowed = fn(Vec3) -> bool;
    let cases: [(Vegetation, f32, IsAllowed); 5] = [
        (posts().with_density(2.0), 3200.0, |_| true),
        (posts().with_max_slope(0.2), 800.0, |at| at.x < 0.01),
        (posts().with_altitudes(5.0..=20.0), 400.0, |at| at.x > 9.7),
        (posts().with_mask(&top_half), 800.0, |at| at.z < 0.01),
        (posts().with_mask_fn(|at| if at.x > 0.0 { 0.5 } else { 0.0 }), 400.0, |at| at.x > -0.01),
    ];
    on_every_gl(|rig| {
        look_from_above(rig);
        let ground = rig.scene.add_terrain(&ramp()).id();
        let mut grown = |plants: &Vegetation| {
            let node = rig.scene.add_vegetation(plants, ground).unwrap().id();
            let roots = roots(rig);
            rig.scene.remove(node);
            roots
        };
        for (plants, count, is_allowed) in &cases {
            let roots = grown(plants);
            assert!(
                (roots.len() as f32 / count - 1.0).abs() < 0.12,
                "{} is not {count}",
                roots.len()
            );
            assert!(roots.into_iter().all(is_allowed));
        }
        assert_eq!(grown(&posts()), grown(&posts()));
        assert_ne!(grown(&posts()), grown(&posts().with_seed(1)));
    });
}

#[test]
fn two_vegetations_with_one_seed_share_no_spot() {
    on_every_gl(|rig| {
        look_from_above(rig);
        let ground = rig.scene.add_terrain(&ramp()).id();
        for _ in 0..2 {
            rig.scene.add_vegetation(&posts().with_density(0.03), ground).unwrap();
        }
        let roots = roots(rig);
        let is_alone = |a: &Vec3| roots.iter().filter(|b| a.distance(**b) < 0.01).count() == 1;
        assert!(roots.len() > 60 && roots.iter().all(is_alone));
    });
}

#[test]
fn plants_stand_on_the_upper_faces_of_any_mesh() {
    on_every_gl(|rig| {
        look_from_above(rig);
        let model = rig.scene.add_node().id();
        let mut block = rig.scene.add_mesh(&Mesh::cube(10.0), &Material::lit(Color::RED));
        block
            .set_parent(model, Keep::Local)
            .unwrap()
            .set_position(Vec3::X * 20.0)
            .set_scale(Vec3::new(-2.0, 1.0, 1.0));
        rig.scene.add_vegetation(&posts().with_density(5.0), model).unwrap();
        let roots = roots(rig);
        assert!((900..1100).contains(&roots.len()), "{}", roots.len());
        let top = Bounds::around(roots).unwrap();
        assert!(top.center().abs_diff_eq(Vec3::new(20.0, 5.0, 0.0), 0.2) && top.size().y < 0.01);
    });
}

#[test]
fn plants_shrink_away_with_distance_and_never_pop() {
    on_every_gl(|rig| {
        let floor =
            rig.scene.add_mesh(&Mesh::plane(Vec2::splat(4.0), 1), &Material::lit(Color::RED)).id();
        rig.scene.add_vegetation(&posts().with_density(10.0).with_distance(40.0), floor).unwrap();
        let (mut last_count, mut last_heights) = (usize::MAX, Vec::new());
        for step in 0..=170 {
            rig.scene.node_mut(rig.camera).set_position(Vec3::new(
                0.0,
                0.5,
                9.0 + step as f32 * 0.2,
            ));
            let corners: Vec<Vec3> =
                plant_draws(rig).into_iter().flat_map(|draw| draw.positions).collect();
            assert!(corners.len() / 6 <= last_count && (step > 0 || corners.len() / 6 > 140));
            last_count = corners.len() / 6;
            if rig.backend == Backend::Gles1 {
                let mut heights: Vec<f32> = corners.chunks(6).map(|c| c[2].y - c[1].y).collect();
                heights.resize(heights.len().max(last_heights.len()), 0.0);
                assert!(
                    heights
                        .iter()
                        .zip(&last_heights)
                        .all(|(now, last): (_, &f32)| (last - now).abs() < 0.15)
                );
                last_heights = heights;
            }
        }
        assert_eq!(last_count, 0);
    });
}

/// A meadow of about 8,000 plants in range, around a camera at head height.
fn add_meadow(rig: &mut Rig) {
    let floor =
        rig.scene.add_mesh(&Mesh::plane(Vec2::splat(4000.0), 1), &Material::lit(Color::RED)).id();
    rig.scene.add_vegetation(&posts().with_density(3.0).with_distance(30.0), floor).unwrap();
    rig.scene.node_mut(rig.camera).set_position(Vec3::Y * 2.0);
}

/// What a camera that waits for its picture would draw.
fn whole_picture(rig: &mut Rig) -> Stats {
    rig.scene = rig.scene.clone();
    rig.draw()
}

#[test]
fn turning_round_finds_every_plant_grown_and_uploaded() {
    on_every_gl(|rig| {
        add_meadow(rig);
        let held = rig.draw().gpu_bytes;
        rig.scene.node_mut(rig.camera).yaw(std::f32::consts::PI, Space::World);
        let turned = rig.draw();
        assert!(
            rig.backend == Backend::Gles1 || (turned.uploaded_bytes, turned.gpu_bytes) == (0, held)
        );
        assert_eq!(turned.triangles, whole_picture(rig).triangles);
    });
}

#[test]
fn after_a_warp_plants_come_a_few_at_a_time_and_the_nearest_first() {
    on_every_gl(|rig| {
        add_meadow(rig);
        rig.draw();
        let eye = Vec3::new(500.0, 2.0, 300.0);
        rig.scene.node_mut(rig.camera).set_position(eye);
        let frames = Vec::from_iter((0..60).map(|_| roots(rig)));
        let all = frames[59].len();
        assert!(frames.windows(2).all(|pair| pair[1].len() - pair[0].len() < all / 2));
        let first = frames.iter().find(|roots| !roots.is_empty()).unwrap();
        assert!(first.iter().all(|root| root.distance(eye) < 20.0));
        assert_eq!(rig.draw().triangles, whole_picture(rig).triangles);
    });
}

#[test]
fn a_camera_that_is_cut_to_gets_its_whole_picture_at_once() {
    on_every_gl(|rig| {
        add_meadow(rig);
        rig.draw();
        let lens = Camera::perspective(1.0, 0.1, 100.0);
        rig.camera = rig.scene.add_camera(lens).set_position(Vec3::new(500.0, 2.0, 300.0)).id();
        assert_eq!(rig.draw().triangles, whole_picture(rig).triangles);
    });
}

#[test]
fn a_long_walk_reuses_cells_and_finds_the_same_plants_on_return() {
    on_every_gl(|rig| {
        let floor = rig
            .scene
            .add_mesh(&Mesh::plane(Vec2::splat(4000.0), 1), &Material::lit(Color::RED))
            .id();
        rig.scene.add_vegetation(&posts().with_density(0.1).with_distance(30.0), floor).unwrap();
        let first = roots(rig);
        let mut held = Vec::new();
        for _ in 0..300 {
            rig.scene.node_mut(rig.camera).translate(Vec3::NEG_Z * 3.0, Space::World);
            held.push(rig.draw().gpu_bytes);
        }
        assert!(held[299] < held[60] * 5 / 4, "{} then {}", held[60], held[299]);
        rig.scene.node_mut(rig.camera).set_position(Vec3::Z * 5.0);
        (0..30).for_each(|_| _ = rig.draw());
        let sum = |roots: Vec<Vec3>| (roots.len(), roots.iter().sum::<Vec3>().round());
        assert!(!first.is_empty() && sum(roots(rig)) == sum(first));
    });
}

#[test]
fn vegetation_that_cannot_work_is_refused_with_its_cause() {
    let mut scene = Scene::new();
    let (empty, ground) = (scene.add_node().id(), scene.add_terrain(&ramp()).id());
    for (plants, node, cause) in [
        (posts(), empty, "no ground"),
        (Vegetation::new(&[]), ground, "0 pictures"),
        (posts().with_density(f32::NAN), ground, "density NaN"),
        (posts().with_distance(0.0), ground, "distance 0"),
        (posts().with_density(1000.0), ground, "past the limit"),
    ] {
        let error = scene.add_vegetation(&plants, node).unwrap_err();
        assert!(error.reason().contains(cause), "{error}");
    }
    assert_eq!(scene.node_count(), 2);
}
