//! Bevy's side. `BENCH_WAY=dynamic` turns its optimisation for static scenes off, as its docs
//! advise when most things move.

use bevy_app::{App, TaskPoolOptions, TaskPoolPlugin};
use bevy_ecs::prelude::*;
use bevy_math::Quat;
use bevy_transform::prelude::*;
use bevy_transform::systems::StaticTransformOptimizations;
use work::{TURNS, Work};

/// Marks the nodes that move, so that a query walks those alone.
#[derive(Component)]
struct Moves(usize);

fn main() {
    let work = Work::open();
    let mut app = App::new();
    // One worker, so that none is charged for spinning while it waits for another.
    let task_pool_options = TaskPoolOptions::with_num_threads(1);
    app.add_plugins((TaskPoolPlugin { task_pool_options }, TransformPlugin));
    if std::env::var("BENCH_WAY").is_ok_and(|way| way == "dynamic") {
        app.insert_resource(StaticTransformOptimizations::Disabled);
    }

    let mut nodes = Vec::new();
    let mut moving = work.moving().peekable();
    for (index, item) in work.items().iter().enumerate() {
        let transform = Transform::from_translation(item.position.into())
            .with_rotation(Quat::from_array(work.turns[index % TURNS]));
        let mut node = app.world_mut().spawn(transform);
        if let Some(parent) = item.parent() {
            node.insert(ChildOf(nodes[parent]));
        }
        if moving.next_if_eq(&index).is_some() {
            node.insert(Moves(index));
        }
        nodes.push(node.id());
    }

    let mut movers = app.world_mut().query::<(&mut Transform, &Moves)>();
    for frame in work.frames() {
        movers.iter_mut(app.world_mut()).for_each(|(mut transform, Moves(item))| {
            transform.rotation = Quat::from_array(work.turns[frame.turn(*item)]);
        });
        app.update();
    }
    let world = |&node| app.world().get::<GlobalTransform>(node).expect("a transform requires it");
    work.print_checksum(nodes.iter().map(world).map(|world| world.translation().into()));
}
