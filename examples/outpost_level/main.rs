//! Builds the outpost on Mars and bakes it into `examples/assets/outpost.glb`. Run it with `--release`, and add
//! `-- --draft` for a quick try.

mod kit;
mod textures;

use kit::{Builder, Palette};
use palmlight::*;
use std::f32::consts::{FRAC_PI_2, PI};

const DOOR: [f32; 2] = [0.9, 2.3];

/// A vault from `near` to `far` along Z, in bays between ribs. The west side is all windows.
fn vault(b: &mut Builder, p: &Palette, [near, far]: [f32; 2], bays: u32, east_holes: &[[f32; 4]]) {
    let bay = (far - near) / bays as f32;
    b.block(&p.deck, [-3.6, -0.3, near], [3.6, 0.0, far]);
    b.wall(&p.panel, (Vec3::X, -3.5), [near, far, 0.0, 0.7], &[]);
    b.wall(&p.panel, (Vec3::X, 3.5), [near, far, 0.0, 2.7], east_holes);
    b.strut(&p.panel, [[3.55, 2.55], [2.1, 4.0]], 0.2, [near, far]);
    b.block(&p.panel, [-2.2, 3.9, near], [2.2, 4.1, far]);
    b.block(&p.orange, [-3.64, 0.7, near], [-3.25, 0.8, far]);
    b.block(&p.steel, [-3.6, 2.52, near], [-3.38, 2.68, far]);
    for z in (0..=bays).map(|n| near + bay * n as f32) {
        let ends = [z - 0.14, z + 0.14];
        for side in [-1.0, 1.0] {
            b.block(&p.steel, [3.15 * side, 0.0, z - 0.15], [3.66 * side, 2.62, z + 0.15]);
            b.strut(&p.steel, [[3.44 * side, 2.46], [2.0 * side, 3.9]], 0.42, ends);
        }
        b.block(&p.steel, [-2.15, 3.65, z - 0.15], [2.15, 4.16, z + 0.15]);
    }
    for z in (0..bays).map(|n| near + bay * (n as f32 + 0.5)) {
        b.block(&p.steel, [-3.55, 0.8, z - 0.03], [-3.47, 2.55, z + 0.03]);
    }
}

/// A wall across a vault, with a doorway in its middle.
fn bulkhead(b: &mut Builder, p: &Palette, z: f32, has_windows: bool) {
    let [half, top] = DOOR;
    let holes = [[-2.9, -1.5, 0.9, top], [-half, half, 0.0, top], [1.5, 2.9, 0.9, top]];
    b.wall(
        &p.panel,
        (Vec3::Z, z),
        [-3.4, 3.4, 0.0, 2.7],
        if has_windows { &holes } else { &holes[1..2] },
    );
    for (step, width) in [3.3, 2.95, 2.6, 2.25].into_iter().enumerate() {
        let bottom = 2.7 + 0.32 * step as f32;
        b.wall(&p.panel, (Vec3::Z, z), [-width, width, bottom, bottom + 0.32], &[]);
    }
}

/// A frame, a light on each side, and a leaf that the game slides up.
fn door(b: &mut Builder, p: &Palette, at: Vec3, turn: f32) -> Result<()> {
    let ([half, top], rotation) = (DOOR, Quat::from_rotation_y(turn));
    let parent = b
        .scene
        .add_node()
        .set_position(at)
        .set_rotation(rotation)
        .set_parent(b.parent, Keep::Local)?
        .id();
    let mut frame = Builder { scene: b.scene, parent };
    for side in [-1.0, 1.0] {
        frame.block(
            &p.orange,
            [(half - 0.04) * side, 0.0, -0.18],
            [(half + 0.2) * side, top - 0.04, 0.18],
        );
    }
    frame.block(&p.orange, [-half - 0.2, top - 0.04, -0.18], [half + 0.2, top + 0.2, 0.18]);
    frame.block(&p.hazard, [-half, 0.0, -0.3], [half, 0.015, 0.3]);
    frame.block(&p.cyan, [-0.4, top + 0.06, -0.2], [0.4, top + 0.11, 0.2]);
    let mut leaf = b.scene.add_mesh(&Mesh::cuboid(Vec3::new(half * 2.0, top, 0.08)), &p.panel);
    leaf.set_name("door").set_position(at + Vec3::Y * top / 2.0).set_rotation(rotation);
    leaf.set_extras(&Extras::default().with("bake", false)?);
    Ok(())
}

