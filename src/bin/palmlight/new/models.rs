//! A new game's level and hero. Each object has a name, as it would from Blender.

use palmlight::{Color, Extras, Keep, Material, Mesh, NodeId, Quat, Result, Scene, Vec2, Vec3};
use std::f32::consts::FRAC_PI_2;

/// The middle of each one's top, and its radius.
const ISLANDS: [([f32; 3], f32); 6] = [
    ([0.0, 0.0, -1.0], 6.0),
    ([-5.5, 0.9, -9.5], 2.2),
    ([-1.5, 1.9, -13.5], 1.6),
    ([5.0, 2.8, -15.0], 3.4),
    ([9.0, 1.4, -8.0], 1.8),
    ([-11.5, 0.3, -4.5], 2.4),
];
const COINS: [[f32; 3]; 10] = [
    [0.0, 0.7, 0.0],
    [0.0, 0.7, -2.0],
    [0.0, 1.9, -4.0],
    [3.2, 2.3, -2.0],
    [-5.5, 1.6, -9.5],
    [-11.0, 1.0, -4.0],
    [-1.5, 2.6, -13.5],
    [1.0, 4.0, -14.2],
    [4.6, 3.5, -14.2],
    [9.0, 2.1, -8.0],
];
/// Each one's foot, and its size.
const TREES: [([f32; 3], f32); 5] = [
    ([-3.6, 0.0, -3.6], 1.15),
    ([-4.7, 0.0, -1.4], 0.8),
    ([6.4, 2.8, -16.2], 1.2),
    ([4.2, 2.8, -17.2], 0.8),
    ([-12.4, 0.3, -5.5], 1.0),
];
const ROCKS: [([f32; 3], f32); 5] = [
    ([2.6, 0.0, 1.9], 0.35),
    ([-2.4, 0.0, 0.6], 0.22),
    ([7.0, -1.6, -2.5], 0.9),
    ([-7.2, -1.6, -15.0], 1.3),
    ([1.5, -1.6, -9.5], 0.7),
];
const SEA: f32 = -1.5;

fn faceted(mesh: Mesh) -> Result<Mesh> {
    Mesh::new(mesh.geometry().clone().with_flat_normals())
}

fn paint(color: u32) -> Material {
    Material::lit(Color::hex(color))
}

/// Adds a shape with its name, place and scale.
fn add(
    scene: &mut Scene,
    name: &str,
    look: (&Mesh, &Material),
    place: Vec3,
    scale: Vec3,
) -> NodeId {
    scene.add_mesh(look.0, look.1).set_name(name).set_position(place).set_scale(scale).id()
}

