//! The chunks that a terrain hands to the renderer, against its queries.

use super::*;
use crate::render::mock::count_allocations;
use crate::scene::{DrawCache, DrawItem, Optics, Viewer, WorkBudget, Workshop};
use crate::{Camera, Keep, Mat4, NodeId, Quat, Scene, Unseen, Viewport};
use glam::Vec3Swizzles;
use rustc_hash::FxHashMap;

const SHAPES: [(u32, u32); 6] = [(2, 2), (2, 41), (33, 33), (34, 19), (70, 45), (64, 100)];

fn jagged(width: u32, height: u32, size: Vec3) -> Terrain {
    let mut random = fastrand::Rng::with_seed(3);
    Terrain::new(&Heightmap::from_fn(width, height, |_, _| random.f32()).unwrap(), size).unwrap()
}

fn scene_of(terrain: &Terrain) -> (Scene, NodeId) {
    let mut scene = Scene::new();
    let id = scene.add_terrain(terrain).id();
    scene.update_transforms();
    (scene, id)
}

/// Looks straight down through a lens so wide that nothing is culled.
fn collect(scene: &Scene, cache: &mut DrawCache, eye: Vec3, items: &mut Vec<DrawItem>) {
    let view = Mat4::from_rotation_x(std::f32::consts::FRAC_PI_2) * Mat4::from_translation(-eye);
    let camera = Camera::orthographic(1e4, -1e3, 1e4);
    let lens = Optics {
        pixels_a_metre: 400.0,
        has_perspective: true,
        largest_point: 0.0,
        least_reach: f32::INFINITY,
        points_are_upright: true,
    };
    items.clear();
    let projection = camera.projection(Vec2::ONE).unwrap();
    let viewer = Viewer::new(glam::Affine3::IDENTITY, [&view, &projection], lens, scene.wind());
    scene.components().next().unwrap().1.collect(&viewer.unwrap(), cache, items);
}

fn items_of(terrain: &Terrain, eye: Vec3) -> Vec<DrawItem> {
    let mut items = Vec::new();
    collect(&scene_of(terrain).0, &mut DrawCache::default(), eye, &mut items);
    items
}

fn footprint([a, b, c]: [Vec3; 3]) -> f32 {
    (b - a).cross(c - a).y / 2.0
}

/// Leaves out the skirts.
fn surface(items: &[DrawItem]) -> Vec<[Vec3; 3]> {
    let all = items.iter().flat_map(|item| item.mesh.geometry().triangles());
    all.filter(|&triangle| footprint(triangle) != 0.0).collect()
}

#[test]
fn the_top_row_is_at_negative_z_and_the_edges_are_inside() {
    let map = Heightmap::from_samples(2, 2, vec![0, 13_107, 26_214, 65_535]).unwrap();
    let terrain = Terrain::new(&map, Vec3::new(6.0, 5.0, 2.0)).unwrap();
    for (x, z, height) in [(-3.0, -1.0, 0.0), (3.0, -1.0, 1.0), (-3.0, 1.0, 2.0), (3.0, 1.0, 5.0)] {
        assert!((terrain.height_at(x, z).unwrap() - height).abs() < 1e-5);
    }
    assert!(terrain.bounds().max().abs_diff_eq(Vec3::new(3.0, 5.0, 1.0), 1e-5));
    for outside in [3.01, f32::NAN, f32::INFINITY] {
        assert_eq!(
            (terrain.height_at(outside, 0.0), terrain.normal_at(0.0, outside)),
            (None, None)
        );
        assert_eq!(terrain.cast(Ray::new(Vec3::new(outside, 9.0, 0.0), Vec3::NEG_Y)), None);
    }
    for size in [Vec3::ZERO, Vec3::NAN, Vec3::INFINITY, Vec3::new(1.0, -1.0, 1.0)] {
        assert!(Terrain::new(&map, size).unwrap_err().reason().contains("cannot measure"));
    }
}

