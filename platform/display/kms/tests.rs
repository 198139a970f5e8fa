//! KMS on fake cards and a stand-in driver.

use super::*;
use crate::platform::display::{device::card::Connector, fakes::*, testing::*};
use drm::buffer::DrmFourcc;
use drm::control::connector::State;
use std::sync::Arc;

fn machine(cards: &[&Arc<FakeCard>]) -> FakeMachine {
    FakeMachine {
        cards: cards.iter().map(|&it| it.clone()).collect(),
        ..FakeMachine::with_console()
    }
}

fn open(machine: &FakeMachine, request: &Request) -> Box<dyn Display> {
    machine.open(Some(DisplayKind::Kms), request).unwrap()
}

fn assert_is_chosen(wanted: &Arc<FakeCard>, among: &[&Arc<FakeCard>]) {
    let output = Output::find(&machine(among)).unwrap();
    assert!(std::ptr::addr_eq(Arc::as_ptr(&output.card), Arc::as_ptr(wanted)));
}

#[test]
fn the_display_card_is_chosen_whatever_its_number() {
    let (display, render) = (FakeCard::connected(), FakeCard::new([]));
    assert_is_chosen(&display, &[&display, &render]);
    assert_is_chosen(&display, &[&render, &display]);
}

#[test]
fn a_panel_on_a_third_card_beats_empty_and_doubtful_sockets() {
    let sockets = FakeCard::new([State::Disconnected, State::Unknown].map(connector));
    let panel = FakeCard::connected();
    assert_is_chosen(&panel, &[&FakeCard::new([]), &sockets, &panel]);
}

#[test]
#[ignore = "needs a C compiler"]
fn a_composite_socket_with_no_encoder_starts() {
    with_driver("mali-gbm", || {
        let modes = [480, 576, 240, 288].map(|height| mode(720, height, 60, false)).into();
        let card =
            FakeCard::new([Connector { modes, current_crtc: None, ..connector(State::Unknown) }]);
        let mut display = open(&machine(&[&card]), &whole_screen());
        present(&mut *display, 1);
        assert_eq!(card.state().crtc_state.unwrap().mode.size(), (720, 480));
        drop(display);
        assert_eq!(card.state().crtc_state, None);
    });
}

#[test]
#[ignore = "needs a C compiler"]
fn every_frame_is_shown_with_one_framebuffer_for_each_buffer() {
    with_driver("mali-gbm", || {
        for buffers in 2..=6 {
            set_variable("BUFFERS", buffers);
            let card = FakeCard::connected();
            present(&mut *open(&machine(&[&card]), &whole_screen()), 100);
            let state = card.state();
            assert_eq!((state.flips, state.added.len(), state.removed), (99, buffers, buffers));
        }
    });
}

fn format_shown(card: Arc<FakeCard>, color: ColorBits) -> DrmFourcc {
    let request = Request { color_bits: Some(color), ..whole_screen() };
    assert_steady_frames_allocate_nothing(&mut *open(&machine(&[&card]), &request));
    assert_eq!(card.state().flips, 27);
    card.state().added[0]
}

#[test]
#[ignore = "needs a C compiler"]
fn the_config_matches_the_gbm_format_though_others_come_first() {
    with_driver("mali-gbm", || {
        assert_eq!(format_shown(FakeCard::connected(), ColorBits::ThirtyTwo), DrmFourcc::Xrgb8888);
        assert_eq!(format_shown(FakeCard::connected(), ColorBits::Sixteen), DrmFourcc::Rgb565);
        set_variable("ONLY_ALPHA", 1);
        assert_eq!(format_shown(FakeCard::connected(), ColorBits::ThirtyTwo), DrmFourcc::Argb8888);
    });
}

#[test]
#[ignore = "needs a C compiler"]
fn either_way_of_getting_the_egl_display_is_enough() {
    with_driver("mali-gbm", || {
        for driver in ["mali-gbm", "legacy-gbm"] {
            set_variable("DRIVER", driver);
            assert_eq!(
                format_shown(FakeCard::connected(), ColorBits::ThirtyTwo),
                DrmFourcc::Xrgb8888
            );
        }
    });
}

