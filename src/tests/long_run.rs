//! A game that makes and drops things for 100,000 frames holds no more at the end than early on.

use crate::app::tests::open_on;
use crate::outdoors::Emitter;
use crate::overlay::{Anchor, Overlay, Sprite, TextStyle};
use crate::render::mock::{Driver, LiveObjects, held_bytes};
use crate::*;
use std::collections::VecDeque;

const FRAMES: u64 = 100_000;
/// All that the game does comes round again after this many frames.
const CYCLE: u64 = 1000;
/// By then every table has grown to the size that it needs.
const WARM_CYCLES: usize = 10;
/// A hash table keyed by addresses may double at any time. One byte lost with each of the
/// rarest meshes would still come to more than this.
const SLACK_BYTES: isize = 2048;

struct Game {
    scene: Scene,
    camera: NodeId,
    overlay: Overlay,
    paint: Material,
    /// These stand still for long enough to be batched.
    residents: VecDeque<NodeId>,
    /// It lives for one frame, with all below it.
    visitor: NodeId,
}

fn triangle() -> Mesh {
    let corners = Geometry::new(Topology::Triangles, [Vec3::ZERO, Vec3::X, Vec3::Y]);
    Mesh::new(corners.with_uvs([Vec2::ZERO; 3])).unwrap()
}

fn dot() -> Texture {
    Texture::from_rgba(1, 1, [255; 4]).unwrap()
}

impl Game {
    fn new() -> Self {
        let mut scene = Scene::new();
        let camera = scene.add_camera(Camera::orthographic(4.0, -1.0, 1.0)).id();
        let (paint, visitor) = (Material::unlit(Color::RED), scene.add_node().id());
        Self { scene, camera, overlay: Overlay::new(), paint, residents: VecDeque::new(), visitor }
    }

    fn play(&mut self, frame: &mut Frame) -> Result<()> {
        let (scene, index) = (&mut self.scene, frame.index());
        scene.remove(self.visitor);
        self.visitor = scene.add_node().set_name("visitor").id();
        if index % 25 == 0 {
            self.residents.push_back(scene.add_mesh(&triangle(), &self.paint).id());
        }
        if self.residents.len() > 4 {
            scene.remove(self.residents.pop_front().unwrap());
        }
        // The mock is slow to check a draw, so the camera looks at the scene in one frame of ten.
        scene.node_mut(self.camera).set_position(Vec3::X * (index % 10 * 100) as f32);
        if index % 20 == 0 {
            let material = Material::lit(Color::WHITE).with_texture(&dot());
            scene.add_mesh(&triangle(), &material).set_parent(self.visitor, Keep::Local)?;
        }
        let is_busy = index % 200 == 10;
        if is_busy {
            let mut sparks = Emitter::new(0.0, 1.0).with_texture(&dot());
            sparks.burst(2);
            scene.add_emitter(sparks).set_parent(self.visitor, Keep::Local)?;
            scene.add_light(Light::point(2.0)).set_parent(self.visitor, Keep::Local)?;
            scene.animate(frame.dt());
            let target = Texture::target(2, 2)?;
            frame.draw_to(&View::texture(&target), scene, self.camera)?;
            self.overlay.sprite(Anchor::Top, &Sprite::new(&target));
            self.overlay.text(Anchor::Top, TextStyle::new(), index % 7);
        }
        frame.draw(scene, self.camera)?;
        if is_busy { self.overlay.draw(frame) } else { Ok(()) }
    }
}

fn assert_flat(backend: Backend) {
    let ((mut app, outside), mut game) = (open_on(backend, Driver::Typical), Game::new());
    let mut samples: Vec<(isize, LiveObjects)> = Vec::with_capacity((FRAMES / CYCLE) as usize);
    let (mut draws, mut batched_frames) = (0, 0);
    for index in 1..=FRAMES {
        game.play(&mut app.next_frame().unwrap().unwrap()).unwrap();
        draws += outside.gl.forget_calls();
        batched_frames += u64::from(app.has_static_batches());
        if index % CYCLE == 0 {
            samples.push((held_bytes(), outside.gl.live_objects()));
        }
    }
    assert!(draws as u64 > FRAMES / 10 && batched_frames > FRAMES / 2, "{draws} {batched_frames}");
    let (early_bytes, early_objects) = samples[WARM_CYCLES - 1];
    for (cycle, &(bytes, objects)) in samples.iter().enumerate().skip(WARM_CYCLES) {
        assert_eq!(objects, early_objects, "after cycle {cycle}");
        assert!(bytes <= early_bytes + SLACK_BYTES, "{early_bytes} grew to {bytes} by {cycle}");
    }
    println!("{draws} draws; {:?} became {:?}", samples[WARM_CYCLES - 1], samples.last().unwrap());

    drop(game);
    app.next_frame().unwrap();
    let left = outside.gl.live_objects();
    assert_eq!((left.textures, left.framebuffers), (0, 0), "{left:?}");
}

#[cfg(feature = "gles1")]
#[test]
#[cfg_attr(target_arch = "arm", ignore = "too slow under emulation")]
fn memory_and_gl_objects_stay_flat_on_es1() {
    assert_flat(Backend::Gles1);
}

#[cfg(feature = "gles2")]
#[test]
#[cfg_attr(target_arch = "arm", ignore = "too slow under emulation")]
fn memory_and_gl_objects_stay_flat_on_es2() {
    assert_flat(Backend::Gles2);
}
