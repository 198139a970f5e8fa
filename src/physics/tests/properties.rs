use super::vehicles::add_kart;
use super::*;
use crate::Quat;
use fastrand::Rng;

fn number(random: &mut Rng) -> f32 {
    let awkward = [f32::NAN, f32::INFINITY, f32::MIN, 0.0, -1.0, 1e-30, 1e6, 1e30];
    if random.u8(..12) == 0 { awkward[random.usize(..8)] } else { random.f32() * 3.0 }
}

fn point(random: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| number(random)))
}

fn body(random: &mut Rng) -> Body {
    let skin = match random.u8(..4) {
        0 => Skin::sphere(number(random)),
        1 => Skin::cuboid(point(random)),
        2 => Skin::capsule(number(random), number(random)),
        _ => Skin::hull(&(0..random.u8(..7)).map(|_| point(random)).collect::<Vec<_>>()),
    };
    let turn = Quat::from_vec4(point(random).extend(number(random)));
    let roles = [Body::fixed, Body::kinematic, Body::trigger, Body::dynamic, Body::dynamic];
    roles[random.usize(..5)](skin.with_rotation(turn)).with_mass(number(random))
}

#[test]
fn nonsense_and_stale_ids_never_panic_or_spoil_another_body() {
    for seed in 0..30 {
        let (random, (mut yard, _)) = (&mut Rng::with_seed(seed), Yard::floored());
        let mut nodes = vec![add_kart(&mut yard, Vec3::Y).0];
        for _ in 0..120 {
            let node = nodes[random.usize(..nodes.len())];
            let Yard { scene, physics } = &mut yard;
            match random.u8(..10) {
                0 | 1 => nodes.push(scene.add_node().set_position(point(random)).id()),
                2 | 3 => drop(physics.add(scene, node, &body(random))),
                4 => _ = scene.get_mut(node).map(|mut node| node.set_position(point(random)).id()),
                5 if random.bool() => scene.remove(node),
                5 => physics.set_skins_visible(random.bool()),
                6 => _ = physics.cast(Ray::new(point(random), point(random)), number(random), node),
                7 => {
                    if let Some(mut body) = physics.body_mut(node) {
                        body.apply_impulse_at(point(random), point(random)).set_spin(point(random));
                        body.apply_force(point(random)).apply_torque(point(random));
                    }
                }
                _ => physics.advance(scene, number(random)),
            }
            let mut velocities = nodes.iter().filter_map(|&node| yard.physics.velocity(node));
            assert!(velocities.all(Vec3::is_finite), "seed {seed}");
        }
    }
}
