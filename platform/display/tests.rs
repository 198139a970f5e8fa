//! Choosing a display, loading EGL, and the headless display.

use super::fakes::*;
use super::testing::*;
use super::*;
use std::thread;

const BOTH: &[Backend] = &[Backend::Gles2, Backend::Gles1];

fn headless(request: &Request) -> Result<Box<dyn Display>> {
    open(Some(DisplayKind::Headless), request, &mut |_| panic!("it takes no screen"))
}

fn assert_draws(display: &mut dyn Display) {
    display.make_current().unwrap();
    paint(display);
    let pixel = |at: UVec2| {
        let (mut rgba, (x, y)) = ([0_u8; 4], at.as_ivec2().into());
        let out = rgba.as_mut_ptr().cast();
        // SAFETY: there is room for one pixel.
        unsafe { gl_of(display).ReadPixels(x, y, 1, 1, gl::RGBA, gl::UNSIGNED_BYTE, out) };
        [rgba[0], rgba[1], rgba[2]]
    };
    assert_eq!([pixel(UVec2::ZERO), pixel(display.size() - 1)], [BLUE, RED]);
}

#[test]
fn a_missing_egl_names_the_file_and_the_package() {
    with_variables(&[("PALMLIGHT_EGL_LIBRARY", "/absent/libEGL.so")], || {
        let error = headless(&request(BOTH)).err().unwrap();
        assert!(error.reason().contains("/absent/libEGL.so"), "{error}");
        assert!(error.remedy().contains("libegl1"), "{error}");
    });
}

#[test]
fn a_library_that_is_not_egl_is_refused() {
    with_variables(&[("PALMLIGHT_EGL_LIBRARY", "libc.so.6")], || {
        assert!(headless(&request(BOTH)).err().unwrap().reason().contains("lacks EGL 1.4"));
    });
}

#[test]
fn with_no_screen_each_reason_is_listed_and_headless_only_suggested() {
    with_variables(&[], || {
        let error = FakeMachine::default().open(None, &request(BOTH)).err().unwrap();
        let reason = if cfg!(feature = "x11") { "x11: no X server" } else { "feature `x11`" };
        assert!(error.reason().contains(reason), "{error}");
        assert!(error.reason().contains("kms: no card"), "{error}");
        assert!(error.reason().contains("fbdev: there is no /dev/fb0"), "{error}");
        assert!(error.remedy().contains("--display headless"), "{error}");
    });
}