#[test]
fn queries_agree_with_the_triangles_drawn_at_full_detail() {
    let mut random = fastrand::Rng::with_seed(5);
    for (width, height) in SHAPES {
        let size = Vec3::new(width as f32, 3.0, height as f32 * 0.7);
        let terrain = jagged(width, height, size).with_tolerance(0.0);
        let triangles = surface(&items_of(&terrain, Vec3::Y * 900.0));
        assert_eq!(triangles.len() as u32, (width - 1) * (height - 1) * 2);
        for &[a, b, c] in &triangles {
            let point = a * 0.5 + b * 0.3 + c * 0.2;
            assert!((terrain.height_at(point.x, point.z).unwrap() - point.y).abs() < 1e-3);
            let normal = (b - a).cross(c - a).normalize();
            assert!(terrain.normal_at(point.x, point.z).unwrap().abs_diff_eq(normal, 1e-3));
            let from_above = terrain.cast(Ray::new(a.with_y(50.0), Vec3::NEG_Y)).unwrap();
            assert!((50.0 - from_above - a.y).abs() < 1e-3);
        }
        for _ in 0..30 {
            let mut point = || (Vec3::from([(); 3].map(|()| random.f32())) - 0.5) * size * 2.0;
            let origin = point() + Vec3::Y * 3.0;
            let ray = Ray::new(origin, point() * 0.5 - origin);
            let hits = triangles.iter().filter_map(|&triangle| ray.distance_to_triangle(triangle));
            let (found, expected) = (terrain.cast(ray), hits.reduce(f32::min));
            let error = found.unwrap_or(-1.0) - expected.unwrap_or(-1.0);
            assert!(error.abs() < 1e-2, "{ray:?}: {found:?}, not {expected:?}");
        }
    }
}

#[test]
fn chunks_of_any_shape_cover_the_ground_once_with_no_crack_inside() {
    for (width, height) in SHAPES.into_iter().chain([(130, 203), (255, 131)]) {
        let map = Heightmap::noise(width, height, 1).unwrap();
        for (metres, eye) in
            [(1.0, Vec3::new(-90.0, 30.0, -70.0)), (7.0, Vec3::new(9.0, 20.0, 5.0))]
        {
            let size = Vec3::new(width as f32 * metres, 40.0, height as f32 * metres);
            let items = items_of(&Terrain::new(&map, size).unwrap(), eye);
            let area: f32 = surface(&items).into_iter().map(|t| footprint(t).abs()).sum();
            assert!((area / (size.x * size.z) - 1.0).abs() < 1e-3, "{width}x{height}: {area}");
            for item in items.chunks(1) {
                let mut open = FxHashMap::default();
                for triangle @ [a, b, c] in surface(item) {
                    assert!(footprint(triangle) > 0.0);
                    for (from, to) in [(a, b), (b, c), (c, a)] {
                        let key = [from, to].map(|point| point.to_array().map(f32::to_bits));
                        if open.remove(&[key[1], key[0]]).is_none() {
                            open.insert(key, (from.xz() + to.xz()) / 2.0);
                        }
                    }
                }
                let bounds = item[0].mesh.bounds().unwrap();
                let on_rim = |at: &Vec2| at.cmpeq(bounds.min().xz()) | at.cmpeq(bounds.max().xz());
                assert!(open.values().all(|at| on_rim(at).any()), "{width}x{height}");
            }
        }
    }
}

#[test]
fn triangles_near_the_camera_are_small_even_on_a_level_plain_of_one_cell() {
    let triangles = surface(&items_of(&jagged(2, 2, Vec3::new(500.0, 0.0, 500.0)), Vec3::Y));
    let near: Vec<_> = triangles.iter().filter(|[a, ..]| a.length() < 20.0).collect();
    assert!(near.len() > 100 && near.iter().all(|[a, b, _]| a.distance(*b) < 4.3));
}

