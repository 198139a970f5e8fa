//! What the mock accepts, and what it then reports.

use super::super::es1::*;
use super::super::{Clear, LiveObjects, Target, count_allocations};
use super::{BOTH, Backend, CORNERS, CStr, Driver, Rig, function, gl, null};
use glam::{Mat4, UVec2, Vec3, Vec4};
use std::hint::black_box;

/// The back ends have no binding for `glPushMatrix` and `glPopMatrix`.
pub(super) fn matrix_call(name: &str) {
    let address = function(name);
    assert!(!address.is_null());
    // SAFETY: both functions take and return nothing.
    unsafe { std::mem::transmute::<*const _, unsafe extern "system" fn()>(address)() }
}

#[test]
fn a_correct_draw_passes_and_is_snapshotted() {
    for api in BOTH {
        let r = Rig::new(api, Driver::Typical);
        let matrix = Mat4::from_translation(Vec3::new(1.0, 2.0, 3.0));
        r.transform(matrix);
        r.mock.take_calls();
        call! {
            r.gl.Viewport(1, 2, 30, 40);
            r.gl.Enable(CULL_FACE);
            r.gl.Enable(BLEND);
            r.gl.BlendFunc(SRC_ALPHA, ONE);
        }
        r.draw();
        let calls = ["glViewport", "glEnable", "glEnable", "glBlendFunc", "glDrawElements"];
        assert_eq!(r.mock.take_calls(), calls);
        let [draw] = &r.mock.take_draws()[..] else { panic!("{:?}", r.mock.violations()) };
        assert_eq!(draw.positions, [CORNERS[2], CORNERS[0], CORNERS[1]]);
        assert_eq!(draw.array("a_position").unwrap()[0], Vec4::new(0.0, 0.0, 1.0, 1.0));
        assert_eq!((draw.clip_from_object, draw.viewport), (matrix, [1, 2, 30, 40]));
        assert_eq!((draw.culled_face, draw.blend), (Some(BACK), Some((SRC_ALPHA, ONE))));
        assert_eq!((draw.target, draw.depth_test, draw.scissor), (Target::Screen, None, None));
        assert_eq!(r.mock.take_redundant_calls(), [""; 0]);
    }
}

#[test]
#[should_panic = "GL was misused"]
fn an_unread_violation_fails_the_test() {
    call!(Rig::new(Backend::Gles2, Driver::Typical).gl.Enable(LIGHTING));
}

#[test]
fn the_stacks_hold_exactly_16_2_and_2() {
    let r = Rig::new(Backend::Gles1, Driver::Typical);
    for (mode, depth) in [(MODELVIEW, 16), (PROJECTION, 2), (TEXTURE, 2)] {
        call!(r.es1.MatrixMode(mode));
        (1..depth).for_each(|_| matrix_call("glPushMatrix"));
        assert_eq!(call!(r.gl.GetError()), NO_ERROR);
        matrix_call("glPushMatrix");
        assert_eq!(call!(r.gl.GetError()), STACK_OVERFLOW);
        r.transform(Mat4::ZERO);
        matrix_call("glPopMatrix");
    }
    r.draw();
    assert_eq!(r.mock.take_draws()[0].clip_from_object, Mat4::IDENTITY);
    assert_eq!(r.mock.violations().len(), 3);
}

#[test]
fn each_driver_offers_only_what_it_has() {
    let names = ["glMatrixMode", "glCreateShader", "glBindFramebufferOES", "glBindFramebuffer"];
    for (api, driver, present, extensions, largest) in [
        (
            Backend::Gles1,
            Driver::Typical,
            [true, false, true, false],
            c"GL_OES_framebuffer_object GL_OES_compressed_ETC1_RGB8_texture",
            2048,
        ),
        (Backend::Gles1, Driver::Bare, [true, false, false, false], c"", 64),
        (Backend::Gles2, Driver::Bare, [false, true, false, true], c"", 64),
    ] {
        let (r, mut size) = (Rig::new(api, driver), 0);
        assert_eq!(names.map(|name| !function(name).is_null()), present);
        assert!(function("glClearOES").is_null() && function("glInvented").is_null());
        assert_eq!(call!(CStr::from_ptr(r.gl.GetString(EXTENSIONS).cast())), extensions);
        call!(r.gl.GetIntegerv(MAX_TEXTURE_SIZE, &mut size));
        assert_eq!(size, largest);
    }
}

#[test]
fn only_a_repeated_value_is_redundant() {
    for api in BOTH {
        let r = Rig::new(api, Driver::Typical);
        call!(r.gl.Disable(BLEND));
        r.transform(Mat4::ZERO);
        assert_eq!(r.mock.take_redundant_calls(), [""; 0]);
        call!(r.gl.Disable(BLEND));
        r.transform(Mat4::ZERO);
        assert_eq!(r.mock.take_redundant_calls().len(), 2);
        r.mock.lose_context();
        call!(r.gl.Disable(BLEND));
        assert_eq!(r.mock.take_redundant_calls(), [""; 0]);
        assert_eq!(r.mock.live_objects(), LiveObjects::default());
    }
}

