use super::course::{BARRIER, BED, Course};
use super::driver::{Autopilot, DriverInput};
use super::race::{Race, RaceEvent, Time};
use super::scenery::{Conditions, Planet};
use super::world::World;
use palmlight::Space;
use palmlight::outdoors::{Heightmap, Weather};

const FRAME: f32 = 1.0 / 60.0;

/// Gives how often the kart had to be rescued.
fn drive_laps(world: &mut World, laps: usize, dt: f32) -> usize {
    let (mut autopilot, mut rescues) = (Autopilot::default(), 0);
    while world.race.laps().len() < laps {
        let driver_input = autopilot.drive(world, dt);
        let outcome = world.advance(driver_input, dt).unwrap();
        if outcome.has_respawned {
            rescues += 1;
            println!("rescued at {} m", world.progress);
        }
        assert!(
            outcome.race_event != Some(RaceEvent::Missed)
                && world.physics.time() < 75.0 * laps as f64
        );
    }
    println!("{:?}, {rescues} rescues", world.race.laps());
    rescues
}

fn cliffs() -> Heightmap {
    Heightmap::from_fn(90, 50, |x, y| ((x / 9 + y / 7) % 2) as f32).unwrap()
}

#[test]
fn the_autopilot_finishes_three_laps_unaided() {
    let mut world = World::new(None, Conditions::default()).unwrap();
    assert_eq!(drive_laps(&mut world, 3, FRAME), 0);
    assert!(
        world.race.is_over() && world.race.laps().iter().all(|lap| (30.0..50.0).contains(&lap.0))
    );
}

#[test]
fn the_autopilot_laps_in_snow_on_mars_on_cliffs_and_at_twenty_frames_a_second() {
    let snow = Conditions { weather: Some(Weather::Snow), ..Conditions::default() };
    let mars = Conditions { planet: Planet::Mars, ..Conditions::default() };
    for (map, conditions, dt) in
        [(None, snow, 0.05), (None, mars, FRAME), (Some(cliffs()), snow, FRAME)]
    {
        assert_eq!(drive_laps(&mut World::new(map.as_ref(), conditions).unwrap(), 1, dt), 0);
    }
}

/// `make test-device` runs this on armv7 too.
#[test]
fn a_lap_ends_in_the_same_bits_on_every_cpu() {
    let mut world = World::new(None, Conditions::default()).unwrap();
    drive_laps(&mut world, 1, FRAME);
    let state = world.scene.nodes().flat_map(|node| {
        let motion = [world.physics.velocity(node.id()), world.physics.spin(node.id())];
        let motion = motion.into_iter().flatten().flat_map(|vector| vector.to_array());
        node.world_matrix().to_cols_array().into_iter().chain(motion)
    });
    let mix =
        |hash: u64, value: f32| (hash ^ u64::from(value.to_bits())).wrapping_mul(0x100_0000_01b3);
    assert_eq!(state.chain([world.boost, world.progress]).fold(1, mix), 1_885_500_667_919_194_349);
}

#[test]
fn the_barriers_and_the_ground_hold_a_boosted_kart_even_in_frames_of_a_second() {
    let mut world = World::new(None, Conditions::default()).unwrap();
    for (attempt, dt) in (0..24).zip([FRAME, 1.0, 1.0].into_iter().cycle()) {
        world.progress = 110.0 + attempt as f32 * 37.0;
        world.advance(DriverInput { respawn: true, ..DriverInput::default() }, FRAME).unwrap();
        let mut kart = world.scene.node_mut(world.kart.node);
        let ahead =
            kart.yaw([1.57, -0.5, 1.0, -1.4][attempt % 4], Space::Local).as_node().forward();
        world.physics.body_mut(world.kart.node).unwrap().set_velocity(ahead * 35.0);
        let until = world.physics.time() + 1.5;
        while world.physics.time() < until {
            world.boost = 1.0;
            world.advance(DriverInput { boost: true, ..DriverInput::default() }, dt).unwrap();
            let (kart, line) = (world.scene.node(world.kart.node).position(), &world.course.line);
            let away = kart - line.point(line.nearest_within(kart, world.progress, 12.0));
            assert!(
                away.with_y(0.0).length() < BARRIER && away.y > -BED - 0.1,
                "{attempt}: {away}"
            );
        }
    }
}

#[test]
fn the_ground_stays_under_the_road_on_any_heightmap() {
    let level = |level| Heightmap::from_fn(2, 2, move |_, _| level).unwrap();
    for map in [None, Some(cliffs()), Some(level(0.0)), Some(level(1.0))] {
        let course = Course::new(map.as_ref()).unwrap();
        for point in course.stations.iter().flat_map(|at| [-6.8, 0.0, 6.8].map(|x| at.at(x, 0.0))) {
            let depth = point.y - course.terrain.height_at(point.x, point.z).unwrap();
            assert!((BED / 2.0..BED * 1.5).contains(&depth), "{depth} at {point}");
        }
    }
}

#[test]
fn a_lap_counts_only_with_every_gate_in_order() {
    let mut race = Race::starting_at(3.0);
    let race_event = [3, 0, 0, 3, 1, 2, 3].map(|gate| race.pass(gate, 65.5));
    let (split, lap) =
        (Some(RaceEvent::Checkpoint(Time(62.5))), RaceEvent::Lap { number: 1, time: Time(62.5) });
    assert_eq!(race_event, [None, split, None, Some(RaceEvent::Missed), split, split, Some(lap)]);
    assert_eq!([race.total(), Time(59.999)].map(|time| time.to_string()), ["1:02.50", "1:00.00"]);
}
