//! Switches, sliders, disabled rows and bindings, driven by scripts.

use super::MenuEvent::*;
use super::*;
use crate::overlay::tests::{Rig, on_each_rig};
use crate::render::mock::count_allocations;
use crate::{Action, Binding, PadAxis};

impl Rig<'_> {
    /// Each line is a command of a script, and gets two frames.
    fn play(&mut self, menu: &mut Menu<char>, lines: &str) -> Vec<MenuEvent<char>> {
        let mut events = Vec::new();
        for line in ["wheel 0"].into_iter().chain(lines.split(", ")) {
            self.app.play_script(&format!("0 {line}")).unwrap();
            (0..2)
                .for_each(|_| events.extend(menu.update(&self.app.next_frame().unwrap().unwrap())));
        }
        events
    }
}

#[test]
fn a_switch_flips_and_a_slider_steps_to_its_very_ends_and_follows_a_finger() {
    on_each_rig(|rig| {
        let mut menu = Menu::new("").with_toggle('t', "On", true).with_slider(
            's',
            "Volume",
            0.0..=1.0,
            0.3,
            0.6,
        );
        assert_eq!(
            rig.play(&mut menu, "tap key:enter, tap pad:left"),
            [Toggled('t', false), Toggled('t', true)]
        );
        let events = rig.play(
            &mut menu,
            "tap key:down, tap key:right, tap key:right, tap key:right, tap key:enter",
        );
        assert_eq!(
            (&events[..], menu.slider('s')),
            (&[Focused('s'), Slid('s'), Slid('s')][..], Some(1.0))
        );
        rig.play(&mut menu, "tap key:left");
        assert!((menu.slider('s').unwrap() - 0.9).abs() < 1e-6);
        rig.play(&mut menu, "touch 470 220, touch 0 400, lift");
        assert_eq!(menu.slider('s'), Some(0.0));
        assert_eq!(rig.play(&mut menu, "touch 260 220, lift"), [], "on its label");
        for (between, key, next) in [(0.5, "right", 0.6), (0.4, "left", 0.3)] {
            menu.set_slider('s', between);
            rig.play(&mut menu, &format!("tap key:{key}"));
            assert_eq!(menu.slider('s'), Some(next));
        }
    });
}

#[test]
fn a_disabled_row_gets_neither_the_focus_nor_a_tap() {
    on_each_rig(|rig| {
        let mut menu = "abc".chars().fold(Menu::new(""), |menu, id| menu.with_button(id, "Row"));
        menu.set_enabled('a', false);
        assert_eq!(menu.focus(), Some('b'));
        assert_eq!(
            rig.play(&mut menu, "tap key:up, tap key:down, touch 400 282, lift"),
            [Focused('c'), Focused('b')]
        );
        "bc".chars().for_each(|id| menu.set_enabled(id, false));
        assert_eq!(
            (rig.play(&mut menu, "tap key:down, tap key:enter, wheel 1"), menu.focus()),
            (vec![], None)
        );
        menu.set_enabled('a', true);
        assert_eq!(rig.play(&mut menu, "touch 400 282, lift"), [Pressed('a')]);
        menu.set_label('a', "Coins: 100");
        assert_eq!(count_allocations(|| menu.set_label('a', format_args!("Coins: {}", 12))), 0);
    });
}

#[test]
fn a_row_rebinds_one_side_on_one_device_and_swaps_with_a_row_that_has_the_control() {
    on_each_rig(|rig| {
        let jump = Action::new("jump").with(Key::Space).with(PadButton::South);
        let steer = Action::new("steer").with_pair(Key::A, Key::D).with(PadAxis::LeftX);
        let (clone, spelt) = (jump.clone(), |action: &Action| {
            Vec::from_iter(action.bindings().map(|it| it.to_string())).join(" ")
        });
        let mut menu = Menu::new("")
            .with_binding('j', "Jump", &jump)
            .with_reversed_binding('l', "Left", &steer);
        assert_eq!(rig.play(&mut menu, "tap key:enter, tap key:escape"), []);
        assert_eq!(rig.play(&mut menu, "tap key:enter, tap key:down"), [Rebound('j')]);
        assert_eq!([spelt(&jump), spelt(&clone)], ["pad:south key:down", "key:space pad:south"]);
        rig.play(&mut menu, "tap pad:south, axis pad:left-x -0.9, axis pad:left-x 0");
        assert_eq!(
            [spelt(&jump), spelt(&steer)],
            ["key:down pad:left-x-", "key:a key:d pad:left-x+ pad:south"]
        );
        rig.play(&mut menu, "tap pad:south, press pad:left-trigger");
        assert_eq!(jump.bindings().last(), Some(Binding::Axis(PadAxis::LeftTrigger)));
        rig.play(&mut menu, "tap pad:south");
        assert!(menu.is_rebinding());
        rig.play(&mut menu, &["wheel 0"; 160].join(", "));
        assert!(!menu.is_rebinding());
    });
}

#[test]
fn a_pause_menu_opens_and_closes_itself_and_keeps_the_closing_press_from_the_game() {
    on_each_rig(|rig| {
        let jump = Action::new("jump").with(PadButton::South);
        let mut menu = Menu::new("").with_button('r', "Resume").with_binding('j', "Jump", &jump);
        for (control, was_open, stays_open) in [
            ("pad:south", false, false),
            ("pad:start", true, true),
            ("pad:down", true, true),
            ("pad:south", true, true),
            // It cancels the rebinding, and no more.
            ("pad:start", true, true),
            ("pad:start", true, false),
            ("key:escape", true, true),
            // The focus is back on the first row.
            ("pad:south", true, false),
            ("key:escape", true, true),
            ("key:escape", true, false),
        ] {
            rig.app.play_script(&format!("0 tap {control}")).unwrap();
            let open = [(); 2].map(|()| {
                if menu.update_as_pause(&rig.app.next_frame().unwrap().unwrap())
                    == Some(Pressed('r'))
                {
                    menu.close();
                }
                menu.is_open()
            });
            assert_eq!(open, [was_open, stays_open], "{control}");
        }
        assert!(jump.bindings().eq([PadButton::South.into()]));
    });
}

#[test]
fn giving_a_direction_another_button_leaves_the_stick_whole() {
    on_each_rig(|rig| {
        let [_, ahead] = Action::movement();
        let mut menu = Menu::new("").with_binding('a', "Ahead", &ahead);
        assert_eq!(rig.play(&mut menu, "tap pad:south, tap pad:north"), [Rebound('a')]);
        let has = |binding: Binding| ahead.bindings().any(|it| it == binding);
        assert!(
            has(PadAxis::LeftY.into())
                && has(PadButton::North.into())
                && !has(PadButton::Up.into())
        );
        rig.play(&mut menu, "tap pad:south, axis pad:right-y 1");
        assert!(has(Binding::Positive(PadAxis::RightY)) && has(Binding::Negative(PadAxis::LeftY)));
        assert!(has(PadButton::North.into()) && !has(PadAxis::LeftY.into()));
    });
}