#[test]
fn pointers_and_lights_are_compared_by_their_effect() {
    let r = Rig::new(Backend::Gles1, Driver::Typical);
    let place =
        |position: Vec4| call!(r.es1.Lightfv(LIGHT0, POSITION, position.to_array().as_ptr()));
    place(Vec4::W);
    r.transform(Mat4::from_translation(Vec3::X));
    place(Vec4::W);
    r.buffer(ARRAY_BUFFER, &CORNERS);
    call!(r.es1.VertexPointer(3, FLOAT, 0, null()));
    r.transform(Mat4::IDENTITY);
    call!(r.gl.Enable(LIGHTING));
    call!(r.gl.Enable(LIGHT0));
    r.draw();
    let state = r.mock.take_draws().remove(0).fixed_function.unwrap();
    assert_eq!(state.lights[0].position, Vec4::X + Vec4::W);
    assert_eq!(r.mock.take_redundant_calls(), [""; 0]);
    place(Vec4::X + Vec4::W);
    call!(r.es1.VertexPointer(3, FLOAT, 12, null()));
    assert_eq!(r.mock.take_redundant_calls().len(), 2);
}

#[test]
fn a_colour_lost_to_an_array_can_be_set_again_and_overwrites_the_material() {
    let r = Rig::new(Backend::Gles1, Driver::Typical);
    call!(r.es1.Color4f(1.0, 0.0, 0.0, 1.0));
    r.draw_with_colors();
    call!(r.es1.Color4f(1.0, 0.0, 0.0, 1.0));
    call!(r.gl.Enable(COLOR_MATERIAL));
    call!(r.gl.Disable(COLOR_MATERIAL));
    r.draw();
    let state = r.mock.take_draws().remove(1).fixed_function.unwrap();
    assert_eq!([state.color, state.ambient, state.diffuse], [Some(Vec4::X + Vec4::W); 3]);
    assert_eq!(r.mock.take_redundant_calls(), [""; 0]);
}

#[test]
fn names_are_recycled_lowest_first() {
    let (r, mut names) = (Rig::new(Backend::Gles2, Driver::Typical), [0; 2]);
    call!(r.gl.DeleteBuffers(1, &1));
    call!(r.gl.GenBuffers(2, names.as_mut_ptr()));
    assert_eq!(names, [1, 3]);
    let expected = LiveObjects { buffers: 3, programs: 1, bytes: 6, ..LiveObjects::default() };
    assert_eq!(r.mock.live_objects(), expected);
}

#[test]
fn uploads_honour_the_unpack_alignment() {
    for (alignment, bytes) in [(1, [0, 1, 2, 3, 4, 5]), (4, [0, 1, 2, 4, 5, 6])] {
        let r = Rig::new(Backend::Gles2, Driver::Typical);
        call!(r.gl.PixelStorei(UNPACK_ALIGNMENT, alignment));
        r.texture(RGB, 1, 2, LINEAR_MIPMAP_NEAREST);
        r.level(1, RGB, 1, 1);
        r.draw();
        let texture = r.mock.take_draws().remove(0).textures.remove(0);
        assert_eq!((texture.size, texture.levels.len()), (UVec2::new(1, 2), 2));
        assert_eq!(*texture.levels[0].bytes, bytes);
    }
}

#[test]
fn clears_land_on_the_bound_framebuffer_and_can_be_read() {
    for api in BOTH {
        let (r, mut pixels) = (Rig::new(api, Driver::Typical), [0u8; 8]);
        r.texture(RGB, 4, 4, LINEAR);
        assert_eq!(r.framebuffer(4), gl::FRAMEBUFFER_COMPLETE);
        r.mock.set_screen_size(UVec2::new(1000, 1));
        call! {
            r.gl.ClearColor(1.0, 0.2, 0.0, 1.0);
            r.gl.Clear(COLOR_BUFFER_BIT);
            r.fb.DeleteFramebuffers(1, &1);
            r.gl.ReadPixels(998, 0, 2, 1, RGBA, UNSIGNED_BYTE, pixels.as_mut_ptr().cast());
        }
        let color = Some([1.0, 0.2, 0.0, 1.0]);
        let clear = Clear { target: Target::Texture(1), color, depth: false, scissor: None };
        assert_eq!(r.mock.take_clears(), [clear]);
        assert_eq!(pixels, [255, 51, 0, 255, 255, 51, 0, 255]);
    }
}

#[test]
fn a_failed_compile_has_a_status_and_a_log() {
    let (r, mut status, mut log) = (Rig::new(Backend::Gles2, Driver::Typical), 1, [1u8; 5]);
    let shader = r.shader(gl::VERTEX_SHADER, "");
    call!(r.es2.GetShaderiv(shader, gl::COMPILE_STATUS, &mut status));
    call!(r.es2.GetShaderInfoLog(shader, 5, std::ptr::null_mut(), log.as_mut_ptr().cast()));
    assert_eq!((status, &log), (0, b"the \0"));
    assert_eq!(r.mock.violations(), ["glCompileShader: the shader has no main"]);
}

#[test]
fn allocations_are_counted_outside_the_mock_only() {
    let r = Rig::new(Backend::Gles2, Driver::Typical);
    assert_eq!(count_allocations(|| r.draw()), 0);
    let count = count_allocations(|| {
        let mut bytes = black_box(vec![0u8; 1]);
        r.draw();
        bytes.reserve(100);
        black_box(bytes);
    });
    assert_eq!(count, 2);
}
