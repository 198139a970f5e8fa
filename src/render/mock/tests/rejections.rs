//! One misuse to a test, with words from the sentence that refuses it.

use super::super::es1::*;
use super::super::gl::{FRAGMENT_SHADER, VERTEX_SHADER};
use super::{BOTH, Backend, Driver, Mat4, Rig, Vec3, null};
use std::ptr::without_provenance;

const ES1: [Backend; 1] = [Backend::Gles1];
const ES2: [Backend; 1] = [Backend::Gles2];

macro_rules! rejects {
    ($rig:ident; $($name:ident on $apis:ident: $calls:block => $words:literal;)*) => {$(
        #[test]
        #[allow(unused_unsafe)]
        fn $name() {
            for api in $apis {
                let $rig = Rig::new(api, Driver::Typical);
                call!($calls);
                let violations = $rig.mock.violations();
                let first = violations.first().map_or("", String::as_str);
                assert!(first.contains($words), "{api:?}: {violations:#?}");
                assert_ne!(call!($rig.gl.GetError()), NO_ERROR);
                assert_eq!(call!($rig.gl.GetError()), NO_ERROR);
            }
        }
    )*};
}

rejects! { r;
    a_32_bit_index_draw on BOTH: {
        r.buffer(ELEMENT_ARRAY_BUFFER, &[0u32, 1, 2]);
        r.gl.DrawElements(TRIANGLES, 3, super::gl::UNSIGNED_INT, null())
    } => "32-bit indices";
    a_count_past_the_index_buffer on BOTH: { r.gl.DrawElements(TRIANGLES, 6, UNSIGNED_SHORT, null()) }
        => "past the end of buffer 2: 12 bytes of 6";
    an_index_past_the_vertex_buffer on BOTH: { r.buffer(ELEMENT_ARRAY_BUFFER, &[0u16, 1, 3]); r.draw() }
        => "past the end of buffer 1: 48 bytes of 36";
    a_range_past_the_vertex_buffer on BOTH: { r.gl.DrawArrays(TRIANGLES, 1, 3) } => "past the end";
    part_of_a_triangle on BOTH: { r.gl.DrawArrays(TRIANGLES, 0, 2) } => "part of a primitive";
    client_side_indices on BOTH: { r.gl.BindBuffer(ELEMENT_ARRAY_BUFFER, 0); r.draw() } => "client-side";
    a_client_side_array on ES1: {
        r.gl.BindBuffer(ARRAY_BUFFER, 0);
        r.es1.VertexPointer(3, FLOAT, 0, super::CORNERS.as_ptr().cast())
    } => "client-side";
    a_misaligned_array on ES2: { r.es2.VertexAttribPointer(0, 3, FLOAT, 0, 12, without_provenance(2)) }
        => "misaligned";
    an_array_whose_buffer_is_deleted on BOTH: { r.gl.DeleteBuffers(1, &1); r.draw() } => "is deleted";
    a_name_from_a_lost_context on BOTH: { r.mock.lose_context(); r.gl.BindBuffer(ARRAY_BUFFER, 1) }
        => "buffer 1 is not live";
    deleting_twice on BOTH: { r.gl.DeleteBuffers(2, [2, 2].as_ptr()) } => "buffer 2 is not live";
    a_matrix_that_is_not_finite on BOTH: { r.transform(Mat4::NAN) } => "not finite";
    a_position_that_is_not_finite on BOTH: {
        r.gl.BufferData(ARRAY_BUFFER, 36, [Vec3::NAN; 3].as_ptr().cast(), STATIC_DRAW);
        r.draw()
    } => "not finite";
    a_masked_depth_clear on BOTH: { r.gl.DepthMask(0); r.gl.Clear(DEPTH_BUFFER_BIT) } => "glDepthMask";
    an_enum_that_es2_lacks on ES2: { r.gl.Enable(TEXTURE_2D) } => "ES 2.0 has no capability";
    an_enum_that_es1_lacks on ES1: { r.gl.BlendFunc(SRC_COLOR, ONE) } => "ES 1.1 has no source factor";

    a_texture_past_the_limit on BOTH: { r.texture(RGB, 4096, 1, LINEAR) } => "limit of 2048";
    an_npot_texture on ES1: { r.texture(RGB, 3, 4, LINEAR) } => "not a power of two";
    a_repeating_npot_texture on ES2: { r.texture(RGB, 3, 4, LINEAR); r.draw() } => "is incomplete";
    a_missing_mip_level on BOTH: {
        r.texture(RGB, 4, 2, LINEAR_MIPMAP_LINEAR);
        r.level(1, RGB, 2, 1);
        r.draw()
    } => "no level 2";
    a_mip_level_of_another_format on BOTH: {
        r.texture(RGB, 2, 2, LINEAR_MIPMAP_LINEAR);
        r.level(1, RGBA, 1, 1);
        r.draw()
    } => "level 1 does not follow";
    sampling_the_target on BOTH: { r.texture(RGB, 4, 4, LINEAR); r.framebuffer(4); r.draw() }
        => "being drawn to";
    an_incomplete_framebuffer on BOTH: { r.texture(RGB, 4, 4, LINEAR); r.framebuffer(2); r.draw() }
        => "framebuffer is incomplete";
    a_copy_past_the_texture on BOTH: {
        r.texture(RGB, 4, 4, LINEAR);
        r.gl.CopyTexSubImage2D(TEXTURE_2D, 0, 1, 0, 0, 0, 4, 4)
    } => "leave the texture";
    a_copy_past_the_screen on BOTH: {
        r.texture(RGB, 4, 4, LINEAR);
        r.gl.CopyTexSubImage2D(TEXTURE_2D, 0, 0, 0, 0, 477, 4, 4)
    } => "leave the framebuffer";
    a_copy_that_needs_alpha on BOTH: {
        r.texture(RGBA, 4, 4, LINEAR);
        r.gl.CopyTexSubImage2D(TEXTURE_2D, 0, 0, 0, 0, 0, 4, 4)
    } => "needs alpha";

    a_stack_overflow on ES1: { (0..16).for_each(|_| super::state::matrix_call("glPushMatrix")) }
        => "overflows its depth of 16";
    a_stack_underflow on ES1: { super::state::matrix_call("glPopMatrix") } => "underflows";
    a_third_texture_unit on ES1: { r.gl.ActiveTexture(TEXTURE2) } => "limit of 2";
    a_ninth_light on ES1: { r.es1.Lightf(LIGHT7 + 1, SPOT_CUTOFF, 45.0) } => "limit of 8";
    a_spot_past_a_right_angle on ES1: { r.es1.Lightf(LIGHT0, SPOT_CUTOFF, 91.0) } => "out of range";
    shininess_past_128 on ES1: { r.es1.Materialf(FRONT_AND_BACK, SHININESS, 129.0) } => "out of range";
    a_material_for_one_face on ES1: { r.es1.Materialf(FRONT, SHININESS, 1.0) } => "material face";
    a_point_of_no_size on ES1: { r.es1.PointSize(0.0) } => "out of range";
    an_unknown_texture_environment on ES1: { r.es1.TexEnvf(TEXTURE_ENV, RGB_SCALE, 3.0) } => "cannot be 3";
    the_colour_left_by_a_colour_array on ES1: { r.draw_with_colors(); r.draw() } => "Color is undefined";
    the_material_left_by_a_colour_array on ES1: {
        r.gl.Enable(LIGHTING);
        r.gl.Enable(COLOR_MATERIAL);
        r.draw_with_colors();
        r.gl.Disable(COLOR_MATERIAL);
        r.draw()
    } => "material is undefined";

    glsl_3 on ES2: { r.shader(VERTEX_SHADER, "#version 300 es") } => "not plain GLSL ES 1.00";
    no_default_precision on ES2: { r.shader(FRAGMENT_SHADER, "void main() { gl_FragColor = vec4(1.0); }") }
        => "no default float precision";
    fragment_highp on ES2: { r.program_with("", "uniform highp vec4 u_fog;") } => "highp";
    a_ninth_attribute on ES2: {
        r.program_with(&String::from_iter((0..8).map(|i| format!("attribute vec2 a_{i};\n"))), "")
    } => "9 attributes";
    a_ninth_varying on ES2: { r.program_with("varying vec2 v_more[8];", "") } => "9 varyings";
    too_many_vertex_uniforms on ES2: { r.program_with("uniform vec4 u_more[125];", "") } => "129 uniform";
    too_many_fragment_uniforms on ES2: { r.program_with("", "uniform vec4 u_more[17];") } => "17 uniform";
    a_vertex_sampler on ES2: { r.program_with("uniform sampler2D u_heights;", "") } => "1 samplers";
    an_undeclared_name on ES2: { r.program_with("vec4 fog() { return u_fog; }", "") } => "not declared";
    varyings_that_differ on ES2: { r.program_with("varying vec2 v_uv;", "varying vec3 v_uv;") } => "no match";
    uniform_precisions_that_differ on ES2: { r.program_with("uniform vec4 u_fog;", "uniform vec4 u_fog;") }
        => "differs between the stages";
    a_uniform_never_set on ES2: { r.program_with("", "uniform vec4 u_fog;"); r.draw() } => "u_fog was never set";
    an_attribute_not_enabled on ES2: { r.program_with("attribute vec3 a_normal;", ""); r.draw() }
        => "a_normal is not enabled";
    a_uniform_of_the_wrong_type on ES2: { r.es2.Uniform1i(r.location(1, c"u_mvp"), 0) } => "not a sampler";
    a_uniform_of_the_wrong_count on ES2: { r.uniform(1, c"u_mvp[1]", &[0.0; 16]) } => "room for 3";
    another_programs_location on ES2: { r.program_with("", ""); r.uniform(1, c"u_mvp", &[0.0; 4]) }
        => "has no location";
    a_value_past_mediump on ES2: { r.uniform(r.program_with("", "uniform vec4 u_fog;"), c"u_fog", &[2e4; 4]) }
        => "past Medium";
    points_without_a_size on ES2: { r.gl.DrawArrays(POINTS, 0, 3) } => "gl_PointSize";
}
