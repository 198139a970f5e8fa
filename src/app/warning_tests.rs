//! What a run says unasked.

use crate::app::options::Options;
use crate::app::tests::{on_each_app, on_each_backend, textured_cube};
use crate::render::mock::count_allocations;
use crate::*;

fn on_pandora(test: impl Fn(App)) {
    let options = Options { profile: Some(Profile::Pandora), ..Options::default() };
    on_each_backend(&options, |app, _| test(app));
}

/// What has been said once so many frames have been drawn and finished.
fn said(app: &mut App, (scene, camera): &mut (Scene, NodeId), frames: usize) -> Vec<String> {
    (0..frames).for_each(|_| app.next_frame().unwrap().unwrap().draw(scene, *camera).unwrap());
    app.next_frame().unwrap();
    app.warnings.said.clone()
}

#[test]
fn a_run_within_its_budget_says_nothing_and_allocates_nothing() {
    on_pandora(|mut app| {
        let (mut scene, camera) = textured_cube();
        let mut turn = |_| app.next_frame().unwrap().unwrap().draw(&mut scene, camera).unwrap();
        turn(0);
        assert_eq!(count_allocations(|| (0..10).for_each(&mut turn)), 0);
        assert!(app.warnings.said.is_empty() && app.warnings.broken.is_empty());
    });
}

#[test]
fn too_many_triangles_are_reported_once_with_the_costliest_node_first() {
    on_pandora(|mut app| {
        let (mut stage, paint) = (textured_cube(), Material::unlit(Color::RED));
        let mesh = Mesh::plane(Vec2::ONE, 180);
        stage.0.add_mesh(&mesh, &paint).set_name("rug\u{1b}");
        let [warning] = &said(&mut app, &mut stage, 3)[..] else { panic!("not once") };
        let lines: Vec<_> = warning.lines().map(str::trim).collect();
        assert_eq!(
            lines[..3],
            [
                "frame 0 is over the pandora profile's budget for triangles: 64812 triangles, of 60000 triangles",
                "64800 triangles  \"rug\\u{1b}\"",
                "12 triangles  unnamed meshes of 12 triangles",
            ]
        );
        assert!(lines[3].starts_with("remedy: "));
    });
}

#[test]
fn too_many_draws_are_summed_for_nodes_that_are_alike() {
    on_pandora(|mut app| {
        let mut stage = textured_cube();
        let glass = Material::unlit(Color::RED).with_alpha_mode(AlphaMode::Blend);
        let windows = stage.0.add_node().set_name("windows").id();
        for _ in 0..100 {
            let mut pane = stage.0.add_mesh(&Mesh::quad(Vec2::ONE), &glass);
            pane.set_parent(windows, Keep::Local).unwrap();
        }
        let said = said(&mut app, &mut stage, 2).concat();
        assert!(said.contains("draw_calls: 101 draws, of 100"), "{said}");
        assert!(said.contains("100 draws  unnamed meshes of 2 triangles under \"windows\""));
    });
}

#[test]
fn nodes_of_one_mesh_are_reported_together_whatever_their_names() {
    on_pandora(|mut app| {
        let mut stage = textured_cube();
        let (mesh, paint) = (Mesh::plane(Vec2::ONE, 20), Material::unlit(Color::RED));
        (0..80).for_each(|n| _ = stage.0.add_mesh(&mesh, &paint).set_name(&format!("tree{n}")));
        let said = said(&mut app, &mut stage, 1).concat();
        assert!(said.contains("64000 triangles  \"tree0\", and 79 more of its mesh"), "{said}");
    });
}

#[test]
fn too_much_memory_is_reported_with_the_largest_textures_and_their_users() {
    on_pandora(|mut app| {
        let mut stage = textured_cube();
        for name in ["sign", "poster"] {
            let texture = Texture::from_rgba(2048, 2048, vec![9; 16 << 20]).unwrap();
            let paint =
                Material::unlit(Color::RED).with_texture(&texture.with_mipmaps(Mipmaps::Off));
            stage.0.add_mesh(&Mesh::cube(1.0), &paint).set_name(name);
        }
        let said = said(&mut app, &mut stage, 1).concat();
        assert!(
            said.contains("gpu_bytes") && said.contains("16384 KiB  2048x2048 texture of \"sign\""),
            "{said}"
        );
    });
}

#[test]
fn a_profile_hides_extensions_and_scales_down_a_texture_past_its_limit() {
    use crate::render::{BACKENDS, Limits, Panel, Renderer, mock};
    for &backend in BACKENDS {
        let gl = mock::MockGl::new(backend, mock::Driver::Typical);
        let limits = Limits { largest_texture: 64, ..Profile::Pandora.limits() };
        let mut renderer =
            Renderer::new(backend, &mock::function, ColorBits::Sixteen, limits).unwrap();
        let ((mut scene, camera), target) = (textured_cube(), Texture::target(256, 256).unwrap());
        scene.add_mesh(&Mesh::cube(2.0), &Material::unlit(Color::WHITE).with_texture(&target));
        renderer.begin_frame(Panel { size: UVec2::new(800, 480), rotation: Rotation::None });
        for view in [View::texture(&target), View::screen()] {
            renderer.draw(&mut scene, camera, &view).unwrap();
        }
        let widths = gl.take_draws().into_iter().flat_map(|draw| draw.textures).map(|t| t.size.x);
        assert_eq!(widths.max(), Some(64));
        assert_eq!(gl.live_objects().framebuffers, usize::from(backend == Backend::Gles2));
    }
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only a debug build explains")]
fn an_empty_frame_says_why_once() {
    on_each_app(|mut app, _| {
        let mut stage = textured_cube();
        for _ in 0..3 {
            app.next_frame().unwrap().unwrap().draw(&mut stage.0, stage.1).unwrap();
        }
        stage.0.node_mut(stage.1).set_position(Vec3::NEG_Z * 3.0);
        let [warning] = &said(&mut app, &mut stage, 5)[..] else { panic!("not once") };
        assert!(warning.starts_with("no node can be seen in frame 4"), "{warning}");
        assert!(warning.contains(Unseen::BehindCamera.reason()));
        assert!(warning.contains(Unseen::BehindCamera.remedy()));
    });
    on_each_app(|mut app, _| {
        let mut scene = Scene::new();
        let camera = scene.add_camera(Camera::two_d()).id();
        assert!(said(&mut app, &mut (scene, camera), 1)[0].contains("the scene has no mesh"));
    });
    on_each_app(|mut app, _| {
        (0..5).for_each(|_| _ = app.next_frame());
        assert!(matches!(&app.warnings.said[..], [warning] if warning.contains("frame.draw")));
        // It makes a draw, which puts no pixel on the screen.
        let mut stage = textured_cube();
        stage.0.node_mut(stage.1).set_position(Vec3::ZERO);
        assert!(said(&mut app, &mut stage, 3)[1].contains(Unseen::FacingAway.reason()));
    });
}