fn crates(b: &mut Builder, p: &Palette, places: &[([f32; 3], f32, f32)]) {
    let (body, band) = (Mesh::cube(1.0), Mesh::cuboid(Vec3::new(1.04, 0.16, 1.04)));
    for (n, &(at, size, turn)) in places.iter().enumerate() {
        let skin = if n % 2 == 0 { &p.orange } else { &p.panel };
        for (mesh, material, up) in
            [(&body, skin, 0.5), (&band, &p.steel, 0.07), (&band, &p.steel, 0.8)]
        {
            b.add(mesh, material, Vec3::from(at) + Vec3::Y * size * up)
                .set_scale(Vec3::splat(size))
                .yaw(turn, Space::Local);
        }
    }
}

fn console(b: &mut Builder, p: &Palette, x: f32, z: f32) {
    b.block(&p.steel, [x - 0.5, 0.0, z - 0.7], [x, 0.78, z + 0.7]);
    b.block(&p.deck, [x - 0.8, 0.78, z - 0.85], [x, 0.86, z + 0.85]);
    b.block(&p.steel, [x - 0.1, 1.1, z - 0.85], [x, 2.0, z + 0.85]);
    for side in [-0.41, 0.41] {
        b.add(&Mesh::quad(Vec2::splat(0.78)), &p.screen, [x - 0.11, 1.55, z + side])
            .yaw(-FRAC_PI_2, Space::Local);
    }
    b.lamp(0x60d0ff, 0.2, [x - 0.6, 1.4, z]);
}

fn plant(b: &mut Builder, p: &Palette, at: Vec3, size: f32, turn: f32) {
    for cross in [0.0, PI / 3.0, 2.0 * PI / 3.0] {
        b.add(&Mesh::quad(Vec2::splat(size)), &p.plant, at + Vec3::Y * size / 2.0)
            .yaw(turn + cross, Space::Local);
    }
}

fn hall(b: &mut Builder, p: &Palette) -> Result<()> {
    vault(b, p, [-6.0, 6.0], 5, &[[-2.4 - DOOR[0], -2.4 + DOOR[0], 0.0, DOOR[1]]]);
    bulkhead(b, p, -6.0, true);
    bulkhead(b, p, 6.0, false);
    door(b, p, Vec3::Z * -6.0, 0.0)?;
    door(b, p, Vec3::Z * 6.0, 0.0)?;
    door(b, p, Vec3::new(3.5, 0.0, -2.4), FRAC_PI_2)?;
    for z in [-4.8, -2.4, 0.0, 2.4, 4.8] {
        b.block(&p.warm, [-0.6, 3.85, z - 0.08], [0.6, 3.9, z + 0.08]);
    }
    for (x, y, radius, material) in [(2.72, 2.95, 0.09, &p.orange), (2.45, 3.22, 0.06, &p.deck)] {
        b.add(&Mesh::cylinder(radius, 12.0, 8), material, [x, y, 0.0])
            .pitch(FRAC_PI_2, Space::Local);
    }
    for z in [-3.6, -1.2, 1.2, 3.6] {
        b.block(&p.cyan, [3.13, 0.5, z - 0.025], [3.16, 2.0, z + 0.025]);
    }
    console(b, p, 3.4, 0.0);
    console(b, p, 3.4, 2.4);
    let stacks = [
        ([2.6, 0.0, -4.9], 1.0, 0.1),
        ([2.65, 1.0, -4.95], 0.65, 0.5),
        ([-2.5, 0.0, -4.7], 0.8, -0.3),
        ([-1.9, 0.0, -3.9], 0.5, 0.4),
    ];
    crates(b, p, &stacks);
    for z in [-1.9, 0.6] {
        b.add(&Mesh::cylinder(0.3, 0.5, 14), &p.panel, [-2.7, 0.25, z]);
        plant(b, p, Vec3::new(-2.7, 0.45, z), 1.15, z);
    }
    Ok(())
}