#[test]
fn still_cameras_that_take_turns_build_and_allocate_nothing_even_in_a_full_pool() {
    let terrain =
        Terrain::new(&Heightmap::noise(129, 129, 2).unwrap(), Vec3::new(128.0, 30.0, 128.0));
    let (scene, cache, mut items) =
        (scene_of(&terrain.unwrap()).0, &mut DrawCache::default(), Vec::new());
    for x in -10..10 {
        collect(&scene, cache, Vec3::new(x as f32 * 6.0, 20.0, 0.0), &mut items);
    }
    let mut frame = || {
        [Vec3::new(-30.0, 20.0, 9.0), Vec3::new(40.0, 25.0, -30.0)].map(|eye| {
            collect(&scene, cache, eye, &mut items);
            let stamp = |p: &DrawItem| p.mesh.identity().key() as u64 + p.mesh.revision().vertices;
            items.iter().map(stamp).fold(0, u64::wrapping_add)
        })
    };
    let settled = [frame(), frame(), frame()][2];
    assert_eq!(count_allocations(|| (0..40).for_each(|_| assert_eq!(frame(), settled))), 0);
}

#[test]
fn world_queries_follow_a_parent_that_is_moved_turned_and_scaled() {
    let terrain = Terrain::new(&Heightmap::noise(50, 40, 4).unwrap(), Vec3::new(90.0, 6.0, 70.0));
    let terrain = terrain.unwrap();
    let (mut scene, id) = scene_of(&terrain);
    let mut parent = scene.add_node();
    parent.set_position(Vec3::new(30.0, -7.0, 5.0)).set_scale(Vec3::new(2.0, 0.5, 3.0));
    let parent = parent.set_rotation(Quat::from_rotation_y(1.0) * Quat::from_rotation_x(0.2)).id();
    scene.node_mut(id).set_parent(parent, Keep::Local).unwrap();
    for (x, z) in [(0.0, 0.0), (-41.0, 12.5), (20.3, -33.0)] {
        let expected =
            scene.node(id).local_to_world(Vec3::new(x, terrain.height_at(x, z).unwrap(), z));
        for offset in [-500.0, 0.0, 1e9] {
            assert!(
                scene.ground(id, expected + Vec3::Y * offset).unwrap().abs_diff_eq(expected, 1e-3)
            );
        }
        let slant = Vec3::new(2.0, 6.0, 3.0);
        let ray = Ray::new(expected + slant, -slant);
        let hit = scene.cast_terrain(id, ray).unwrap();
        assert!((hit.distance() - 7.0).abs() < 1e-3 && hit.node() == id);
        let picked = scene.pick(ray).unwrap();
        assert!(picked.node() == id && picked.point().abs_diff_eq(expected, 1e-3));
        let along = terrain.normal_at(x, z).unwrap().cross(Vec3::X);
        let along = scene.node(id).world_matrix().transform_vector3(along).normalize();
        // The middle is a corner of several triangles.
        assert!(x == 0.0 || hit.normal().dot(along).abs() < 1e-4 && hit.normal().is_normalized());
    }
    assert_eq!((scene.ground(id, Vec3::X * 900.0), scene.ground(parent, Vec3::ZERO)), (None, None));
}

#[test]
fn colour_follows_height_and_gives_way_to_rock_on_a_slope() {
    let colors = TerrainColors::by_height([(1.0, Color::GREEN), (0.0, Color::BLUE)]);
    let colors = colors.with_slope(Color::RED, 0.5, 0.7);
    let ramp = Heightmap::from_fn(2, 2, |x, _| x as f32).unwrap();
    for (rise, expected) in [(1.0, Color::rgb(0.0, 0.75, 0.25)), (8.0, Color::RED)] {
        let terrain = Terrain::new(&ramp, Vec3::new(8.0, rise, 8.0)).unwrap();
        let color = terrain.with_colors(colors.clone()).color_at(2.0, 0.0).unwrap();
        assert!(color.vec4().abs_diff_eq(expected.vec4(), 1e-4), "{color:?}");
    }
}

