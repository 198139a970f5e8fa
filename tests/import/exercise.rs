//! Does with a model all that a game would, for the property tests and the fuzzers.

use palmlight::{Model, Scene};

/// Measures it, adds it to a scene, and plays each of its animations.
pub fn exercise(model: &Model) {
    let mut scene = Scene::new();
    let root = scene.add_model(model).id();
    for animation in model.animations() {
        scene.animator_mut(root).unwrap().cross_fade(animation.name(), 0.2).unwrap();
        for dt in [0.1, animation.duration() * 0.6] {
            scene.animate(dt);
            scene.update_transforms();
        }
    }
    scene.update_transforms();
    scene.node(root).world_bounds();
    let drawn = scene.nodes().filter_map(|node| Some(node.mesh()?.geometry().triangle_count()));
    assert_eq!(drawn.sum::<usize>(), model.triangle_count());
    assert_eq!(model.undeformed_bounds().is_some(), model.triangle_count() > 0);
    assert!(model.bounds().is_none() || model.triangle_count() > 0);
    assert!(model.memory_bytes() <= 512 << 20);
    assert!(!model.warnings().concat().contains(char::is_control));
}
