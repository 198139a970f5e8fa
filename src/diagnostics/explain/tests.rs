use super::Unseen::{self, *};
use crate::*;

/// A lit cube, 5 m ahead of a camera, under a parent.
struct Stage {
    scene: Scene,
    camera: NodeId,
    light: NodeId,
    parent: NodeId,
    cube: NodeId,
}

impl Stage {
    fn new() -> Self {
        let mut scene = Scene::new();
        let camera = scene.add_camera(Camera::perspective(1.0, 1.0, 100.0)).id();
        let (light, parent) = (scene.add_default_lights().id(), scene.add_node().id());
        let mut cube = scene.add_mesh(&Mesh::cube(1.0), &Material::lit(Color::RED));
        let cube =
            cube.set_position(Vec3::NEG_Z * 5.0).set_parent(parent, Keep::Local).unwrap().id();
        Self { scene, camera, light, parent, cube }
    }

    fn cube(&mut self) -> NodeMut<'_> {
        self.scene.node_mut(self.cube)
    }

    fn paint(&mut self, material: Material) {
        *self.cube().material_mut().unwrap() = material;
    }

    fn of(&mut self, node: NodeId) -> Vec<Unseen> {
        let reasons = self.scene.explain(node, self.camera, Viewport::new(0, 0, 800, 480)).unwrap();
        for reason in &reasons {
            assert_eq!(
                reason.to_string(),
                format!("{}\n  remedy: {}", reason.reason(), reason.remedy())
            );
        }
        reasons
    }
}

fn after(change: impl FnOnce(&mut Stage)) -> Vec<Unseen> {
    let mut stage = Stage::new();
    change(&mut stage);
    stage.of(stage.cube)
}

fn at(place: [f32; 3], scale: f32) -> Vec<Unseen> {
    after(|stage| _ = stage.cube().set_position(place.into()).set_scale(Vec3::splat(scale)))
}

#[test]
fn a_node_that_shows_even_in_part_has_no_reason() {
    for (place, scale) in [
        ([0.0, 0.0, -5.0], 1.0),
        ([0.0, 0.0, -5.0], -1.0),
        ([5.3, 0.0, -5.0], 1.0),
        ([0.0, 0.0, -100.4], 1.0),
        ([0.0, -51.0, 0.0], 100.0),
    ] {
        assert_eq!(at(place, scale), [], "{place:?}");
    }
    assert_eq!(after(|stage| _ = stage.cube().set_scale(Vec3::new(1.0, 1.0, 0.0))), []);
}

#[test]
fn a_removed_or_empty_node_says_so() {
    assert_eq!(after(|stage| stage.scene.remove(stage.cube)), [Removed]);
    let empty = Mesh::new(Geometry::new(Topology::Triangles, [])).unwrap();
    assert_eq!(after(|stage| *stage.cube().mesh_mut().unwrap() = empty), [NothingToDraw]);
    let mut stage = Stage::new();
    assert_eq!(stage.of(stage.light), [NothingToDraw]);
}

#[test]
fn a_hidden_node_is_told_from_one_under_a_hidden_parent() {
    assert_eq!(after(|stage| _ = stage.cube().set_visible(false)), [Hidden]);
    let mut stage = Stage::new();
    stage.scene.node_mut(stage.parent).set_visible(false);
    assert_eq!(stage.of(stage.cube), [HiddenAncestor(stage.parent)]);
    assert_eq!(stage.of(stage.parent), [Hidden]);
}

#[test]
fn each_way_of_being_out_of_the_frustum_is_told_apart() {
    assert_eq!(at([0.0, 0.0, 5.0], 1.0), [BehindCamera]);
    assert_eq!(at([9.0, 0.0, -5.0], 1.0), [OutsideView]);
    assert_eq!(at([0.0, -4.0, -5.0], 1.0), [OutsideView]);
    assert_eq!(at([0.0, 0.0, -0.5], 0.2), [TooNear]);
    assert_eq!(at([0.0, 0.0, -102.0], 1.0), [TooFar]);
    // A sky box that is larger than the far plane.
    assert_eq!(at([0.0; 3], 500.0), [TooFar]);
    assert_eq!(at([0.0, 0.0, -5.0], 0.001), [TooSmall]);
}

#[test]
fn a_flat_lens_sees_behind_itself_only_as_far_as_its_near_plane() {
    for (near, expected) in [(-9.0, &[][..]), (0.0, &[BehindCamera])] {
        let reasons = after(|stage| {
            stage.scene.node_mut(stage.camera).set_camera(Camera::orthographic(4.0, near, 9.0));
            stage.cube().set_position(Vec3::Z * 5.0);
        });
        assert_eq!(reasons, expected);
    }
}