#[test]
#[ignore = "needs Mesa"]
fn headless_draws_in_every_format_whatever_display_says() {
    with_variables(&[("DISPLAY", "nonsense")], || {
        for request in every_format() {
            let mut display = headless(&request).unwrap();
            assert_has_format(&*display, &request);
            assert_draws(&mut *display);
            assert_eq!(display.present().unwrap(), Presented::Shown);
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_back_end_without_its_library_gives_way_to_the_next() {
    with_variables(&[("PALMLIGHT_GLES2_LIBRARY", "/absent/gles2.so")], || {
        assert_eq!(headless(&request(BOTH)).unwrap().backend(), Backend::Gles1);
        let error = headless(&request(&[Backend::Gles2])).err().unwrap();
        assert!(error.remedy().contains("libgles2"), "{error}");
    });
}

#[test]
#[ignore = "needs Mesa"]
fn the_size_has_a_default_and_limits() {
    let sized = |size| headless(&Request { size, ..request(BOTH) }).map(|display| display.size());
    assert_eq!(sized(None).unwrap(), UVec2::new(800, 480));
    assert_eq!(sized(Some(UVec2::new(8, u32::MAX))).unwrap_err().kind(), ErrorKind::TooLarge);
    assert_eq!(sized(Some(UVec2::new(0, 8))).unwrap_err().kind(), ErrorKind::InvalidArgument);
}

#[test]
#[ignore = "needs Mesa"]
fn closing_one_display_leaves_the_others_working() {
    let open_four_and_close_in_turn = || {
        let mut displays: Vec<_> = every_format().map(|r| headless(&r).unwrap()).collect();
        while displays.pop().is_some() {
            displays.iter_mut().for_each(|display| assert_draws(&mut **display));
        }
    };
    thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(open_four_and_close_in_turn)));
}

#[test]
#[ignore = "needs Mesa"]
fn reopening_leaks_no_descriptor() {
    with_variables(&[], || assert_reopening_leaks_no_descriptor(DisplayKind::Headless));
}

#[test]
#[ignore = "needs Mesa"]
fn a_context_lost_in_a_swap_is_replaced() {
    in_child(
        |child| lose_context(child, "LOSE_CONTEXT_AT", "2"),
        || {
            let mut display = headless(&request(BOTH)).unwrap();
            assert_second_frame_is_lost(&mut *display);
            assert_draws(&mut *display);
        },
    );
}

#[test]
#[ignore = "needs Mesa"]
fn a_context_lost_in_a_switch_is_reported_once_and_before_anything_is_drawn() {
    in_child(
        |child| lose_context(child, "LOSE_CONTEXT_AT_MAKE_CURRENT", "3"),
        || {
            let [mut first, _second] = [(); 2].map(|()| headless(&request(BOTH)).unwrap());
            assert_eq!(first.make_current().unwrap(), Presented::ContextReplaced);
            assert_draws(&mut *first);
            assert_eq!(first.present().unwrap(), Presented::Shown);
        },
    );
}

fn machine_with_both() -> FakeMachine {
    let (cards, framebuffer) = (vec![FakeCard::connected()], Some(FakeFramebuffer::rgb565()));
    FakeMachine { cards, framebuffer, ..FakeMachine::with_console() }
}

#[test]
#[ignore = "needs a C compiler"]
fn auto_takes_kms_and_without_gbm_fbdev_as_the_survey_says() {
    with_driver("mali-gbm", || {
        let machine = machine_with_both();
        let survey_and_open = |expected| {
            let survey = survey::of(&machine);
            assert!(machine.framebuffer.as_ref().unwrap().is_untouched());
            assert_eq!(survey.chosen, Some(expected));
            assert_eq!(machine.open(None, &whole_screen()).unwrap().kind(), expected);
            survey
        };
        let survey = survey_and_open(DisplayKind::Kms);
        assert_eq!((survey.problems, survey.egl.unwrap().vendor), (vec![], "ARM".into()));
        assert!(survey.displays[1].details[1].contains("80x60, 64x48"));
        set_variable("PALMLIGHT_GBM_LIBRARY", "/absent/libgbm.so");
        assert!(survey_and_open(DisplayKind::Fbdev).problems[0].remedy.contains("libgbm1"));
    });
}

#[test]
#[ignore = "needs a C compiler"]
fn a_desktop_or_a_missing_group_is_named_and_the_screen_left_alone() {
    with_driver("mali-gbm", || {
        let assert_refused = |machine: &FakeMachine, words| {
            for kind in [None, Some(DisplayKind::Kms), Some(DisplayKind::Fbdev)] {
                let error = open_on(machine, kind, &whole_screen(), &mut |_| panic!("taken"));
                assert!(error.err().unwrap().to_string().contains(words), "{kind:?}");
            }
            let survey = survey::of(machine);
            assert!(survey.chosen.is_none() && format!("{:?}", survey.problems).contains(words));
        };
        let mut machine = machine_with_both();
        machine.cards[0].state().master = Master::Desktop;
        assert_refused(&machine, "holds the display on /fake/card0");
        machine.denies_access = true;
        assert_refused(&machine, "`video`");
    });
}

#[test]
fn the_callers_error_ends_the_search_with_nothing_changed() {
    with_variables(&[], || {
        let machine = machine_with_both();
        let before = machine.console_state();
        let mut refuse = |kind: DisplayKind| Err(Error::argument(kind.to_string(), "no input"));
        let error = open_on(&machine, None, &whole_screen(), &mut refuse).err().unwrap();
        assert_eq!((error.reason(), error.remedy()), ("kms", "no input"));
        assert_eq!((machine.console_state(), machine.cards[0].state().mode_sets), (before, 0));
    });
}

#[test]
fn the_survey_reports_when_nothing_can_be_opened() {
    with_variables(&[("PALMLIGHT_EGL_LIBRARY", "/absent/libEGL.so")], || {
        let survey = survey::of(&FakeMachine::default());
        let kinds: Vec<_> = survey.displays.iter().map(|it| (&*it.kind, it.usable)).collect();
        assert_eq!(kinds[..3], [("x11", false), ("kms", false), ("fbdev", false)]);
        assert!(kinds.iter().all(|(_, usable)| !usable));
        assert!(survey.egl.is_none() && survey.problems[0].remedy.contains("libegl1"));
        assert_eq!(survey.problems.len(), 4, "EGL's, and those of the three that `auto` tries");
    });
}
