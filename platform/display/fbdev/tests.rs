//! fbdev on a fake framebuffer and stand-in drivers.

use super::*;
use crate::ErrorKind;
use crate::platform::display::{device::vt::SwitchReply, fakes::*, testing::*};

fn machine(framebuffer: &Arc<FakeFramebuffer>) -> FakeMachine {
    FakeMachine { framebuffer: Some(framebuffer.clone()), ..FakeMachine::with_console() }
}

fn open(machine: &FakeMachine, size: Option<UVec2>) -> Result<Box<dyn Display>> {
    machine.open(Some(DisplayKind::Fbdev), &Request { size, ..whole_screen() })
}

#[test]
#[ignore = "needs a C compiler"]
fn a_small_picture_is_centred_in_any_format_and_nothing_else_is_written() {
    with_driver("mali", || {
        let formats: [(_, _, [u32; 3]); 4] = [
            (16, [(11, 5), (5, 6), (0, 5), (0, 0)], [0xF800, 0x1F, 0]),
            (16, [(10, 5), (5, 5), (0, 5), (15, 1)], [0xFC00, 0x801F, 0x8000]),
            (24, [(0, 8), (8, 8), (16, 8), (0, 0)], [0xFF, 0xFF_0000, 0]),
            (32, [(24, 8), (16, 8), (8, 8), (0, 8)], [0xFF00_00FF, 0xFFFF, 0xFF]),
        ];
        for (bits, fields, [red, blue, black]) in formats {
            let framebuffer = FakeFramebuffer::new(bits, fields);
            let mut display = open(&machine(&framebuffer), Some(UVec2::new(4, 2))).unwrap();
            assert_steady_frames_allocate_nothing(&mut *display);
            let (mut expected, bytes) = ([UNTOUCHED; FAKE_STRIDE * 9], bits as usize / 8);
            for (x, y) in (0..8).flat_map(|x| (0..6).map(move |y| (x, y))) {
                let pixel = match (x, y) {
                    (5, 2) => red,
                    (2..6, 2..4) => blue,
                    _ => black,
                };
                expected[(y + 2) * FAKE_STRIDE + (x + 1) * bytes..][..bytes]
                    .copy_from_slice(&pixel.to_le_bytes()[..bytes]);
            }
            assert_eq!(framebuffer.memory(), expected, "{fields:?}");
        }
    });
}

/// The stand-in aborts on a window that is not its own kind.
#[test]
#[ignore = "needs a C compiler"]
fn each_vendor_gets_its_own_window_and_other_drivers_are_copied_from() {
    with_driver("powervr", || {
        let drivers = [
            ("powervr", "omapfb", true, 28),
            ("powervr", "disp", true, 0),
            ("mali", "", true, 0),
            ("mali-gbm", "", false, 29),
            ("legacy-gbm", "", false, 29),
        ];
        for (driver, id, has_window, vsyncs) in drivers {
            set_variable("DRIVER", driver);
            let framebuffer = FakeFramebuffer::rgb565();
            framebuffer.id.lock().unwrap()[..id.len()].copy_from_slice(id.as_bytes());
            let mut display = open(&machine(&framebuffer), None).unwrap();
            assert_steady_frames_allocate_nothing(&mut *display);
            assert_eq!(framebuffer.is_untouched(), has_window, "{driver}");
            assert_eq!(*framebuffer.vsyncs.lock().unwrap(), vsyncs, "{driver}");
            framebuffer.mode.lock().unwrap().offset = [0, 3];
            drop(display);
            assert_eq!(framebuffer.mode.lock().unwrap().offset, [1, 2], "panning is undone");
        }
    });
}

#[test]
#[ignore = "needs a C compiler"]
fn nothing_is_drawn_on_another_console_and_all_is_redrawn_on_return() {
    with_driver("mali", || {
        let framebuffer = FakeFramebuffer::rgb565();
        let machine = FakeMachine { fbcon_rotation: Some(3), ..machine(&framebuffer) };
        let display = &mut *open(&machine, Some(UVec2::new(4, 2))).unwrap();
        assert_eq!(display.panel_rotation(), Rotation::ThreeQuarters);
        present(display, 1);
        let picture = framebuffer.memory();
        assert_eq!(machine.switch_away(), Some(SwitchReply::Allow));
        framebuffer.wipe();
        present(display, 2);
        assert!(framebuffer.is_untouched());
        machine.switch_back();
        present(display, 1);
        assert_eq!(framebuffer.memory(), picture);
        assert_eq!(events(display), [Event::FocusLost, Event::FocusGained]);
    });
}

#[test]
fn a_picture_or_a_mode_that_does_not_fit_is_refused() {
    let framebuffer = FakeFramebuffer::rgb565();
    let error = |size| open(&machine(&framebuffer), size).err().unwrap();
    assert_eq!(error(Some(UVec2::new(9, 6))).kind(), ErrorKind::TooLarge);
    framebuffer.mode.lock().unwrap().offset = [0, 4];
    assert!(error(None).reason().contains("no memory"));
    framebuffer.mode.lock().unwrap().bits_per_pixel = 8;
    assert!(error(None).reason().contains("8-bit"));
}

#[test]
#[ignore = "needs a C compiler"]
fn a_driver_that_refuses_configs_and_gives_no_reason_gets_others() {
    with_driver("mali", || {
        set_variable("ONLY_FORMAT", "AR24");
        let framebuffer = FakeFramebuffer::rgb565();
        present(&mut *open(&machine(&framebuffer), None).unwrap(), 2);
        assert!(framebuffer.is_untouched(), "it has its own window");
    });
}
