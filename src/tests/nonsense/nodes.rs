//! Calls of the scene, its nodes and their animations.

use super::Game;
use crate::*;

pub(super) fn add(game: &mut Game, _: &mut Frame) {
    let (other, Game { dice, scene, ids, .. }) = (game.id(), game);
    let mut node = match dice.below(8) {
        0 => scene.add_node(),
        1 => scene.add_light(dice.light()),
        2 => scene.add_camera(dice.camera(other)),
        3 if dice.one_in(3) => scene.add_default_lights(),
        _ => scene.add_mesh(&dice.mesh(), &dice.material()),
    };
    ids.push(node.set_position(dice.direction()).id());
}

/// Nodes that are alike, which are drawn together and in time are batched.
pub(super) fn crowd(Game { dice, scene, ids, .. }: &mut Game, _: &mut Frame) {
    if dice.one_in(3) {
        let (mesh, material) = (dice.mesh(), dice.material());
        ids.extend((0..4).map(|_| scene.add_mesh(&mesh, &material).set_matrix(dice.matrix()).id()));
    }
}

pub(super) fn change(game: &mut Game, _: &mut Frame) {
    let (id, other, Game { dice, scene, .. }) = (game.id(), game.id(), game);
    if dice.one_in(10) {
        return scene.remove(id);
    }
    let Some(mut node) = scene.get_mut(id) else { return };
    let (angle, space) = (dice.number(), dice.space());
    match dice.below(20) {
        0 => _ = node.set_position(dice.direction()),
        1 => _ = node.set_rotation(dice.quat()),
        2 | 3 => _ = node.set_scale(dice.direction()),
        4 => _ = node.set_matrix(dice.matrix()),
        5 => _ = node.set_world_position(dice.vec3()).set_world_rotation(dice.quat()),
        6 => _ = node.set_world_matrix(dice.matrix()),
        7 => _ = node.translate(dice.direction(), space).rotate(dice.quat(), space),
        8 => _ = node.pitch(angle, space).yaw(dice.number(), space).roll(dice.number(), space),
        9 => _ = node.look_at(dice.direction()),
        10 => {
            let aims = [Aim::ShortestArc, Aim::Up(dice.direction(), dice.space())];
            node.aim_at(dice.direction(), space, dice.pick(&aims));
        }
        11 | 12 => _ = node.set_parent(other, dice.pick(&[Keep::Local, Keep::World])),
        13 => _ = node.set_parent(None, Keep::World),
        14 => _ = node.set_visible(dice.one_in(2)).set_name(""),
        15 => _ = node.set_mesh(&dice.mesh(), &dice.material()),
        16 => _ = node.mesh_mut().map(|mesh| mesh.edit(|geometry| *geometry = dice.geometry())),
        17 => {
            if let Some(material) = node.material_mut() {
                material.set_color(dice.color().lerp(dice.color() * angle, dice.number()));
                material.set_texture_transform(LayerSlot::First, dice.uv_transform());
            }
        }
        18 => _ = node.set_light(dice.light()),
        _ => _ = node.set_camera(dice.camera(other)),
    }
}

pub(super) fn surround(Game { dice, scene, .. }: &mut Game, _: &mut Frame) {
    match dice.below(5) {
        0 => scene.set_background(dice.color()),
        1 => scene.set_ambient(dice.color()),
        2 => scene.set_fog(dice.fog()),
        3 => scene.set_batch_budget(dice.count() as usize | dice.index() << 12),
        _ => scene.update_transforms(),
    }
}

pub(super) fn ask(game: &mut Game, frame: &mut Frame) {
    let (id, camera) = (game.id(), game.dice.pick(&[game.camera, game.id()]));
    let Game { dice, scene, .. } = game;
    let viewport = dice.pick(&[frame.viewport(), dice.viewport()]);
    _ = scene.explain(id, camera, viewport).map(|why| format!("{why:?}"));
    let own = Projector::new(dice.matrix(), dice.matrix(), viewport);
    let projector = scene.projector(camera, viewport).unwrap_or(own);
    _ = (projector.project(dice.vec3()), projector.unproject(dice.vec3()));
    _ = (scene.pick(projector.ray(dice.vec2())), scene.pick(dice.ray()));
    _ = (viewport.contains(dice.vec2()), dice.ray().distance_to(dice.plane()));
    _ = (dice.camera(id).projection(dice.vec2()), dice.plane().distance(dice.vec3()));
    let Some(node) = scene.get(id) else { return };
    _ = (node.world_rotation(), node.world_scale(), node.forward(), node.right(), node.up());
    _ = (node.world_to_local(node.local_to_world(dice.vec3())), node.model_camera(dice.index()));
    _ = node.world_bounds().map(|own| own.union(Bounds::new(dice.vec3(), dice.vec3())).center());
    _ = (node.descendants().count(), node.find(""), format!("{node:?}"));
}

/// The model has a skin, a morph, cameras and lights. Any of its nodes may be changed or removed.
#[cfg(feature = "gltf")]
pub(super) fn animate(game: &mut Game, _: &mut Frame) {
    static MODEL: std::sync::LazyLock<Model> = std::sync::LazyLock::new(|| {
        Model::from_bytes(include_bytes!("../../../tests/data/seeds/a.gltf")).unwrap()
    });
    let (id, Game { dice, scene, ids, .. }) = (game.id(), game);
    if ids.len() == 1 || dice.one_in(20) {
        let model = scene.add_model(&MODEL).id();
        scene.animator_mut(model).unwrap().play("walk").unwrap();
        ids.extend([model; 3].into_iter().chain(scene.node(model).descendants().map(Node::id)));
    }
    if let Some(mut node) = scene.get_mut(id) {
        node.morph_weights_mut().fill(dice.number());
    }
    if dice.one_in(8) {
        scene.animate_to(dice.pick(&[f64::from(dice.number()), f64::MAX, -f64::MAX]));
    }
    let Ok(mut animator) = scene.animator_mut(id) else { return };
    let name = dice.pick(&[MODEL.animations()[0].name(), MODEL.animations()[1].name(), ""]);
    match dice.below(6) {
        0 => _ = animator.play(name),
        1 => _ = animator.cross_fade(name, dice.number()),
        2 => _ = animator.stop(dice.number()),
        3 => _ = animator.set_repeat(dice.pick(&[Repeat::Loop, Repeat::Once])),
        4 => _ = animator.set_speed(dice.number()),
        _ => _ = animator.seek(dice.number()),
    }
    assert!(animator.time().is_finite());
}
