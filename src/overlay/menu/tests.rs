//! Menus driven by input events, on a screen of 800x480 pixels.

use super::MenuEvent::*;
use super::*;
use crate::overlay::tests::{Rig, on_each_rig};
use crate::platform::input::{Edge, Event, Finger, PadSlot};
use crate::{PadAxis, Vec2};

const SCREEN: Vec2 = Vec2::new(800.0, 480.0);

/// It is 172 by 117 units, so its rows have their middles at 246, 204 and 162 pixels.
fn short() -> Menu<char> {
    let menu = Menu::new("Title").with_button('a', "Go");
    menu.with_choice('b', "Weather", ["clear", "rain", "snow"]).with_button('c', "Quit")
}

/// It shows eight rows, the first at 351 pixels.
fn long() -> Menu<u32> {
    (0..20).fold(Menu::new("Long"), |menu, id| menu.with_button(id, "Item"))
}

fn edge(button: impl Into<Button>, edge: Edge) -> Event {
    match button.into() {
        Button::Key(key) => Event::Key(key, edge),
        Button::Mouse(button) => Event::MouseButton(button, edge),
        Button::Pad(button) => Event::PadButton(PadSlot(0), button, edge),
    }
}

fn tap(button: impl Into<Button> + Copy) -> [Event; 2] {
    [edge(button, Edge::Down), edge(button, Edge::Up)]
}

fn stick(y: f32) -> [Event; 1] {
    [Event::PadAxis(PadSlot(0), PadAxis::LeftY, y)]
}

fn touch(x: f32, y: f32) -> Event {
    Event::Touch(Finger(0), Some(Vec2::new(x, y) / SCREEN))
}

const LIFT: Event = Event::Touch(Finger(0), None);

impl Rig<'_> {
    fn send<Id: Copy + PartialEq>(
        &mut self,
        menu: &mut Menu<Id>,
        events: impl Into<Vec<Event>>,
    ) -> Option<MenuEvent<Id>> {
        if menu.last_frame.is_none() {
            menu.update(&self.app.next_frame().unwrap().unwrap());
        }
        self.outside.events.replace(events.into());
        menu.update(&self.app.next_frame().unwrap().unwrap())
    }
}

#[test]
fn the_pad_and_each_set_of_keys_move_change_press_and_go_back() {
    use Key::*;
    let pad = {
        use PadButton::*;
        [Up, Down, Left, Right, South, East].map(Button::from)
    };
    let keys = [[Up, Down, Left, Right, Enter, Escape], [W, S, A, D, Space, Escape]];
    on_each_rig(|rig| {
        for [up, down, left, right, confirm, back] in
            keys.map(|keys| keys.map(Button::from)).into_iter().chain([pad])
        {
            let mut menu = short();
            for (button, expected) in [
                (confirm, Some(Pressed('a'))),
                (left, None),
                (up, Some(Focused('c'))),
                (down, Some(Focused('a'))),
                (down, Some(Focused('b'))),
                (left, Some(Changed('b', 2))),
                (right, Some(Changed('b', 0))),
                (confirm, Some(Changed('b', 1))),
                (back, Some(Back)),
            ] {
                assert_eq!(rig.send(&mut menu, tap(button)), expected, "{button:?}");
            }
            assert_eq!((menu.choice('b'), menu.focus()), (Some(1), Some('b')));
        }
    });
}

#[test]
fn a_held_direction_waits_then_repeats_and_stops_at_the_end() {
    on_each_rig(|rig| {
        for push in [[edge(Key::Down, Edge::Down)], stick(-1.0)] {
            let mut menu = long();
            rig.send(&mut menu, [edge(Key::Down, Edge::Up), Event::PadConnected(PadSlot(0))]);
            assert_eq!(rig.send(&mut menu, push), Some(Focused(1)));
            let mut steps = |frames| (0..frames).filter_map(|_| rig.send(&mut menu, [])).count();
            assert_eq!([steps(22), steps(60), steps(200)], [0, 10, 8]);
            assert_eq!((menu.focus(), menu.top), (Some(19), 12));
        }
    });
}

#[test]
fn the_button_that_opens_a_menu_does_nothing_in_it() {
    on_each_rig(|rig| {
        let mut menu = short();
        for _ in 0..2 {
            rig.outside.events.replace(tap(Key::Escape).into());
            assert_eq!(menu.update(&rig.app.next_frame().unwrap().unwrap()), None);
            assert_eq!(rig.send(&mut menu, tap(Key::Escape)), Some(Back));
            rig.app.next_frame().unwrap();
        }
    });
}

#[test]
fn a_trembling_stick_makes_one_step() {
    on_each_rig(|rig| {
        let mut menu = long();
        rig.send(&mut menu, [Event::PadConnected(PadSlot(0))]);
        let tilts = [0.5, 0.6, 0.5, 0.6, 0.35, 0.6, 0.1, 0.6];
        let steps = tilts.map(|tilt| rig.send(&mut menu, stick(-tilt)).is_some());
        assert_eq!(steps, [false, true, false, false, false, false, false, true]);
    });
}

