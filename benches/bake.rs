//! Times a bake of a level of 20,000 triangles, and of one of ten times as many: `cargo bench --bench bake`.

use palmlight::*;
use std::time::Instant;

/// Sixteen roofed rooms with a lamp each, and windows to the sun. Its props are half boxes and half balls, by triangles.
fn level(triangles: usize) -> Scene {
    let (mut scene, wall) = (Scene::new(), Material::lit(Color::gray(0.8)));
    let mut block = |size: [f32; 3], at: Vec3| {
        _ = scene.add_mesh(&Mesh::cuboid(size.into()), &wall).set_position(at)
    };
    let rooms = (0..16).map(|n| Vec3::new((n % 4) as f32, 0.0, (n / 4) as f32) * 8.0);
    for room in rooms.clone() {
        block([8.0, 0.2, 8.0], room - Vec3::Y * 0.1);
        block([8.0, 0.2, 6.0], room + Vec3::Y * 3.1);
        block([0.2, 3.0, 6.0], room + Vec3::new(4.0, 1.5, 1.0));
        block([6.0, 3.0, 0.2], room + Vec3::new(1.0, 1.5, 4.0));
    }
    for room in rooms {
        scene.add_light(Light::point(1.5)).set_position(room + Vec3::Y * 2.6);
        scene
            .add_mesh(&Mesh::cube(0.3), &wall.clone().with_emissive(Color::CYAN * 5.0))
            .set_position(room + 2.0);
    }
    scene.add_light(Light::sun(Vec3::new(-0.4, -1.0, 0.5)));
    let (mut random, paint) = (fastrand::Rng::with_seed(1), Material::lit(Color::hex(0xe08040)));
    let size = (2000.0 / triangles as f32).sqrt();
    for mesh in [Mesh::cube(size), Mesh::sphere(size, 16)] {
        for _ in 0..(triangles - 960) / 2 / mesh.geometry().triangle_count() {
            let at = Vec3::new(random.f32() * 32.0 - 4.0, size / 2.0, random.f32() * 32.0 - 4.0);
            scene.add_mesh(&mesh, &paint).set_position(at).yaw(random.f32(), Space::Local);
        }
    }
    scene
}

fn main() -> Result<()> {
    for (name, baker, triangles) in [
        ("draft", Baker::draft(), 20_000),
        ("full", Baker::new(), 20_000),
        ("full", Baker::new(), 200_000),
    ] {
        let (scene, start) = (level(triangles), Instant::now());
        let baked = baker.with_sky(Color::gray(0.5)).scene(&scene)?;
        let (seconds, megabytes) =
            (start.elapsed().as_secs_f32(), baked.bytes().len() as f32 / 1e6);
        println!(
            "{name}, {triangles} triangles: {seconds:.1} s, {megabytes:.1} MB, texels of {:.3} m",
            baked.texel_size()
        );
    }
    Ok(())
}
