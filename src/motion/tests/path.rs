use super::*;
use crate::ErrorKind;

fn circle(radius: f32) -> Path {
    let turn = |step| Quat::from_rotation_y(step as f32 / 24.0 * TAU);
    Path::closed(&(0..24).map(|step| turn(step) * Vec3::Z * radius).collect::<Vec<_>>()).unwrap()
}

fn paths() -> impl Strategy<Value = (Vec<Vec3>, Path)> {
    (proptest::collection::vec(points(50.0), 3..9), any::<bool>()).prop_map(|(points, closed)| {
        let path = if closed { Path::closed(&points) } else { Path::open(&points) };
        (points, path.unwrap())
    })
}

#[test]
fn unevenly_spaced_points_on_a_line_are_measured_in_metres_and_the_ends_hold() {
    let path = Path::open(&[0.0, 0.1, 9.0, 10.0, 50.0].map(|x| Vec3::X * x)).unwrap();
    assert!((path.length() - 50.0).abs() < 1e-4);
    for distance in (-20..520).map(|tenths| tenths as f32 / 10.0) {
        let expected = distance.clamp(0.0, 50.0);
        assert_near(path.point(distance), Vec3::X * expected, 1e-3);
        assert_near(path.direction(distance), Vec3::X, 1e-6);
        assert!((path.nearest(Vec3::new(distance, 3.0, 0.0)) - expected).abs() < 1e-3);
    }
}

#[test]
fn a_loop_round_a_circle_has_its_length_and_wraps_both_ways() {
    let path = circle(100.0);
    assert!((path.length() - 100.0 * TAU).abs() < 0.1, "{}", path.length());
    for laps in [0.25, 3.25, -0.75] {
        assert_near(path.point(path.length() * laps), Vec3::X * 100.0, 1e-3);
        assert_near(path.direction(path.length() * laps), Vec3::NEG_Z, 1e-4);
    }
}

#[test]
fn bad_points_are_refused_by_number_but_a_loop_may_end_where_it_starts() {
    let [x, y, z] = Vec3::AXES;
    for (result, reason) in [
        (Path::open(&[]), "needs 2"),
        (Path::closed(&[x, y]), "needs 3"),
        (Path::closed(&[x, y, x]), "needs 3"),
        (Path::open(&[x, y, y]), "point 2 of the path repeats point 1"),
        (Path::closed(&[x, Vec3::NAN, z]), "point 1"),
        (Path::open(&[x, Vec3::MAX]), "point 1"),
    ] {
        let error = result.unwrap_err();
        assert!(
            error.kind() == ErrorKind::InvalidArgument && error.reason().contains(reason),
            "{error}"
        );
    }
    let length = |points| Path::closed(points).unwrap().length();
    assert_eq!(length(&[x, y, z, x][..]), length(&[x, y, z][..]));
}

#[test]
fn a_path_that_doubles_back_has_a_direction_at_the_turn() {
    let path = Path::open(&[Vec3::ZERO, Vec3::X, Vec3::ZERO]).unwrap();
    assert_near(path.point(path.length() / 2.0), Vec3::X, 1e-4);
    assert_eq!(path.direction(path.length() / 2.0).abs(), Vec3::X);
}

#[test]
fn a_windowed_search_follows_a_racer_through_a_crossing_and_over_the_seam() {
    let eight = (0..16).map(|step| step as f32 / 16.0 * TAU);
    let eight: Vec<_> =
        eight.map(|a| Vec3::new(a.cos() * 90.0, 0.0, (a * 2.0).sin() * 40.0)).collect();
    let (path, mut along) = (Path::closed(&eight).unwrap(), 0.0);
    for distance in (0..2400).map(|step| step as f32 * 0.5) {
        let racer = path.point(distance) + path.direction(distance).cross(Vec3::Y) * 3.0;
        along = path.nearest_within(racer, along, 10.0);
        assert!((0.0..=path.length()).contains(&along));
        assert_near(path.point(along), path.point(distance), 0.01);
    }
}