#[test]
fn terrain_is_explained_as_a_mesh_is() {
    let level = Heightmap::from_fn(9, 9, |_, _| 0.0).unwrap();
    let terrain = Terrain::new(&level, Vec3::new(20.0, 1.0, 20.0)).unwrap();
    for (place, expected) in [
        (Vec3::NEG_Y, &[][..]),
        (Vec3::Y, &[Unseen::FacingAway]),
        (Vec3::Z * 50.0, &[Unseen::OutsideView]),
    ] {
        let (mut scene, ground) = scene_of(&terrain);
        let camera = scene.add_camera(Camera::perspective(1.0, 1.0, 100.0)).id();
        scene.add_default_lights();
        scene.node_mut(ground).set_position(place);
        assert_eq!(scene.explain(ground, camera, Viewport::new(0, 0, 800, 480)).unwrap(), expected);
    }
}

#[test]
fn far_ground_is_true_and_whole_under_a_decal_and_simple_again_once_that_is_gone() {
    let terrain = jagged(129, 129, Vec3::new(128.0, 0.3, 128.0));
    let ((mut scene, id), eye) = (scene_of(&terrain), Vec3::new(9.0, 200.0, 0.0));
    let drawn = |scene: &Scene, cache: &mut DrawCache| {
        let mut items = Vec::new();
        collect(scene, cache, eye, &mut items);
        surface(&items)
    };
    let (before, at) =
        (drawn(&scene, &mut DrawCache::default()).len(), Vec3::new(21.3, 0.0, -37.6));
    let hit = scene.cast_terrain(id, Ray::new(at + Vec3::Y, Vec3::NEG_Y)).unwrap();
    let decal =
        scene.add_decal(&hit, Vec2::splat(3.0), 0.4, &Material::lit(Color::RED)).unwrap().id();
    let mut cache = DrawCache::default();
    let pinned = drawn(&scene, &mut cache);
    let middle = |[a, b, c]: &[Vec3; 3]| (a + b + c) / 3.0;
    let under =
        Vec::from_iter(pinned.iter().map(middle).filter(|it| it.xz().distance(at.xz()) < 1.5));
    assert!(under.len() > 10 && pinned.len() < before + 400, "{} from {before}", pinned.len());
    assert!(under.iter().all(|it| (terrain.height_at(it.x, it.z).unwrap() - it.y).abs() < 1e-4));
    // A crack has edges that only one triangle uses.
    let mut uses = FxHashMap::<_, i32>::default();
    for [a, b, c] in pinned {
        for ends in [[a, b], [b, c], [c, a]] {
            *uses
                .entry((
                    (ends[0] + ends[1]).xz().as_ivec2(),
                    (ends[0] - ends[1]).xz().abs().as_ivec2(),
                ))
                .or_default() += 1;
        }
    }
    assert!(uses.iter().all(|((twice, _), &count)| count == 2 || twice.abs().max_element() == 128));
    scene.remove(decal);
    drawn(&scene, &mut cache);
    while cache.workshop_or(|| chunks::Chunks::new(&terrain)).work(&mut { WorkBudget::UNLIMITED }) {
    }
    assert_eq!(drawn(&scene, &mut cache).len(), before);
}

#[test]
fn a_decal_on_rough_ground_is_whole_however_steep_the_face_that_was_hit() {
    let (mut scene, id) = scene_of(&jagged(65, 65, Vec3::new(40.0, 1.0, 40.0)));
    let mut random = fastrand::Rng::with_seed(8);
    let mut steepest = 1f32;
    for _ in 0..40 {
        let above = Vec3::new(random.f32() * 20.0 - 10.0, 5.0, random.f32() * 20.0 - 10.0);
        let hit = scene.cast_terrain(id, Ray::new(above, Vec3::NEG_Y)).unwrap();
        steepest = steepest.min(hit.normal().y);
        let decal =
            scene.add_decal(&hit, Vec2::splat(8.0), 0.0, &Material::lit(Color::RED)).unwrap().id();
        let covered: f32 =
            scene.node(decal).mesh().unwrap().geometry().triangles().map(footprint).sum();
        assert!((covered - 64.0).abs() < 2.0, "{covered} at {}", hit.normal());
    }
    assert!(steepest < 0.65);
}