pub fn level() -> Result<Scene> {
    let mut level = Scene::new();
    let scene = &mut level;
    let kind = |kind: &str| Extras::default().with("kind", kind);
    let (slab, cone, stone) = (
        faceted(Mesh::cylinder(1.0, 1.0, 12))?,
        faceted(Mesh::cone(1.0, 1.0, 7))?,
        faceted(Mesh::sphere(1.0, 6))?,
    );
    let [grass, earth, sand, bark, leaves, granite, wood] =
        [0x86d454, 0xc98f5e, 0xf6e2a8, 0x8a5a3c, 0x35a862, 0xb4b9c8, 0xe8a24c].map(paint);

    for (number, (top, radius)) in (1..).zip(ISLANDS) {
        let top = Vec3::from(top);
        for (name, material, wider, [high, low]) in [
            ("Grass", &grass, 0.0, [top.y, top.y - 0.3]),
            ("Cliff", &earth, -0.2, [top.y - 0.3, SEA - 1.0]),
            ("Shore", &sand, 0.15, [SEA + 0.12, SEA - 1.0]),
        ] {
            let scale = Vec3::new(radius + wider, high - low, radius + wider);
            add(
                scene,
                &format!("{name}.{number:03}"),
                (&slab, material),
                top.with_y(high.midpoint(low)),
                scale,
            );
        }
    }
    for (number, (foot, size)) in (1..).zip(TREES) {
        let tree =
            scene.add_node().set_name(&format!("Tree.{number:03}")).set_position(foot.into()).id();
        for (name, look, middle, [radius, height]) in [
            ("Trunk", (&slab, &bark), 0.5, [0.16, 1.0]),
            ("Boughs", (&cone, &leaves), 1.6, [1.0, 1.5]),
            ("Crown", (&cone, &leaves), 2.4, [0.7, 1.3]),
        ] {
            let scale = Vec3::new(radius, height, radius) * size;
            let part =
                add(scene, &format!("{name}.{number:03}"), look, Vec3::Y * middle * size, scale);
            scene.node_mut(part).set_parent(tree, Keep::Local)?;
        }
    }
    for (number, (place, size)) in (1..).zip(ROCKS) {
        add(
            scene,
            &format!("Rock.{number:03}"),
            (&stone, &granite),
            place.into(),
            Vec3::new(1.2, 0.8, 1.0) * size,
        );
    }
    let cube = Mesh::cube(0.8);
    for (number, place) in (1..).zip([[3.2, 0.4, -2.0], [3.2, 1.2, -2.0], [2.9, 0.4, -1.0]]) {
        let own =
            add(scene, &format!("Crate.{number:03}"), (&cube, &wood), place.into(), Vec3::ONE);
        scene.node_mut(own).set_rotation(Quat::from_rotation_y(number as f32 * 0.45));
    }

    let (disc, gold) =
        (Mesh::cylinder(0.28, 0.08, 12), paint(0xffc820).with_emissive(Color::hex(0x7a5200)));
    for (number, place) in (1..).zip(COINS) {
        let coin =
            add(scene, &format!("Coin.{number:03}"), (&disc, &gold), place.into(), Vec3::ONE);
        scene
            .node_mut(coin)
            .set_rotation(Quat::from_rotation_x(FRAC_PI_2))
            .set_extras(&kind("coin")?);
    }
    let sea = add(
        scene,
        "Sea",
        (&Mesh::plane(Vec2::splat(400.0), 16), &paint(0x38b4e8)),
        Vec3::Y * SEA,
        Vec3::ONE,
    );
    scene.node_mut(sea).set_extras(&kind("scenery")?);
    scene.add_node().set_name("Start").set_position(Vec3::Z * 2.0).set_extras(&kind("start")?);
    Ok(level)
}

/// It stands on the origin and faces +Z, as a glTF model should.
pub fn hero() -> Result<Scene> {
    let (mut scene, ball) = (Scene::new(), Mesh::sphere(1.0, 10));
    let [coat, white, dark, straw] = [0xf0506a, 0xffffff, 0x2c2a44, 0xffd84a].map(paint);
    add(&mut scene, "Body", (&Mesh::capsule(0.3, 0.85, 12), &coat), Vec3::Y * 0.55, Vec3::ONE);
    add(&mut scene, "Hat", (&Mesh::cone(0.36, 0.26, 12), &straw), Vec3::Y * 1.03, Vec3::ONE);
    add(
        &mut scene,
        "Pack",
        (&Mesh::cube(0.3), &white),
        Vec3::new(0.0, 0.55, -0.3),
        Vec3::new(1.1, 1.1, 0.6),
    );
    for (side, x) in [("L", 1.0), ("R", -1.0)] {
        let eye = Vec3::new(0.11 * x, 0.72, 0.26);
        add(&mut scene, &format!("Eye.{side}"), (&ball, &dark), eye, Vec3::new(0.04, 0.07, 0.04));
        let foot = Vec3::new(0.15 * x, 0.07, 0.0);
        add(&mut scene, &format!("Foot.{side}"), (&ball, &dark), foot, Vec3::new(0.11, 0.08, 0.16));
    }
    Ok(scene)
}
