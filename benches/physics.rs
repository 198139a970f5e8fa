//! `physics` times the removal of 1,000 and of 10,000 bodies that rest on a floor.
//!
//! `physics walk` and `physics idle` take a step in each frame and draw nothing, with and without a
//! character that runs and jumps over a level of 8,000 triangles. They are for counting instructions.

use palmlight::physics::{Body, Character, Physics, Skin};
use palmlight::{App, Color, Keep, Material, Mesh, Quat, Result, Scene, Vec2, Vec3};
use std::time::{Duration, Instant};

fn time_removal(count: usize) -> Result<Duration> {
    let (mut scene, mut physics) = (Scene::new(), Physics::new());
    let floor = scene.add_node().set_position(Vec3::NEG_Y).id();
    physics.add(&scene, floor, &Body::fixed(Skin::cuboid(Vec3::new(500.0, 1.0, 500.0))))?;
    let mut balls = Vec::new();
    for at in 0..count {
        let position = Vec3::new((at % 100) as f32, 0.0, (at / 100) as f32) * 2.0;
        balls.push(scene.add_node().set_position(position).id());
        physics.add(&scene, balls[at], &Body::dynamic(Skin::sphere(0.5)))?;
    }
    (0..3).for_each(|_| physics.advance(&mut scene, Physics::STEP));
    let start = Instant::now();
    balls.into_iter().for_each(|ball| physics.remove(ball));
    physics.advance(&mut scene, Physics::STEP);
    Ok(start.elapsed())
}

/// Rolling ground with a vertex in each metre, and a ring of steps and pillars on it, as one mesh.
fn add_level(scene: &mut Scene, physics: &mut Physics) -> Result<()> {
    let (mut ground, paint) = (Mesh::plane(Vec2::splat(60.0), 60), Material::lit(Color::WHITE));
    ground.edit(|ground| {
        let hills = |at: &mut Vec3| at.y = (at.x * 0.7).sin() * (at.z * 0.5).cos() * 0.5;
        ground.positions_mut().iter_mut().for_each(hills);
    })?;
    let level = scene.add_mesh(&ground, &paint).id();
    for number in 0..66 {
        let (turn, is_pillar) = (Quat::from_rotation_y(number as f32 * 0.095), number % 6 == 0);
        let size = if is_pillar { Vec3::new(0.6, 6.0, 0.6) } else { Vec3::new(2.0, 0.5, 0.7) };
        let mut block = scene.add_mesh(&Mesh::cuboid(size), &paint);
        block
            .set_position(turn * Vec3::X * 15.0)
            .set_rotation(turn)
            .set_parent(level, Keep::Local)?;
    }
    physics.add(scene, level, &Body::fixed(Skin::mesh_of(scene.node(level))))
}

fn walk(has_character: bool) -> Result<()> {
    let (mut app, mut scene, mut physics) = (App::open("walk")?, Scene::new(), Physics::new());
    add_level(&mut scene, &mut physics)?;
    let hero = scene.add_node().set_position(Vec3::new(15.5, 1.0, -1.0)).id();
    if has_character {
        physics.add_character(&scene, hero, &Character::new(0.3, 1.8))?;
    }
    let mut step = 0;
    while app.next_frame()?.is_some() {
        let feet = scene.node(hero).position().with_y(0.0);
        let goal = Quat::from_rotation_y(0.2) * feet.normalize() * 15.5;
        if let Some(gait) = physics.gait_mut(hero) {
            gait.walk((goal - feet).normalize() * 4.0).jump(f32::from(step % 240 == 239));
        }
        physics.advance(&mut scene, Physics::STEP);
        step += 1;
    }
    eprintln!("it ended at {}", scene.node(hero).position());
    Ok(())
}

fn main() -> Result<()> {
    if let Some(mode @ ("walk" | "idle")) = std::env::args().nth(1).as_deref() {
        return walk(mode == "walk");
    }
    let best = |count| {
        (0..5).try_fold(Duration::MAX, |best, _| time_removal(count).map(|it| it.min(best)))
    };
    let (few, many) = (best(1000)?, best(10_000)?);
    println!(
        "1,000: {few:?}; 10,000: {many:?}, or {:.1} times as long",
        many.div_duration_f32(few)
    );
    Ok(())
}
