//! Random scenes: the back ends agree, and neither batching nor another way to build a scene shows.

use super::*;
use crate::support::{mean_difference, worst_region};
use fastrand::Rng;

const SCENES: u64 = 300;

struct Dice(Rng);

impl Dice {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.f32()
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.0.u32(..count) == 0
    }

    fn of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())].clone()
    }

    fn point(&mut self, reach: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.between(-reach, reach)))
    }

    fn color(&mut self) -> Color {
        let [red, green, blue] = [(); 3].map(|()| self.between(0.2, 1.0));
        Color::rgb(red, green, blue)
    }

    fn layer(&mut self, target: &Texture) -> Layer {
        let ([one, other], side) =
            ([self.color(), self.color().with_alpha(0.2)], self.of(&[8, 16, 12]));
        let own = Texture::from_fn(side, side, |x, y| {
            one.lerp(other, (x * 2 / side + y * 2 / side) as f32 / 2.0)
        });
        let (texture, wrap) = match self.one_in(6) {
            true => (target.clone(), Wrap::Mirror),
            false => (
                own.unwrap(),
                if side == 12 {
                    Wrap::Repeat
                } else {
                    self.of(&[Wrap::Repeat, Wrap::Mirror, Wrap::Clamp])
                },
            ),
        };
        let moved = Affine2::from_scale_angle_translation(
            Vec2::splat(self.between(0.5, 2.0)),
            self.between(0.0, 6.0),
            Vec2::splat(0.3),
        );
        let transform = self.of(&[moved, Affine2::IDENTITY]);
        Layer::new(&texture.with_wrap(wrap, wrap)).with_transform(transform)
    }

    fn material(&mut self, target: &Texture) -> Material {
        let color = self.color().with_alpha(self.of(&[1.0, 0.6]));
        let mut material =
            if self.one_in(4) { Material::unlit(color) } else { Material::lit(color) };
        let combine = self.of(&[Combine::Multiply, Combine::Detail, Combine::Add, Combine::Decal]);
        let layers = [(LayerSlot::First, Combine::Multiply), (LayerSlot::Second, combine)];
        for (slot, combine) in layers.into_iter().take(self.0.usize(..3)) {
            material = material.with_layer(slot, self.layer(target).with_combine(combine));
        }
        if self.one_in(4) {
            material = material.with_specular(self.color(), self.between(4.0, 20.0));
        }
        if self.one_in(8) {
            material = material.with_fog(false);
        }
        let blended = self.of(&[AlphaMode::Blend, AlphaMode::Additive, AlphaMode::TwoPass]);
        let mode =
            self.of(&[AlphaMode::Opaque, AlphaMode::Opaque, AlphaMode::Cutout(0.45), blended]);
        material.with_alpha_mode(mode).with_sides(self.of(&[
            Sides::Front,
            Sides::Front,
            Sides::Both,
        ]))
    }

    /// Gives the nodes that are to move.
    fn fill(&mut self, scene: &mut Scene, target: &Texture) -> Vec<NodeId> {
        scene.set_background(self.color());
        scene.set_ambient(self.color() * self.of(&[0.1, 0.4, 0.9]));
        let (color, density) = (self.color(), self.between(0.02, 0.07));
        let fogs = [
            Fog::linear(color, 4.0, 2.0 / density),
            Fog::exponential(color, density),
            Fog::exponential_squared(color, density),
        ];
        scene.set_fog(self.0.bool().then_some(self.of(&fogs)));
        for _ in 0..self.0.u32(..3) {
            scene.add_light(Light::sun(self.point(1.0)).with_color(self.color()));
        }
        for _ in 0..self.of(&[0, 1, 5, 14]) {
            let spot = Light::spot(self.point(1.0), self.between(0.5, 1.2), 3.0);
            let lamp =
                self.of(&[Light::point(1.5), Light::point(0.8), spot]).with_color(self.color());
            scene.add_light(lamp).set_position(self.point(4.0));
        }
        if self.0.bool() {
            let floor = self.material(target).with_alpha_mode(AlphaMode::Opaque);
            scene
                .add_mesh(&Mesh::plane(Vec2::splat(90.0), 1), &floor)
                .set_position(Vec3::NEG_Y * 4.5);
        }
        let tinted =
            Mesh::cube(1.3).geometry().clone().with_colors([self.color(), self.color()].repeat(12));
        let meshes = [
            Mesh::cube(1.2),
            Mesh::sphere(0.9, 8),
            Mesh::quad(Vec2::splat(2.5)),
            Mesh::new(tinted).unwrap(),
        ];
        let materials = [(); 4].map(|()| self.material(target));
        let mut moving = Vec::new();
        for _ in 0..self.0.u32(8..28) {
            let (mesh, stretched) = (self.of(&meshes), self.point(0.5) + 1.0);
            let scale = self.of(&[Vec3::ONE, stretched, stretched * Vec3::new(-1.0, 1.0, 1.0)]);
            let (position, rotation) = (self.point(3.5), Quat::from_scaled_axis(self.point(2.0)));
            let (moves, first) = (self.one_in(3), self.0.usize(..3));
            // A second coat lies just where the first does.
            for material in &materials[first..][..1 + usize::from(self.one_in(5))] {
                let node = scene
                    .add_mesh(&mesh, material)
                    .set_position(position)
                    .set_rotation(rotation)
                    .set_scale(scale)
                    .id();
                moving.extend(moves.then_some(node));
            }
        }
        moving
    }
}