fn greenhouse(b: &mut Builder, p: &Palette) {
    vault(b, p, [-13.5, -6.3], 3, &[]);
    b.block(&p.deck, [-3.6, -0.3, -6.3], [3.6, 0.0, -6.0]);
    b.block(&p.steel, [-2.2, 3.9, -6.3], [2.2, 4.1, -6.0]);
    b.wall(&p.panel, (Vec3::Z, -13.5), [-3.4, 3.4, 0.0, 3.9], &[]);
    for (x, near) in [(-2.0, -7.4), (2.0, -7.4), (0.0, -10.4)] {
        b.block(&p.panel, [x - 0.55, 0.0, -12.6], [x + 0.55, 0.7, near]);
        b.block(&p.sand, [x - 0.45, 0.7, -12.5], [x + 0.45, 0.74, near - 0.1]);
        b.block(&p.steel, [x - 0.2, 2.55, -13.4], [x + 0.2, 2.63, near]);
        b.block(&p.pink, [x - 0.1, 2.52, -12.5], [x + 0.1, 2.55, near - 0.1]);
        for z in (0..6).map(|n| near - 0.5 - 0.85 * n as f32).filter(|&z| z > -12.4) {
            plant(b, p, Vec3::new(x, 0.72, z), 1.0 + 0.4 * (z * 7.0 + x).sin().abs(), z * 3.0);
        }
    }
}

fn reactor_room(b: &mut Builder, p: &Palette) {
    b.block(&p.deck, [3.6, -0.3, -6.0], [10.6, 0.0, 1.2]);
    b.block(&p.panel, [3.6, 3.4, -6.0], [10.6, 3.6, 1.2]);
    b.wall(&p.panel, (Vec3::X, 3.7), [-5.8, 1.0, 2.55, 3.4], &[]);
    b.wall(&p.panel, (Vec3::X, 10.5), [-5.8, 1.0, 0.0, 3.4], &[]);
    [-5.9, 1.1]
        .into_iter()
        .for_each(|z| b.wall(&p.panel, (Vec3::Z, z), [3.6, 10.6, 0.0, 3.4], &[]));
    let core = Vec3::new(7.6, 0.0, -2.4);
    b.add(&Mesh::cylinder(0.35, 2.4, 14), &p.cyan, core + Vec3::Y * 1.7);
    for up in [0.25, 3.15] {
        b.add(&Mesh::cylinder(1.1, 0.5, 20), &p.steel, core + Vec3::Y * up);
    }
    for way in (0..8).map(|n| Vec2::from_angle((n as f32 + 0.5) * PI / 4.0) * 0.85) {
        b.add(&Mesh::cylinder(0.09, 2.4, 8), &p.orange, core + Vec3::new(way.x, 1.7, way.y));
    }
    crates(b, p, &[([9.6, 0.0, -5.0], 1.0, 0.2), ([5.0, 0.0, 0.2], 0.9, -0.2)]);
    console(b, p, 10.4, -0.4);
}

fn airlock(b: &mut Builder, p: &Palette) -> Result<()> {
    b.block(&p.deck, [-1.9, -0.3, 6.0], [1.9, 0.0, 11.6]);
    b.block(&p.panel, [-1.9, 2.7, 6.1], [1.9, 2.9, 9.9]);
    [-1.8, 1.8].into_iter().for_each(|x| b.wall(&p.panel, (Vec3::X, x), [6.1, 9.7, 0.0, 2.7], &[]));
    b.wall(&p.panel, (Vec3::Z, 9.8), [-1.9, 1.9, 0.0, 2.7], &[[-DOOR[0], DOOR[0], 0.0, DOOR[1]]]);
    [-1.0, 1.0]
        .into_iter()
        .for_each(|side| b.block(&p.red, [1.66 * side, 2.1, 6.8], [1.7 * side, 2.25, 9.0]));
    door(b, p, Vec3::Z * 9.8, 0.0)
}

/// Level by the outpost, then dunes, and mesas far off.
fn height(at: Vec2) -> f32 {
    let noise = |size: f32| textures::noise(at / size + 40.0, 1 << 16);
    let ramp = |from: f32, to: f32, at: f32| ((at - from) / (to - from)).clamp(0.0, 1.0);
    let mesas =
        ramp(0.42, 0.62, noise(27.0)) * (5.0 + 7.0 * noise(13.0)) * ramp(38.0, 60.0, at.length());
    -0.15 + ramp(15.0, 26.0, at.length()) * (1.6 * noise(9.0) + 0.4 * noise(3.0) - 0.7) + mesas
}

