//! Mice and touchscreens.

use super::fake::FakeMachine;
use super::samples::*;
use crate::platform::input::{Claim, Edge, Event, Finger, MouseButton};
use evdev::{AbsoluteAxisCode as Abs, KeyCode};
use glam::Vec2;

fn touch(finger: u8, x: f32, y: f32) -> Event {
    Event::Touch(Finger(finger), Some(Vec2::new(x, y)))
}

fn lift(finger: u8) -> Event {
    Event::Touch(Finger(finger), None)
}

fn contact(slot: i32, id: i32, x: i32, y: i32) -> [(u16, u16, i32); 4] {
    [(3, 47, slot), (3, 57, id), (3, 53, x), (3, 54, y)]
}

#[test]
fn a_mouse_moves_with_y_up() {
    let machine = FakeMachine::new();
    let mouse = machine.plug(mouse());
    let mut run = machine.run(Claim::Everything);
    mouse.send(&[key(KeyCode::BTN_RIGHT, 1), (2, 8, -1), (2, 0, 3), (2, 1, 4)]);
    let press = Event::MouseButton(MouseButton::Right, Edge::Down);
    assert_eq!(run.poll(), [press, Event::Wheel(-1.0), Event::MouseMoved(Vec2::new(3.0, -4.0))]);
}

#[test]
fn a_single_touch_screen_senses_by_its_key_or_else_by_pressure() {
    for (keys, sensor) in [(vec![330], (1, 330)), (vec![], (3, 24))] {
        let machine = FakeMachine::new();
        let screen =
            machine.plug(device("Resistive", keys, &[(0, 100, 500), (1, 0, 400), (24, 0, 9)]));
        let mut run = machine.run(Claim::Everything);
        screen.send(&[(sensor.0, sensor.1, 1), axis(Abs::ABS_X, 200), axis(Abs::ABS_Y, 100)]);
        screen.send(&[(sensor.0, sensor.1, 0)]);
        assert_eq!(run.poll(), [touch(0, 0.25, 0.75), lift(0)]);
    }
}

#[test]
fn slots_become_at_most_five_fingers_which_lift_on_unplugging() {
    let machine = FakeMachine::new();
    let screen = machine.plug(touchscreen());
    let mut run = machine.run(Claim::Everything);
    screen.send(&[3, 4, 5, 6, 7, 8].map(|slot| contact(slot, slot, 400, 0)).concat());
    assert_eq!(run.poll(), [0, 1, 2, 3, 4].map(|finger| touch(finger, 0.5, 1.0)));
    screen.send(&contact(4, 99, 0, 400));
    assert_eq!(run.poll(), [lift(1), touch(1, 0.0, 0.0)], "a new id is a new touch");
    screen.unplug();
    screen.send(&[]);
    assert_eq!(run.poll(), [0, 1, 2, 3, 4].map(lift));
}

#[test]
fn a_screen_without_slots_lists_its_contacts() {
    let machine = FakeMachine::new();
    let screen = machine.plug(device("Type A", [330], &[(53, 0, 4), (54, 0, 4)]));
    let mut run = machine.run(Claim::Everything);
    let listed = |x| [(3, 53, x), (3, 54, 4), (0, 2, 0)];
    screen.send(&[listed(1), listed(2)].concat());
    screen.send(&listed(1));
    screen.send(&[(0, 2, 0)]);
    assert_eq!(run.poll(), [touch(0, 0.25, 0.0), touch(1, 0.5, 0.0), lift(1), lift(0)]);
}