#[test]
#[ignore = "needs a C compiler"]
fn sixteen_bit_colour_is_copied_to_a_display_that_lacks_it() {
    with_driver("mali-gbm", || {
        let card = FakeCard::connected();
        card.state().lacks_rgb565 = true;
        assert_eq!(format_shown(card.clone(), ColorBits::Sixteen), DrmFourcc::Xrgb8888);
        assert_eq!(card.state().added.len(), 2);
    });
}

#[test]
#[ignore = "needs a C compiler"]
fn a_switch_drops_master_and_pauses_flips_and_a_return_sets_the_mode() {
    with_driver("mali-gbm", || {
        let card = FakeCard::connected();
        let machine = machine(&[&card]);
        let counts = || {
            let state = card.state();
            (state.mode_sets, state.flips)
        };
        let display = &mut *open(&machine, &whole_screen());
        present(display, 3);
        display.switch_console(2);
        assert_eq!(machine.console_asked_for(), 2);
        assert_eq!(machine.switch_away(), Some(SwitchReply::Allow), "with no help from the game");
        assert_eq!(std::mem::replace(&mut card.state().master, Master::Desktop), Master::Nobody);
        present(display, 3);
        assert_eq!((events(display), counts()), (vec![Event::FocusLost], (1, 2)));

        machine.switch_back();
        present(display, 1);
        assert_eq!(counts(), (1, 2), "the desktop is slow to let go");
        card.state().master = Master::Nobody;
        present(display, 2);
        assert_eq!((events(display), counts()), (vec![Event::FocusGained], (2, 3)));

        card.state().master = Master::GameForGood;
        assert_eq!(machine.switch_away(), Some(SwitchReply::Refuse));
        present(display, 1);
        assert_eq!((events(display), counts()), (vec![], (2, 4)));
    });
}

#[test]
#[ignore = "needs a C compiler"]
fn a_lost_context_and_a_refused_flip_are_survived_and_the_crtc_put_back() {
    with_driver("mali-gbm", || {
        set_variable("LOSE_CONTEXT_AT", 3);
        let card = FakeCard::connected();
        let before =
            CrtcState { framebuffer: handle(99), origin: (0, 7), mode: mode(80, 60, 75, false) };
        card.state().crtc_state = Some(before);
        let mut display = open(&machine(&[&card]), &whole_screen());
        assert_eq!(card.state().crtc_state, Some(before), "until the first frame");
        present(&mut *display, 1);
        assert_eq!(display.present().unwrap(), Presented::ContextReplaced);
        card.state().refuses_next_flip = true;
        present(&mut *display, 2);
        assert_eq!(card.state().mode_sets, 2);
        drop(display);
        let state = card.state();
        assert_eq!((state.crtc_state, state.master), (Some(before), Master::Nobody));
    });
}

#[test]
fn the_size_picks_a_mode_or_the_error_lists_them() {
    let output = Output::find(&machine(&[&FakeCard::connected()])).unwrap();
    assert_eq!(output.mode(None).unwrap().size(), (64, 48));
    assert_eq!(output.mode(Some(UVec2::new(80, 60))).unwrap(), mode(80, 60, 60, false));
    let error = output.mode(Some(UVec2::new(80, 48))).unwrap_err();
    assert!(error.remedy().ends_with("one of 80x60, 64x48"), "{error}");
}

#[test]
fn the_panels_orientation_turns_the_picture_as_the_kernel_turns_its_console() {
    let turn =
        |name: &str| Connector { orientation: Some(name.into()), ..connector(State::Connected) };
    assert_eq!(
        ["Normal", "Right Side Up", "Upside Down", "Left Side Up"]
            .map(|name| turn(name).rotation()),
        [Rotation::None, Rotation::Quarter, Rotation::Half, Rotation::ThreeQuarters]
    );
}