#[test]
fn what_was_held_or_pointed_at_before_the_menu_came_back_does_nothing() {
    on_each_rig(|rig| {
        let mut menu = short();
        rig.send(&mut menu, [Event::PadConnected(PadSlot(0)), edge(Key::Down, Edge::Down)]);
        rig.outside.events.replace(vec![stick(1.0)[0], Event::MouseAt(Vec2::new(400.0, 162.0))]);
        rig.app.next_frame().unwrap();
        assert_eq!((0..60).find_map(|_| rig.send(&mut menu, [])), None);
    });
}

#[test]
fn a_touch_presses_when_it_lifts_from_the_row_that_it_came_down_on() {
    on_each_rig(|rig| {
        let mut menu = short();
        assert_eq!(rig.send(&mut menu, [touch(400.0, 162.0)]), Some(Focused('c')));
        assert_eq!(rig.send(&mut menu, [touch(300.0, 170.0), LIFT]), Some(Pressed('c')));
        rig.send(&mut menu, [touch(400.0, 162.0)]);
        assert_eq!(rig.send(&mut menu, [touch(10.0, 162.0), LIFT]), None);
        assert_eq!(rig.send(&mut menu, [touch(10.0, 246.0), LIFT]), None);
        assert_eq!(rig.send(&mut menu, [touch(410.0, 204.0), LIFT]), Some(Changed('b', 2)));
        assert_eq!(rig.send(&mut menu, [touch(535.0, 204.0), LIFT]), Some(Changed('b', 0)));
        assert_eq!(rig.send(&mut menu, [touch(410.0, 246.0), LIFT]), Some(Pressed('a')));
    });
}

#[test]
fn the_mouse_takes_the_focus_only_as_it_moves() {
    on_each_rig(|rig| {
        let mut menu = short();
        rig.send(&mut menu, []);
        let over_quit = [Event::MouseAt(Vec2::new(400.0, 162.0))];
        assert_eq!(rig.send(&mut menu, over_quit), Some(Focused('c')));
        assert_eq!(rig.send(&mut menu, tap(Key::Up)), Some(Focused('b')));
        assert_eq!(rig.send(&mut menu, []), None);
        assert_eq!(rig.send(&mut menu, tap(MouseButton::Left)), Some(Pressed('c')));
        assert_eq!(rig.send(&mut menu, tap(MouseButton::Right)), Some(Back));
    });
}

#[test]
fn a_drag_the_wheel_and_the_arrows_scroll_and_press_nothing() {
    on_each_rig(|rig| {
        let mut menu = long();
        rig.send(&mut menu, [touch(400.0, 100.0)]);
        rig.send(&mut menu, [touch(400.0, 100.0 + 3.5 * 42.0)]);
        assert_eq!((rig.send(&mut menu, [LIFT]), menu.top), (None, 3));
        assert_eq!(rig.send(&mut menu, [touch(400.0, 351.0), LIFT]), Some(Pressed(3)));
        let mut top_after = |events: &[Event]| {
            assert!(!matches!(rig.send(&mut menu, events), Some(Pressed(_))));
            menu.top
        };
        assert_eq!(top_after(&[touch(400.0, 25.0), LIFT]), 4);
        assert_eq!(top_after(&[touch(400.0, 380.0), LIFT]), 3);
        assert_eq!([0.6, 0.6, -99.0].map(|turn| top_after(&[Event::Wheel(turn)])), [3, 2, 12]);
    });
}

#[test]
fn a_huge_menu_stays_within_the_least_screen() {
    on_each_rig(|rig| {
        let words = "word\n".repeat(20_000);
        let mut menu = (0..50).fold(Menu::new(&words), |menu, id| {
            menu.with_button(id, &words).with_choice(id + 50, &words, [&words, &words])
        });
        menu.set_focus(75);
        for place in [Anchor::Center.into(), Anchor::Bottom.offset(0.0, 60.0)] {
            let menu = menu.clone().with_place(place);
            let quads = rig.quads(|overlay| overlay.menu(&menu));
            let is_inside = |&[left, bottom, right, top]: &[f32; 4]| {
                left > 80.0 && right < 720.0 && bottom > 0.0 && top < 480.0
            };
            assert!(quads.len() > 150 && quads.iter().all(is_inside));
        }
    });
}

#[test]
fn an_empty_menu_and_an_empty_choice_take_any_input() {
    on_each_rig(|rig| {
        for mut menu in [Menu::new(""), Menu::new("").with_choice(0, "", [""; 0])] {
            menu.set_choice(0, 5);
            menu.set_focus(7);
            for events in [Key::Up, Key::Down, Key::Left, Key::Enter].map(tap).into_iter().chain([
                [touch(400.0, 240.0), LIFT],
                [Event::Wheel(-3.0), Event::MouseAt(SCREEN / 2.0)],
            ]) {
                assert_eq!(rig.send(&mut menu, events), None);
            }
            assert_eq!((menu.choice(0), rig.draws(|overlay| overlay.menu(&menu)).len()), (None, 1));
        }
    });
}

#[test]
fn a_choice_is_set_within_its_values() {
    let mut menu = short();
    menu.set_choice('b', 99);
    menu.set_choice('a', 1);
    assert_eq!(['a', 'b', 'z'].map(|id| menu.choice(id)), [None, Some(2), None]);
}
