//! Keys, the grab, and the ways to quit.

use super::fake::FakeMachine;
use super::samples::*;
use crate::platform::input::Edge::{Down, Up};
use crate::platform::input::{Claim, Devices, Event, Key, survey::survey_of};
use evdev::KeyCode as K;

const CTRL_C: [(u16, u16, i32); 4] = [(1, 29, 1), (1, 46, 1), (1, 46, 0), (1, 29, 0)];

#[test]
fn what_can_type_is_grabbed_once_its_keys_are_up() {
    let machine = FakeMachine::new();
    let [busy, idle, power, mouse] =
        [keyboard(), keyboard(), gpio_keys([116]), mouse()].map(|d| machine.plug(d));
    busy.state().now.keys.insert(K::KEY_ENTER);
    let mut run = machine.run(Claim::Everything);
    assert_eq!(
        [&busy, &idle, &power, &mouse].map(|d| d.state().is_grabbed),
        [false, true, false, false]
    );
    assert!(power.state().waker.is_none(), "the power button is not even kept open");

    busy.send(&[key(K::KEY_ENTER, 2), key(K::KEY_ENTER, 0)]);
    assert_eq!(run.poll(), [], "the Enter that started the game is not the game's");
    assert!(busy.state().is_grabbed);
    drop(run);
    assert!(!busy.state().is_grabbed && !idle.state().is_grabbed);
}

#[test]
fn a_window_takes_no_keys_and_grabs_nothing() {
    let machine = FakeMachine::new();
    let [keyboard, pad] =
        [keyboard(), device("Pad with keys", [29, 46, 304], &[])].map(|d| machine.plug(d));
    let mut run = machine.run(Claim::Pads);
    pad.send(&CTRL_C);
    assert_eq!(run.poll(), []);
    assert!(keyboard.state().waker.is_none() && !pad.state().is_grabbed);
}

#[test]
fn nodes_that_none_may_open_are_an_error_that_names_the_group() {
    let machine = FakeMachine::new();
    assert!(Devices::open_on(machine.machine(), Claim::Everything).is_ok(), "no nodes is fine");
    let nodes = [keyboard(), pad()].map(|device| machine.plug(device));
    for node in &nodes {
        node.state().error = Some(libc::EACCES);
        let owner_only = std::os::unix::fs::PermissionsExt::from_mode(0o600);
        std::fs::set_permissions(&node.1, owner_only).unwrap();
    }
    let error = Devices::open_on(machine.machine(), Claim::Everything).err().unwrap();
    assert!(error.reason().contains("event0: Permission denied"), "{error}");
    assert!(error.remedy().contains("`input` group"), "{error}");
    assert!(Devices::open_on(machine.machine(), Claim::Pads).is_ok());

    let (reports, problems) = survey_of(&machine.machine());
    assert_eq!(reports.iter().map(|r| &r.name).collect::<Vec<_>>(), ["Test keyboard", "Test pad"]);
    assert!(problems.len() == 1 && problems[0].cause.contains("event1"), "{problems:?}");
    nodes[1].state().error = None;
    assert!(Devices::open_on(machine.machine(), Claim::Everything).is_ok());
}

#[test]
fn a_key_is_held_until_the_last_keyboard_lets_go_or_is_unplugged() {
    let machine = FakeMachine::new();
    let [one, two] = [keyboard(), keyboard()].map(|device| machine.plug(device));
    let mut run = machine.run(Claim::Everything);
    one.send(&[key(K::KEY_W, 1), key(K::KEY_W, 2)]);
    two.send(&[key(K::KEY_W, 1), key(K::KEY_W, 0)]);
    assert_eq!(run.poll(), [Event::Key(Key::W, Down)]);
    one.unplug();
    one.send(&[]);
    assert_eq!(run.poll(), [Event::Key(Key::W, Up)]);
}

#[test]
fn ctrl_alt_and_a_function_key_switch_consoles() {
    let machine = FakeMachine::new();
    let keyboard = machine.plug(keyboard());
    let mut run = machine.run(Claim::Everything);
    let presses = [K::KEY_F1, K::KEY_LEFTCTRL, K::KEY_F2, K::KEY_LEFTALT, K::KEY_F10, K::KEY_F12];
    keyboard.send(&presses.map(|code| key(code, 1)));
    let mut events = run.poll();
    events.retain(|event| !matches!(event, Event::Key(..)));
    assert_eq!(events, [10, 12].map(Event::SwitchConsole));
}

#[test]
fn another_console_gets_the_keyboard_and_the_game_hears_nothing() {
    let machine = FakeMachine::new();
    let keyboard = machine.plug(keyboard());
    let mut run = machine.run(Claim::Everything);
    keyboard.send(&[key(K::KEY_W, 1)]);
    run.poll();
    run.hub.set_active(false);
    assert!(!keyboard.state().is_grabbed);
    keyboard.send(&CTRL_C);
    machine.plug(pad());
    assert_eq!(run.poll(), [Event::Key(Key::W, Up)]);
    assert_eq!((run.hub.fds().count(), run.hub.due()), (0, None));

    run.hub.set_active(true);
    assert_eq!(run.poll(), [Event::PadConnected(super::FIRST)]);
    assert!(keyboard.state().is_grabbed);
}

#[test]
fn ctrl_c_interrupts_only_a_game_that_does_not_poll_for_two_seconds() {
    let machine = FakeMachine::new();
    let keyboard = machine.plug(keyboard());
    let mut run = machine.run(Claim::Everything);
    keyboard.send(&CTRL_C);
    assert!(run.poll().contains(&Event::Quit));
    run.wait(5.0);
    for seconds in [0.0, 1.9] {
        keyboard.send(&CTRL_C);
        run.wait(seconds);
    }
    assert!(!machine.was_interrupted());
    run.wait(0.2);
    assert!(machine.was_interrupted());
}

#[test]
fn start_and_select_quit_after_a_second_together() {
    let machine = FakeMachine::new();
    let pad = machine.plug(pad());
    let mut run = machine.run(Claim::Pads);
    let mut quits_after = |events: &[_], seconds| {
        pad.send(events);
        run.wait(0.0);
        run.wait(seconds);
        run.poll().contains(&Event::Quit)
    };
    assert!(!quits_after(&[key(K::BTN_START, 1), key(K::BTN_SELECT, 1)], 0.9));
    assert!(!quits_after(&[key(K::BTN_START, 0)], 5.0));
    assert!(quits_after(&[key(K::BTN_START, 1)], 1.1));
    assert!(!quits_after(&[], 5.0));
}