#[test]
fn a_zero_scale_or_a_nan_is_traced_to_the_node_that_has_it() {
    for which in 0..2 {
        let mut stage = Stage::new();
        let node = [stage.cube, stage.parent][which];
        stage.scene.node_mut(node).set_scale(Vec3::ZERO);
        assert_eq!(stage.of(stage.cube), [ZeroScale(node)]);
        for wild in [f32::NAN, f32::INFINITY] {
            stage.scene.node_mut(node).set_scale(Vec3::ONE).set_position(Vec3::X * wild);
            assert_eq!(stage.of(stage.cube), [NotFinite(node)]);
        }
    }
}

#[test]
fn a_quad_from_behind_and_a_room_from_inside_face_away_unless_those_sides_are_drawn() {
    assert_eq!(at([0.0; 3], 20.0), [FacingAway]);
    for (sides, expected) in
        [(Sides::Front, &[FacingAway][..]), (Sides::Back, &[]), (Sides::Both, &[])]
    {
        let reasons = after(|stage| {
            let material = Material::lit(Color::RED).with_sides(sides);
            stage.cube().set_mesh(&Mesh::quad(Vec2::ONE), &material).yaw(3.0, Space::Local);
        });
        assert_eq!(reasons, expected);
    }
}

#[test]
fn alpha_from_the_colour_the_vertices_or_the_texture_makes_it_transparent_unless_it_is_opaque() {
    let clear = Color::RED.with_alpha(0.0);
    let glass = Texture::from_fn(2, 2, |_, _| clear.with_alpha(0.3)).unwrap();
    let glazed = Material::lit(Color::RED).with_texture(&glass);
    for (material, mode, expected) in [
        (Material::lit(clear), AlphaMode::Blend, &[Transparent][..]),
        (Material::lit(clear), AlphaMode::Opaque, &[]),
        (glazed.clone(), AlphaMode::Cutout(0.5), &[Transparent]),
        (glazed, AlphaMode::Blend, &[]),
    ] {
        assert_eq!(after(|stage| stage.paint(material.with_alpha_mode(mode))), expected);
    }
    let ghost = Mesh::new(Mesh::cube(1.0).geometry().clone().with_colors([clear; 24])).unwrap();
    let added = Material::unlit(Color::RED).with_alpha_mode(AlphaMode::Additive);
    assert_eq!(after(|stage| _ = stage.cube().set_mesh(&ghost, &added)), [Transparent]);
    assert_eq!(after(|stage| _ = stage.cube().set_opacity(0.0)), [Transparent]);
}

#[test]
fn a_lit_material_needs_a_light_in_reach_or_a_raised_ambient() {
    let in_the_dark = |change: &dyn Fn(&mut Stage)| {
        after(|stage| {
            stage.scene.node_mut(stage.light).set_visible(false);
            change(stage);
        })
    };
    assert_eq!(in_the_dark(&|_| {}), [NoLight]);
    assert_eq!(in_the_dark(&|stage| _ = stage.scene.add_light(Light::point(0.1))), [NoLight]);
    assert_eq!(in_the_dark(&|stage| _ = stage.scene.add_light(Light::point(5.0))), []);
    for (direction, expected) in [(Vec3::Z, &[NoLight][..]), (Vec3::NEG_Z, &[])] {
        let spot = Light::spot(direction, 0.5, 9.0);
        assert_eq!(in_the_dark(&|stage| _ = stage.scene.add_light(spot)), expected);
    }
    assert_eq!(in_the_dark(&|stage| stage.scene.set_ambient(Color::WHITE)), []);
    assert_eq!(in_the_dark(&|stage| stage.paint(Material::unlit(Color::RED))), []);
}

#[test]
fn fog_hides_a_node_only_if_it_hides_its_nearest_part() {
    for (fog, expected) in [
        (Fog::linear(Color::WHITE, 1.0, 4.4), &[LostInFog][..]),
        (Fog::linear(Color::WHITE, 1.0, 4.8), &[]),
        (Fog::exponential(Color::WHITE, 1.1), &[LostInFog]),
        (Fog::exponential(Color::WHITE, 0.9), &[]),
        (Fog::exponential_squared(Color::WHITE, 0.5), &[LostInFog]),
        (Fog::exponential_squared(Color::WHITE, 0.4), &[]),
    ] {
        assert_eq!(after(|stage| stage.scene.set_fog(fog)), expected, "{fog:?}");
    }
}

#[test]
fn every_reason_is_given_and_a_group_is_seen_if_any_member_is() {
    let mut stage = Stage::new();
    stage.scene.remove(stage.light);
    stage.cube().set_visible(false).set_position(Vec3::Z * 5.0);
    assert_eq!(stage.of(stage.parent), [Hidden, BehindCamera, NoLight]);
    let mut other = stage.scene.add_mesh(&Mesh::cube(1.0), &Material::unlit(Color::RED));
    other.set_position(Vec3::NEG_Z * 5.0).set_parent(stage.parent, Keep::Local).unwrap();
    assert_eq!(stage.of(stage.parent), []);
}