/// A square whose vertices, and so its UVs for light, are closer together in the middle.
fn ground() -> Result<Mesh> {
    let flat = Mesh::plane(Vec2::splat(2.0), 56).geometry().clone();
    let spread = |it: f32| it * 30.0 + it.powi(5) * 80.0;
    let places =
        Vec::from_iter(flat.positions().iter().map(|it| Vec2::new(spread(it.x), spread(it.z))));
    let positions = Vec::from_iter(places.iter().map(|&at| Vec3::new(at.x, height(at), at.y)));
    let geometry = Geometry::new(Topology::Triangles, positions)
        .with_indices(flat.indices().unwrap_or_default());
    Mesh::new(
        geometry
            .with_uvs(Vec::from_iter(places.iter().map(|at| at / 5.0)))
            .with_second_uvs(flat.uvs()),
    )
}

fn grounds(b: &mut Builder, p: &Palette) -> Result<()> {
    let coarse = |scale: f32| Extras::default().with("lightmap_scale", scale);
    b.add(&ground()?, &p.sand, Vec3::ZERO).set_extras(&coarse(0.11)?);
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..46 {
        let at = Vec2::from_angle(random.f32() * 2.0 * PI) * (9.0 + 26.0 * random.f32());
        let mut rock = Mesh::sphere(1.0, 7).geometry().clone();
        rock.positions_mut().iter_mut().for_each(|it| {
            *it *= 0.6 + 0.7 * textures::noise(at + Vec2::new(it.x + it.y, it.z) * 2.0, 999)
        });
        let size = 0.25 + random.f32().powi(3) * at.length() / 14.0;
        if !(-6.0..12.5).contains(&at.x) || at.y.abs() > 16.0 {
            let mut node =
                b.add(&Mesh::new(rock.with_flat_normals())?, &p.sand, [at.x, height(at), at.y]);
            node.set_scale(Vec3::new(1.3, 0.8, 1.0) * size)
                .yaw(at.x, Space::Local)
                .set_extras(&coarse(0.3)?);
        }
    }
    for z in [4.0, 7.0, 10.0] {
        b.add(&Mesh::cylinder(0.08, 1.5, 8), &p.steel, [8.0, 0.5, z]);
        b.strut(&p.solar, [[6.9, 0.7], [9.1, 1.9]], 0.06, [z - 1.3, z + 1.3]);
    }
    b.add(&Mesh::cylinder(0.12, 3.0, 8), &p.orange, [-12.0, 1.2, -14.0]);
    b.add(&Mesh::cone(1.3, 0.6, 18), &p.panel, [-11.8, 2.9, -13.8])
        .roll(2.4, Space::Local)
        .yaw(-0.6, Space::World);
    crates(b, p, &[([-3.2, -0.15, 10.5], 1.1, 0.3), ([-4.4, -0.15, 9.6], 0.8, -0.2)]);
    Ok(())
}

fn main() -> Result<()> {
    let (mut scene, palette) = (Scene::new(), Palette::new()?);
    scene.add_light(Light::sun(Vec3::new(1.0, -0.52, 0.38)).with_color(Color::hex(0xffdcb0)));
    let parent = scene.add_node().set_name("solid").id();
    let builder = &mut Builder { scene: &mut scene, parent };
    hall(builder, &palette)?;
    greenhouse(builder, &palette);
    reactor_room(builder, &palette);
    airlock(builder, &palette)?;
    grounds(builder, &palette)?;

    let is_draft = std::env::args().any(|it| it == "--draft");
    let baker = if is_draft { Baker::draft() } else { Baker::new().with_samples(96) };
    let baked = baker.with_sky(Color::hex(0x9088b0)).with_white(150.0).scene(&scene)?;
    baked.warnings().iter().for_each(|warning| eprintln!("{warning}"));
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/assets/outpost.glb");
    OutputFile::write(path, FileKind::new("a baked level", Baker::is_baked), baked.bytes())
}
