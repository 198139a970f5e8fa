use super::*;
use crate::platform::input::Edge::{Down, Up};
use crate::platform::input::Finger;
use crate::{Key, PadAxis, PadButton};

const FIRST: PadSlot = PadSlot(0);
const SECOND: PadSlot = PadSlot(1);

fn frame<'a>(input: &'a mut Input, events: &[Event]) -> &'a Input {
    input.begin_frame();
    events.iter().for_each(|&event| input.apply(event));
    input
}

impl Input {
    /// One frame in which these keys went down and these events came, for other modules' tests.
    pub(crate) fn holding(keys: &[Key], events: &[Event]) -> Self {
        let mut input = Self::new(0.0);
        let keys = keys.iter().map(|&key| Event::Key(key, Down));
        keys.chain(events.iter().copied()).for_each(|event| input.apply(event));
        input
    }
}

fn with_two_pads() -> Input {
    let mut input = Input::new(0.2);
    frame(&mut input, &[FIRST, SECOND].map(Event::PadConnected));
    input
}

#[test]
fn a_press_is_reported_for_one_frame_even_if_it_ends_within_it() {
    let key = [Down, Up].map(|edge| Event::Key(Key::Menu, edge));
    let pad = [Down, Up].map(|edge| Event::PadButton(SECOND, PadButton::Home, edge));
    for (button, [down, up]) in [(Button::from(Key::Menu), key), (PadButton::Home.into(), pad)] {
        let (mut input, action) = (with_two_pads(), Action::new("").with(button));
        for (events, expected) in [
            (&[down][..], [true, true, false]),
            (&[], [false, true, false]),
            (&[up], [false, false, true]),
            (&[down, up], [true, false, true]),
            (&[], [false, false, false]),
        ] {
            let input = frame(&mut input, events);
            assert_eq!(
                [input.pressed(button), input.held(button), input.released(button)],
                expected
            );
            assert_eq!(
                [action.pressed(input), action.held(input), action.released(input)],
                expected
            );
        }
    }
}

#[test]
fn losing_focus_releases_what_was_held_and_nothing_else() {
    let mut input = Input::new(0.0);
    frame(&mut input, &[Event::Key(Key::B, Down)]);
    let input = frame(&mut input, &[Event::FocusLost]);
    assert!(input.released(Key::B) && !input.held(Key::B) && !input.released(Key::A));
}

#[test]
fn a_pad_that_is_pulled_out_lets_go_of_everything_and_the_other_keeps_its_number() {
    let mut input = with_two_pads();
    frame(
        &mut input,
        &[
            Event::PadButton(FIRST, PadButton::South, Down),
            Event::PadAxis(FIRST, PadAxis::LeftY, 1.0),
        ],
    );
    assert_eq!(
        (input.left_stick(), input.pad(1).unwrap().held(PadButton::South)),
        (Vec2::Y, false)
    );
    let input = frame(&mut input, &[Event::PadGone(FIRST)]);
    assert!(input.released(PadButton::South) && !input.held(PadButton::South));
    assert_eq!(
        (input.left_stick(), input.pads().map(Pad::number).collect()),
        (Vec2::ZERO, vec![1])
    );
}

#[test]
fn the_dead_zone_is_round_and_leaves_no_step() {
    let mut input = with_two_pads();
    for (raw, expected) in
        [([0.14, -0.14], [0.0, 0.0]), ([0.36, 0.48], [0.3, 0.4]), ([-1.0, 1.0], [-0.707, 0.707])]
    {
        let events = [
            Event::PadAxis(FIRST, PadAxis::RightX, raw[0]),
            Event::PadAxis(FIRST, PadAxis::RightY, raw[1]),
        ];
        assert!(frame(&mut input, &events).right_stick().abs_diff_eq(expected.into(), 1e-3));
    }
    let input = frame(&mut input, &[Event::PadAxis(FIRST, PadAxis::LeftTrigger, 0.1)]);
    assert!(input.pad(0).unwrap().axis(PadAxis::LeftTrigger) > 0.05);
}

#[test]
fn an_action_sums_keys_and_axes_and_begins_once_each_way() {
    let mut input = with_two_pads();
    let steer = Action::new("steer").with_pair(Key::Left, Key::Right).with(PadAxis::LeftX);
    let stick = |value| Event::PadAxis(SECOND, PadAxis::LeftX, value);
    for (event, value, pressed, released) in [
        (stick(0.4), 0.25, false, false),
        (stick(1.0), 1.0, true, false),
        (Event::Key(Key::Right, Down), 1.0, false, false),
        (Event::Key(Key::Right, Up), 1.0, false, false),
        (stick(-1.0), -1.0, true, true),
        (stick(0.0), 0.0, false, true),
    ] {
        let input = frame(&mut input, &[event]);
        assert_eq!(
            (steer.value(input), steer.pressed(input), steer.released(input)),
            (value, pressed, released)
        );
    }
}

#[test]
fn an_action_can_heed_one_pad_and_half_an_axis() {
    let mut input = with_two_pads();
    let input = frame(&mut input, &[Event::PadAxis(SECOND, PadAxis::LeftY, -1.0)]);
    let [down, up] = [Binding::Negative, Binding::Positive]
        .map(|half| Action::new("").with(half(PadAxis::LeftY)));
    assert_eq!((down.value(input), up.value(input)), (1.0, 0.0));
    assert_eq!([0, 1, 99].map(|pad| down.clone().with_pad(pad).held(input)), [false, true, false]);
}

#[test]
fn a_tap_within_one_frame_is_seen_once() {
    let mut input = Input::new(0.0);
    let tap = [Some(Vec2::new(160.0, 240.0)), None].map(|at| Event::Touch(Finger(2), at));
    let [touch] = frame(&mut input, &tap).touches() else { panic!("one finger tapped") };
    assert_eq!(
        (touch.finger(), touch.position(), touch.pressed(), touch.released()),
        (2, Vec2::new(160.0, 240.0), true, true)
    );
    assert_eq!(frame(&mut input, &[]).touches(), []);
}
