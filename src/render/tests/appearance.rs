//! What shadows, skyboxes, modulation and users' shaders cost in GL calls, objects and allocations.

use super::*;
use crate::render::mock::{Target, count_allocations};

/// It takes all the uniforms and textures that a shader is offered.
fn greedy_shader() -> Shader {
    let source = "uniform vec4 a, b, c, d, e, f, g, h; uniform sampler2D i, j, k, l;
        void vertex(inout Vertex v) { v.custom = a * b * c * d * e * f * g * h * time; }
        vec4 pixel(Pixel p) {
            vec4 sum = a + b + c + d + e + f + g + h + p.color + p.custom + picture(p.uv);
            return sum + texture2D(i, p.uv) + texture2D(j, p.uv) + texture2D(k, p.uv) + texture2D(l, p.uv);
        }";
    let with_texture = |it: Shader, name| it.with_uniform(name, &gradient(4, 4)).unwrap();
    ["i", "j", "k", "l"]
        .into_iter()
        .fold(Shader::from_source("greedy", source).unwrap(), with_texture)
}

impl Rig {
    /// Every node casts, and every third has a shader or a reflection. Gives them all.
    fn add_everything_with_effects(&mut self) -> Vec<NodeId> {
        self.add_everything();
        self.scene.set_skybox(&gradient(32, 16));
        let (shader, nodes) = (
            greedy_shader(),
            Vec::from_iter(self.scene.nodes().filter(|it| it.mesh().is_some()).map(Node::id)),
        );
        for (n, &node) in nodes.iter().enumerate() {
            let mut node = self.scene.node_mut(node);
            let material = node.set_casts_shadow(true).set_opacity(1.0).material_mut().unwrap();
            *material = match n % 3 {
                0 => material.clone().with_shader(&shader),
                1 => material.clone().with_reflection(0.5),
                _ => material.clone().with_shadows(true),
            };
        }
        self.scene.add_node().set_position(Vec3::Y).set_blob_shadow(0.5);
        nodes
    }

    fn draw_with_effect(&mut self, effect: &Shader) {
        self.renderer.begin_frame(upright(SCREEN));
        self.renderer.draw(&mut self.scene, self.camera, &View::screen()).unwrap();
        self.renderer.apply_effect(effect).unwrap();
        self.renderer.end_frame().unwrap();
    }

    fn modulate(&mut self, nodes: &[NodeId], amount: f32) {
        for (n, &node) in nodes.iter().enumerate() {
            let [fade, flash] = [4, 7].map(|every| if n % every < 2 { amount } else { 0.0 });
            self.scene.node_mut(node).set_opacity(1.0 - fade).set_flash(Color::RED, flash);
        }
    }
}

#[test]
fn after_a_preload_no_shadow_fade_flash_or_effect_compiles_a_shader() {
    on_every_gl(|rig| {
        let (nodes, effect) = (rig.add_everything_with_effects(), greedy_shader());
        rig.renderer.set_panel(upright(SCREEN));
        rig.preload();
        let has_room = rig.driver == Driver::Typical;
        if has_room {
            rig.renderer.preload_effect(&effect, SCREEN).unwrap();
        }
        rig.gl.take_calls();
        for amount in [0.0, 0.3] {
            rig.modulate(&nodes, amount);
            if has_room { rig.draw_with_effect(&effect) } else { _ = rig.draw() }
        }
        assert!(!rig.gl.take_calls().contains(&"glCompileShader"));
    });
}

/// A driver may compile again for each program's vertex formats and blending.
#[test]
fn a_preload_draws_with_the_vertex_formats_of_debris_trails_and_blobs() {
    use crate::effects::{Emitter, Trail};
    on_every_gl(|rig| {
        let textured = Material::unlit(Color::WHITE).with_texture(&gradient(4, 4));
        rig.add_cube(&textured).set_position(Vec3::NEG_Y);
        rig.scene.add_emitter(Emitter::new(50.0, 1.0).with_mesh(&Mesh::cube(1.0), &textured));
        let trail = Trail::new(0.3, 1.0).with_texture(&gradient(4, 4));
        let runner = rig.scene.add_trail(trail).set_blob_shadow(0.3).id();
        rig.renderer.set_panel(upright(SCREEN));
        rig.preload();
        let state = |draw: &Draw| (draw.program, draw.blend, draw.formats());
        let rehearsed = Vec::from_iter(rig.gl.take_draws().iter().map(state));
        for step in 0..4u8 {
            rig.scene.node_mut(runner).set_position(Vec3::X * 0.1 * f32::from(step));
            rig.scene.animate(0.1);
        }
        let draws = rig.draws();
        assert!(draws.len() >= 4);
        for draw in &draws {
            assert!(rehearsed.contains(&state(draw)), "{:?} is not in {rehearsed:?}", state(draw));
        }
    });
}

#[test]
fn a_steady_frame_with_all_of_them_allocates_nothing_and_repeats_no_state() {
    on_every_gl(|rig| {
        let (nodes, mut effect) = (rig.add_everything_with_effects(), greedy_shader());
        let mut frame = |amount: f32| {
            rig.modulate(&nodes, amount);
            rig.scene
                .node_mut(nodes[0])
                .material_mut()
                .unwrap()
                .set_uniform("a", Vec4::splat(amount))
                .unwrap();
            effect.set_uniform("b", Vec4::splat(amount)).unwrap();
            if rig.driver == Driver::Typical {
                rig.draw_with_effect(&effect)
            } else {
                _ = rig.draw()
            }
        };
        [0.1, 0.2, 0.3].into_iter().for_each(&mut frame);
        assert_eq!(count_allocations(|| [0.2, 0.1, 0.2].into_iter().for_each(&mut frame)), 0);
        assert_eq!(rig.gl.take_redundant_calls(), [""; 0]);
    });
}

#[test]
fn a_dropped_shader_frees_its_programs() {
    on_every_gl(|rig| {
        let mut held = Vec::new();
        for _ in 0..4 {
            let cube = rig.add_cube(&plain().with_shader(&greedy_shader())).id();
            rig.draw();
            rig.scene.remove(cube);
            (0..3).for_each(|_| _ = rig.draw());
            held.push(rig.gl.live_objects());
        }
        assert_eq!(held[0], held[3]);
    });
}

#[test]
fn without_a_caster_or_a_sun_no_map_is_drawn() {
    on_every_gl(|rig| {
        let cube = rig.add_cube(&Material::lit(Color::RED)).id();
        let sun = rig.scene.add_light(Light::sun(Vec3::NEG_ONE)).id();
        for (casts, shines) in [(false, true), (true, false), (true, true), (false, true)] {
            rig.scene.node_mut(cube).set_casts_shadow(casts);
            rig.scene.node_mut(sun).set_visible(shines);
            let draws = rig.draws();
            assert_eq!(draws.len() > 1, casts && shines);
            assert_eq!(draws[draws.len() - 1].target, Target::Screen);
        }
    });
}

#[test]
fn a_texture_that_was_never_set_is_an_error_on_either_back_end() {
    on_every_gl(|rig| {
        let source =
            "uniform sampler2D noise; vec4 pixel(Pixel p) { return texture2D(noise, p.uv); }";
        rig.add_cube(&plain().with_shader(&Shader::from_source("own", source).unwrap()));
        rig.renderer.begin_frame(upright(SCREEN));
        let error = rig.renderer.draw(&mut rig.scene, rig.camera, &View::screen()).unwrap_err();
        assert!(error.reason().contains("`noise`"), "{error}");
    });
}
