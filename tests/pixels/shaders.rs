//! Users' shaders, on materials and on the whole screen.

use super::support::{built, run_headless, stand_in};
use super::*;
use std::fs;
use std::process::Command;

fn shader(source: &str) -> Shader {
    Shader::from_source("own.glsl", source).unwrap()
}

fn on(backend: Backend, config: Config) -> Stage {
    let (scene, camera) = dark_scene();
    let config = config.with_size(SIDE, SIDE).with_display(DisplayKind::Headless);
    Stage { app: App::open(config.with_backend(backend)).unwrap(), scene, camera }
}

fn on_es2() -> Stage {
    on(Backend::Gles2, Config::new(""))
}

#[test]
#[ignore = "needs Mesa"]
fn a_pixel_has_its_uniforms_textures_and_time_with_light_before_it_and_fog_after() {
    let mut stage = on_es2();
    stage.scene.add_light(Light::sun(Vec3::NEG_Z).with_color(Color::gray(0.5)));
    stage.scene.animate(0.25);
    for (result, expected) in [
        ("p.color.rgb", [0.5, 0.0, 0.0]),
        ("p.base.rgb", RED),
        ("p.light", [0.5; 3]),
        ("p.normal", BLUE),
        ("vec3(p.uv, time)", [0.5, 0.5, 0.25]),
        ("camera / 10.0", [0.0, 0.0, 0.5]),
        ("ink * texture2D(art, vec2(0.75)).rgb", [0.2, 0.4, 0.6]),
    ] {
        let source = format!(
            "uniform vec3 ink; uniform sampler2D art; vec4 pixel(Pixel p) {{ return vec4({result}, 1.0); }}"
        );
        let own = shader(&source).with_uniform("ink", Vec3::new(0.2, 0.4, 0.6)).unwrap();
        let paint = Material::lit(Color::RED)
            .with_shader(&own.with_uniform("art", &quarters(8, 8)).unwrap());
        stage.scene.set_fog(None);
        stage.assert_shows(&wall(), &paint, expected);
        stage.scene.set_fog(Fog::linear(Color::WHITE, 0.0, 10.0));
        stage.assert_shows(&wall(), &paint, expected.map(|it| 0.5 + it / 2.0));
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_moved_vertex_is_in_the_same_place_alone_instanced_and_merged_and_so_is_its_shadow() {
    let mut stage = on_es2();
    stage.scene.add_light(Light::sun(Vec3::new(0.0, -1.0, -1.0)).with_color(Color::WHITE));
    stage.add_wall(&Material::lit(Color::WHITE)).set_position(Vec3::NEG_Z);
    // They stand outside the view, and the shader brings them in.
    let shift = shader("void vertex(inout Vertex v) { v.position.x -= 3.0; }").with_margin(3.0);
    let (tile, paint) =
        (Mesh::quad(Vec2::splat(0.2)), Material::unlit(Color::RED).with_shader(&shift));
    for n in 0..9 {
        let place = Vec3::new(2.2 + 0.2 * n as f32, 0.5, 0.0);
        stage.scene.add_mesh(&tile, &paint).set_position(place).set_casts_shadow(true);
    }
    for (budget, most_draws) in [(1 << 20, 3), (1 << 20, 3), (0, 19)] {
        stage.scene.set_batch_budget(budget);
        let picture = stage.picture();
        for x in [6, 32, 57] {
            assert_pixel(&picture, (x, 48), RED);
            assert_pixel(&picture, (x, 16), BLACK);
            assert_pixel(&picture, (x, 32), [0.5f32.sqrt(); 3]);
        }
        assert!(stage.play(30).draw_calls <= most_draws);
    }
}

#[test]
#[ignore = "needs Mesa"]
fn effects_are_chained_in_order_and_upright_on_a_turned_screen() {
    let swap = shader("vec4 pixel(Pixel p) { return picture(vec2(1.0 - p.uv.x, p.uv.y)); }");
    let dim = shader(
        "vec4 pixel(Pixel p) { return p.uv.x < 0.5 && p.uv.y < 0.5 ? vec4(0.0) : p.color; }",
    );
    for rotation in [Rotation::None, Rotation::Quarter] {
        let mut stage = on(Backend::Gles2, Config::new("").with_rotation(rotation));
        stage.add_wall(&textured(&quarters(64, 64)));
        let picture = stage.picture_of(|frame, scene, camera| {
            frame.draw(scene, camera).unwrap();
            [&swap, &dim].into_iter().for_each(|effect| frame.apply_effect(effect).unwrap());
        });
        let upright =
            if rotation == Rotation::None { picture } else { image::imageops::rotate270(&picture) };
        assert_quarters(&upright, [BLACK, RED, WHITE, BLUE]);
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_shader_that_does_not_compile_is_an_error_with_its_line_and_harms_nothing_else() {
    let mut stage = on_es2();
    for source in [
        "// a note\n\nvec4 pixel(Pixel p) { return colour; }",
        "uniform float a;\nvoid vertex(inout Vertex v) {\n v.position = a;\n}",
    ] {
        let wrong = shader(source);
        let node = stage.add_wall(&Material::lit(Color::RED).with_shader(&wrong)).id();
        let mut errors =
            vec![stage.app.preload(&mut stage.scene), stage.app.preload_effect(&wrong)];
        let mut frame = stage.app.next_frame().unwrap().unwrap();
        errors.extend([frame.draw(&mut stage.scene, stage.camera), frame.apply_effect(&wrong)]);
        for error in errors.into_iter().map(Result::unwrap_err) {
            assert!(error.reason().starts_with("own.glsl:3: "), "{error}");
        }
        stage.scene.remove(node);
        stage.assert_shows(&wall(), &Material::unlit(Color::GREEN), GREEN);
    }
}

#[test]
#[ignore = "needs Mesa"]
fn es_1_1_leaves_shaders_out_and_says_so_once() {
    let (mut stage, blue) = (
        on(Backend::Gles1, Config::new("")),
        shader("vec4 pixel(Pixel p) { return vec4(0, 0, 1, 1); }"),
    );
    stage.add_wall(&Material::unlit(Color::RED).with_shader(&blue));
    let picture = stage.picture_of(|frame, scene, camera| {
        frame.draw(scene, camera).and_then(|()| frame.apply_effect(&blue)).unwrap()
    });
    assert_pixel(&picture, MIDDLE, RED);
    for name in ["examples/effects", "examples/cel"] {
        let options = [
            ("PALMLIGHT_DISPLAY", "headless"),
            ("PALMLIGHT_BACKEND", "gles1"),
            ("PALMLIGHT_FRAMES", "5"),
        ];
        let said = String::from_utf8(built(name).envs(options).output().unwrap().stderr).unwrap();
        assert_eq!(said.matches("has no shaders").count(), 1, "{said}");
    }
}

#[test]
#[ignore = "needs Mesa and a C compiler"]
fn shaders_shadows_and_reflections_survive_a_lost_context() {
    let folder = tempfile::tempdir().unwrap();
    let library = stand_in("egl_losing_context", folder.path());
    for name in ["examples/dissolve", "examples/effects", "examples/chrome"] {
        for &backend in BACKENDS {
            let [kept, lost] = ["99", "2"].map(|swap| {
                let mut example = built(name);
                example.env("PALMLIGHT_EGL_LIBRARY", &library).env("LOSE_CONTEXT_AT", swap);
                run_headless(
                    example.envs([("PALMLIGHT_FRAMES", "3"), ("PALMLIGHT_SIZE", "200x150")]),
                    backend,
                )
            });
            assert!(lost.picture == kept.picture, "{name} on {backend}");
            assert!(lost.stats["uploaded_bytes"].as_u64() > kept.stats["uploaded_bytes"].as_u64());
        }
    }
}

#[test]
#[ignore = "needs Mesa and glslang"]
fn the_examples_programs_pass_the_reference_compiler_as_version_100() {
    for name in ["shadows", "chrome", "water", "dissolve", "cel", "effects"] {
        let folder = tempfile::tempdir().unwrap();
        let mut example = built(&format!("examples/{name}"));
        example
            .env("MESA_SHADER_DUMP_PATH", folder.path())
            .env("MESA_SHADER_CACHE_DISABLE", "true");
        run_headless(
            example.envs([
                ("PALMLIGHT_FRAMES", "12"),
                ("GALLIUM_NOOP", "1"),
                ("GALLIUM_THREAD", "0"),
            ]),
            Backend::Gles2,
        );
        let files =
            Vec::from_iter(fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()));
        assert!(files.len() >= 4, "{name}");
        for file in files {
            let is_vertex = file.file_name().unwrap().to_string_lossy().starts_with("VS");
            let mut glslang = Command::new("glslangValidator");
            let output = glslang
                .args(["--glsl-version", "100", "-S", if is_vertex { "vert" } else { "frag" }])
                .arg(&file)
                .output()
                .unwrap();
            assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stdout));
        }
    }
}