/// Adds things that must look the same whichever of two ways they are built.
fn add_either_way(dice: &mut Dice, scene: &mut Scene, is_other_way: bool) {
    let way = usize::from(is_other_way);
    let plain = |color| Material::unlit(color).with_fog(false);
    match dice.0.u32(..10) {
        // Lamps by the camera that shine away from everything.
        0 | 1 if scene.nodes().filter(|node| node.light().is_some()).count() < 8 => {
            (0..9 * way).for_each(|_| {
                _ = scene
                    .add_light(Light::spot(Vec3::Y, 0.1, 30.0))
                    .set_position(Vec3::new(0.0, 20.0, 9.0))
            });
        }
        2 => {
            let colors = Vec::from_iter((0..24).map(|_| dice.color()));
            let solid = Mesh::new(Mesh::cube(3.0).geometry().clone().with_colors(colors)).unwrap();
            let material = plain(Color::WHITE)
                .with_sides(Sides::Both)
                .with_alpha_mode([AlphaMode::Opaque, AlphaMode::Blend][way]);
            scene.add_mesh(&solid, &material).set_rotation(Quat::from_scaled_axis(dice.point(2.0)));
        }
        // Water that reaches a little or a long way behind the camera.
        3 => {
            let (length, water) = (
                [24.0, 60.0][way],
                plain(Color::BLUE.with_alpha(0.7)).with_alpha_mode(AlphaMode::Blend),
            );
            scene
                .add_mesh(&Mesh::plane(Vec2::new(40.0, length), 1), &water)
                .set_position(Vec3::new(0.0, -2.5, length / 2.0 - 12.0));
        }
        4 => {
            let wrap = [Wrap::Clamp, Wrap::Repeat][way];
            let art = Texture::from_fn(6, 6, |x, y| Color::gray(((x + y) % 2) as f32))
                .unwrap()
                .with_filter(Filter::Nearest);
            let material = plain(Color::WHITE)
                .with_texture(&art.with_wrap(wrap, wrap).with_mipmaps(Mipmaps::Off));
            scene.add_mesh(&Mesh::quad(Vec2::splat(4.0)), &material).set_position(dice.point(2.0));
        }
        5 => {
            let unit = [1.0, 1.0 / 128.0][way];
            let mut lawn =
                scene.add_mesh(&Mesh::plane(Vec2::splat(6.0 / unit), 1), &plain(Color::BLACK));
            let lawn = lawn.set_scale(Vec3::splat(unit)).set_position(Vec3::NEG_Y * 3.0).id();
            scene
                .add_vegetation(&palmlight::outdoors::Vegetation::grass().with_density(3.0), lawn)
                .unwrap();
        }
        _ => {}
    }
}

fn picture(stage: &mut Stage, seed: u64, is_batched: bool) -> RgbImage {
    let target = Texture::target(16, 16).unwrap();
    (stage.scene, stage.camera) = dark_scene();
    let shown = stage.add_wall(&textured(&quarters(2, 2).with_wrap(Wrap::Clamp, Wrap::Clamp))).id();
    stage
        .app
        .next_frame()
        .unwrap()
        .unwrap()
        .draw_to(&View::texture(&target), &mut stage.scene, stage.camera)
        .unwrap();
    stage.scene.remove(shown);

    let mut dice = Dice(Rng::with_seed(seed));
    let moving = dice.fill(&mut stage.scene, &target);
    stage.look_from(Vec3::Z * 9.0 + dice.point(2.0), Vec3::ZERO);
    add_either_way(&mut dice, &mut stage.scene, is_batched);
    if is_batched {
        // Only a few pixels are filled while the batches are made.
        let corner = View::screen().with_viewport(Viewport::new(0, 0, 2, 2));
        for _ in 0..14 {
            moving.iter().for_each(|&node| {
                _ = stage.scene.node_mut(node).translate(Vec3::ZERO, Space::World)
            });
            stage
                .app
                .next_frame()
                .unwrap()
                .unwrap()
                .draw_to(&corner, &mut stage.scene, stage.camera)
                .unwrap();
        }
    } else {
        stage.scene.set_batch_budget(0);
    }
    stage.picture()
}

#[test]
#[ignore = "needs Mesa"]
fn random_scenes_are_the_same_on_both_back_ends_and_with_and_without_batching() {
    let config = pandora(128, 96);
    let (mut stages, mut faults, mut worst) =
        (Vec::from_iter(stages(config)), Vec::new(), [0.0f64; 2]);
    for seed in 0..SCENES {
        let pictures = Vec::from_iter(
            stages
                .iter_mut()
                .map(|it| [false, true].map(|is_batched| picture(it, seed, is_batched))),
        );
        let batching = pictures.iter().map(|[plain, batched]| ("batching", plain, batched));
        for (what, one, other) in
            batching.chain([("back ends", &pictures[0][0], &pictures[pictures.len() - 1][0])])
        {
            let (mean, region) = (mean_difference(one, other), worst_region(one, other, 12));
            worst = [worst[0].max(mean), worst[1].max(region)];
            if mean > 1.0 || region > 6.0 {
                faults.push(format!("seed {seed}, {what}: {mean:.1} in all, {region:.1} at worst"));
                for (picture, name) in [(one, "one"), (other, "other")] {
                    picture
                        .save(format!("{}/{seed} {what} {name}.png", env!("CARGO_TARGET_TMPDIR")))
                        .unwrap();
                }
            }
        }
        assert!(faults.len() < 6, "{faults:#?}");
    }
    println!("the worst mean and the worst region: {worst:.1?}");
    assert!(faults.is_empty(), "{faults:#?}");
}
