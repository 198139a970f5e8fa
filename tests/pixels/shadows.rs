//! The sun's shadows and blob shadows, against rays cast through the same scene.

use super::support::mean_difference;
use super::*;
use palmlight::outdoors::{Heightmap, Terrain};

const SUN: Vec3 = Vec3::new(0.48, -0.8, 0.36);
const EYE: Vec3 = Vec3::new(0.5, 9.0, 5.0);
const SHADED: f32 = 0.3;
const SUNLIT: f32 = SHADED + 0.7 * 0.8;

/// With framebuffer objects, without them, and without them on a 16-bit screen.
fn sunny_stages() -> impl Iterator<Item = Stage> {
    let plain = Config::new("").with_size(320, 320);
    let configs = [plain, pandora(320, 320), pandora(320, 320).with_color_bits(ColorBits::Sixteen)];
    configs.into_iter().flat_map(stages).map(|mut stage| {
        stage.scene.set_ambient(Color::gray(SHADED));
        stage.scene.add_light(Light::sun(SUN).with_color(Color::gray(0.7)));
        stage.look_from(EYE, Vec3::ZERO);
        stage
    })
}

fn white() -> Material {
    Material::lit(Color::WHITE)
}

impl Stage {
    fn add_ground(&mut self) -> NodeMut<'_> {
        self.scene.add_mesh(&Mesh::plane(Vec2::splat(40.0), 1), &white())
    }

    fn add_slab(&mut self, side: f32, place: Vec3) -> NodeMut<'_> {
        let slab = self.scene.add_mesh(&Mesh::cuboid(Vec3::new(side, 0.2, side)), &white());
        let id = slab.id();
        self.scene.node_mut(id).set_position(place);
        self.scene.node_mut(id)
    }

    fn brightness(&self, picture: &RgbImage, point: Vec3) -> f32 {
        f32::from(self.pixel_at(picture, point).unwrap()[1]) / 255.0
    }

    /// The top of what stands at a place, if the camera sees it, and whether a caster keeps the sun off it.
    fn trace(&self, x: f32, z: f32) -> Option<(Vec3, bool)> {
        let top = self.scene.pick(Ray::new(Vec3::new(x, 20.0, z), Vec3::NEG_Y))?.point();
        let start = top + Vec3::Y * 0.01;
        let between = self.scene.pick(Ray::new(start, -SUN));
        let is_shaded = between.is_some_and(|hit| self.scene.node(hit.node()).casts_shadow());
        self.scene.pick(Ray::new(start, EYE - start)).is_none().then_some((top, is_shaded))
    }

    /// Checks every level place that is away from an edge. Gives how many were in shadow.
    #[track_caller]
    fn assert_shadows_follow_the_rays(&mut self) -> usize {
        let (picture, mut shaded) = (self.picture(), 0);
        for at in (0..40 * 40).map(|n| Vec2::new((n % 40) as f32, (n / 40) as f32) * 0.16 - 3.1) {
            let Some((top, is_shaded)) = self.trace(at.x, at.y) else { continue };
            let is_alike = |n| {
                let beside = at + Vec2::from_angle(n as f32 * 0.785) * 0.2;
                self.trace(beside.x, beside.y)
                    .is_some_and(|it| it.1 == is_shaded && (it.0.y - top.y).abs() < 0.01)
            };
            if (0..8).all(is_alike) {
                let (found, expected) =
                    (self.brightness(&picture, top), if is_shaded { SHADED } else { SUNLIT });
                assert!((found - expected).abs() < 0.04, "{found} at {top}, not {expected}");
                shaded += usize::from(is_shaded);
            }
        }
        shaded
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_shadow_falls_where_rays_say_never_twice_and_never_on_what_is_nearer_the_sun() {
    let pictures = sunny_stages().map(|mut stage| {
        stage.add_ground();
        stage.add_slab(1.6, Vec3::new(-1.0, 1.0, -1.0)).set_casts_shadow(true);
        // It shades a part of the first, and some of the same ground.
        stage
            .add_slab(1.6, Vec3::new(-2.2, 2.2, -1.6))
            .yaw(0.5, Space::Local)
            .set_casts_shadow(true);
        // On one ray: a slab that casts none, and below it one that does.
        stage.add_slab(1.2, Vec3::new(1.0, 2.5, -2.2));
        stage.add_slab(1.2, Vec3::new(1.0, 2.5, -2.2) + SUN * 2.0).set_casts_shadow(true);
        assert!(stage.assert_shadows_follow_the_rays() > 25);
        for taps in [1, 2, 4] {
            stage.scene.set_shadows(Shadows::new().with_taps(taps));
            stage.assert_shadows_follow_the_rays();
        }
        stage.play(20);
        assert!(stage.assert_shadows_follow_the_rays() > 25, "once they are batched");
        stage.picture()
    });
    for pair in Vec::from_iter(pictures).chunks(BACKENDS.len()) {
        let difference = mean_difference(&pair[0], &pair[pair.len() - 1]);
        println!("the back ends differ by {difference:.2}");
        assert!(difference <= 3.0);
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_shadow_falls_on_terrain_and_follows_its_casters_parent_shape_and_setting() {
    for mut stage in sunny_stages() {
        stage.add_ground().set_position(Vec3::NEG_Y * 9.0);
        let flat =
            Terrain::new(&Heightmap::from_fn(17, 17, |_, _| 0.0).unwrap(), Vec3::splat(16.0))
                .unwrap();
        let ground = stage.scene.add_terrain(&flat).id();
        let group = stage.scene.add_node().set_casts_shadow(true).id();
        let slab = stage.add_slab(1.0, Vec3::Y * 2.0).set_parent(group, Keep::Local).unwrap().id();
        let with_and_without = |stage: &mut Stage, x: f32| {
            let (point, picture) = (Vec3::new(x, 2.0, 0.0) + SUN * 2.5, stage.picture());
            stage.scene.set_shadows(None);
            let plain = stage.picture();
            stage.scene.set_shadows(Shadows::new());
            assert_eq!(stage.scene.pick(Ray::new(EYE, point - EYE)).unwrap().node(), ground);
            [picture, plain].map(|it| stage.brightness(&it, point))
        };
        let mut expect = |change: &dyn Fn(&mut Scene), shaded: [bool; 2]| {
            change(&mut stage.scene);
            for (x, is_shaded) in [0.0, 1.5].into_iter().zip(shaded) {
                let [found, plain] = with_and_without(&mut stage, x);
                let expected = plain * if is_shaded { SHADED / SUNLIT } else { 1.0 };
                assert!((found - expected).abs() < 0.04, "{found} at {x}, of {shaded:?}");
            }
        };
        let shift = |geometry: &mut Geometry| {
            geometry.positions_mut().iter_mut().for_each(|it| it.x -= 1.5)
        };
        expect(&|_| (), [true, false]);
        expect(&|scene| _ = scene.node_mut(group).set_position(Vec3::X * 1.5), [false, true]);
        expect(
            &|scene| scene.node_mut(slab).mesh_mut().unwrap().edit(shift).unwrap(),
            [true, false],
        );
        expect(&|scene| _ = scene.node_mut(slab).set_casts_shadow(false), [false, false]);
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_cut_out_casts_only_its_solid_part() {
    for mut stage in sunny_stages() {
        stage.add_ground();
        let half =
            Texture::from_fn(8, 8, |x, _| Color::WHITE.with_alpha(f32::from(x < 4))).unwrap();
        let leaf = white().with_texture(&half).with_alpha_mode(AlphaMode::Cutout(0.5));
        stage
            .scene
            .add_mesh(&Mesh::plane(Vec2::splat(2.0), 1), &leaf)
            .set_position(SUN * -4.0)
            .set_casts_shadow(true);
        let picture = stage.picture();
        for (x, expected) in [(-0.5, SHADED), (0.5, SUNLIT)] {
            assert!((stage.brightness(&picture, Vec3::X * x) - expected).abs() < 0.04, "at {x}");
        }
    }
}

#[test]
#[ignore = "needs Mesa"]
fn an_edge_is_soft_and_stays_where_it_is_while_the_camera_moves() {
    for mut stage in sunny_stages() {
        stage.add_ground();
        // The far one keeps the map from holding both, so that it has to follow the camera.
        for x in [0.0, 500.0] {
            stage
                .add_slab(1.3, SUN * -6.0 + Vec3::X * x)
                .yaw(0.4, Space::Local)
                .set_casts_shadow(true);
        }
        // From above, a step of one pixel moves the picture and nothing else.
        let pixel = 4.0 / 320.0;
        let mut camera = stage.scene.node_mut(stage.camera);
        camera.set_camera(Camera::orthographic(4.0, 0.1, 30.0)).set_position(Vec3::Y * 3.0);
        camera.set_rotation(Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2));
        stage.scene.set_shadows(Shadows::new().with_resolution(128));
        let first = stage.picture();
        let is_between = |it: &&image::Rgb<u8>| {
            (SHADED + 0.1..SUNLIT - 0.1).contains(&(f32::from(it[1]) / 255.0))
        };
        assert!(first.pixels().filter(is_between).count() > 200);
        for step in 1..8 {
            stage.scene.node_mut(stage.camera).translate(Vec3::X * pixel, Space::World);
            let moved = stage.picture();
            let differs = |&(x, y, it): &(u32, u32, &image::Rgb<u8>)| {
                x < 300 && it[1].abs_diff(first[(x + step, y)][1]) > 16
            };
            assert!(moved.enumerate_pixels().filter(differs).count() < 20, "at step {step}");
        }
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_blob_drapes_over_a_ledge_and_spares_what_is_under_it_and_over_its_node() {
    for mut stage in sunny_stages() {
        stage.add_ground();
        stage.add_slab(2.0, Vec3::new(-1.0, 0.9, 0.0));
        let hero = stage.scene.add_node().set_position(Vec3::Y * 1.5).set_blob_shadow(0.8).id();
        let is_dark = |stage: &mut Stage, point| {
            let picture = stage.picture();
            stage.brightness(&picture, point) < SUNLIT * 0.8
        };
        let (on_ledge, beside) = (Vec3::new(-0.3, 1.0, 0.0), Vec3::X * 0.3);
        assert!(is_dark(&mut stage, on_ledge) && is_dark(&mut stage, beside));
        assert!(!is_dark(&mut stage, Vec3::X * 1.3));
        stage.look_from(Vec3::new(4.0, 0.7, 0.0), Vec3::ZERO);
        assert!(!is_dark(&mut stage, Vec3::X * -0.3), "under the ledge");
        stage.look_from(EYE, Vec3::ZERO);
        stage.scene.node_mut(hero).set_position(Vec3::Y * 0.1);
        assert!(!is_dark(&mut stage, on_ledge) && is_dark(&mut stage, beside));
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_caster_does_not_stripe_itself_under_a_low_sun() {
    for mut stage in stages(Config::new("").with_size(160, 160)) {
        stage.scene.add_light(Light::sun(Vec3::new(1.0, -0.15, 0.2)));
        stage.scene.add_mesh(&Mesh::cube(6.0), &white()).set_casts_shadow(true);
        stage.look_from(EYE, Vec3::ZERO);
        let picture = stage.picture();
        stage.scene.set_shadows(None);
        assert!(picture.iter().zip(stage.picture().iter()).all(|(a, b)| a.abs_diff(*b) <= 2));
    }
}