#[test]
fn a_windowed_search_stops_at_the_window_and_keeps_its_place_without_a_point() {
    let path = circle(100.0);
    for (point, reach, expected) in [
        (Vec3::X * 100.0, 10.0, 13.0),
        (Vec3::X * -100.0, 10.0, path.length() - 7.0),
        (Vec3::X * 100.0, 1e9, path.length() / 4.0),
        (Vec3::X * 100.0, 0.0, 3.0),
        (Vec3::NAN, 10.0, 3.0),
        (Vec3::NAN, 1e9, 3.0),
    ] {
        let found = path.nearest_within(point, 3.0, reach);
        assert!((found - expected).abs() < 1e-3, "{found} is not {expected}");
    }
}

#[test]
fn a_follower_keeps_its_speed_at_any_frame_rate_and_looks_where_it_is_told() {
    let (mut scene, node, target) = stage();
    let (path, diagonal) = (circle(10.0), Vec3::new(-1.0, 0.0, -1.0).normalize());
    let (gone, quarter) = (scene.add_node().id(), path.length() / 4.0);
    scene.remove(gone);
    for (gaze, forward) in [
        (Gaze::Ahead(0.0), Vec3::NEG_Z),
        (Gaze::Ahead(quarter), diagonal),
        (Gaze::Point(Vec3::X * 20.0), Vec3::X),
        (Gaze::Node(target), Vec3::NEG_X),
        (Gaze::Node(gone), Vec3::NEG_Z),
    ] {
        for rate in RATES {
            let mut follower = Follower::new(&path, quarter).with_gaze(gaze);
            run(5, rate, |dt| follower.update(&mut scene, node, dt));
            assert_near(scene.node(node).position(), Vec3::X * 10.0, 1e-3);
            assert_near(scene.node(node).forward(), forward, 1e-3);
            assert_near(scene.node(node).up(), Vec3::Y, 1e-5);
            assert!(!follower.is_finished());
        }
    }
}

#[test]
fn a_follower_stops_at_either_end_of_an_open_path_and_still_faces_its_way() {
    let (mut scene, node, _) = stage();
    let path = Path::open(&[Vec3::ZERO, Vec3::Y * 3.0]).unwrap();
    let mut follower = Follower::new(&path, 0.0).with_gaze(Gaze::Ahead(2.0));
    for (speed, end) in [(1.0, 3.0), (-1.0, 0.0)] {
        follower.set_speed(speed).update(&mut scene, node, 2.0);
        assert!(!follower.is_finished());
        follower.update(&mut scene, node, 2.0);
        assert!(follower.is_finished());
        assert_near(scene.node(node).position(), Vec3::Y * end, 1e-4);
        assert_near(scene.node(node).forward(), Vec3::Y * speed, 1e-5);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_path_passes_through_its_points((points, path) in paths()) {
        for point in points {
            assert_near(path.point(path.nearest(point)), point, 0.01);
        }
    }

    #[test]
    fn equal_distances_are_equal_steps_along_the_direction((_, path) in paths()) {
        for from in (0..200).map(|step| step as f32 / 200.0 * (path.length() - 0.05)) {
            let step = (path.point(from + 0.05) - path.point(from)) / 0.05;
            prop_assert!(step.length() < 1.01);
            // A chord across a hairpin is shorter than its arc.
            if path.direction(from).dot(path.direction(from + 0.05)) > 0.999 {
                assert_near(step, path.direction(from + 0.025), 0.01);
            }
        }
    }

    #[test]
    fn no_point_of_a_path_is_nearer_than_the_nearest((_, path) in paths(), point in points(60.0)) {
        let found = path.point(path.nearest(point)).distance(point);
        for along in (0..=500).map(|step| step as f32 / 500.0 * path.length()) {
            prop_assert!(found <= path.point(along).distance(point) + 0.05);
        }
    }
}
