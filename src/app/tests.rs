//! The frame loop on a pretended display with the mock GL.

use super::open::{first_to_draw, renderer_on};
use super::recording::Replay;
use super::*;
use crate::platform::input::{Edge, Event, Finger};
use crate::render::mock::{self, Driver, MockGl, count_allocations};
use crate::{Camera, Color, Key, Material, Mesh, NodeId, Scene, Texture, UVec2, Vec2, Vec3};
use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::rc::Rc;

/// What the test does to the display from outside.
pub(crate) struct Outside {
    pub gl: MockGl,
    pub events: RefCell<Vec<Event>>,
    pub loses_context_in: Cell<Option<Call>>,
    pub kind: Cell<DisplayKind>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Call {
    MakeCurrent,
    Present,
}

struct Pretended(Backend, Rc<Outside>);

impl Display for Pretended {
    fn kind(&self) -> DisplayKind {
        self.1.kind.get()
    }

    fn backend(&self) -> Backend {
        self.0
    }

    fn size(&self) -> UVec2 {
        UVec2::new(800, 480)
    }

    fn gl_function(&self, name: &str) -> *const c_void {
        mock::function(name)
    }

    fn make_current(&mut self) -> Result<Presented> {
        Ok(self.1.outcome_of(Call::MakeCurrent))
    }

    fn present(&mut self) -> Result<Presented> {
        Ok(self.1.outcome_of(Call::Present))
    }

    fn poll(&mut self, sink: &mut dyn FnMut(Event)) -> Result<()> {
        self.1.events.take().into_iter().for_each(sink);
        Ok(())
    }
}

impl Outside {
    fn new(backend: Backend, driver: Driver) -> Rc<Self> {
        let gl = MockGl::new(backend, driver);
        Rc::new(Self {
            gl,
            events: RefCell::default(),
            loses_context_in: Cell::new(None),
            kind: DisplayKind::Headless.into(),
        })
    }

    fn outcome_of(&self, call: Call) -> Presented {
        if self.loses_context_in.get() != Some(call) {
            return Presented::Shown;
        }
        self.loses_context_in.set(None);
        self.gl.lose_context();
        Presented::ContextReplaced
    }
}

pub(super) fn open(backend: Backend, options: &Options) -> Result<(App, Rc<Outside>)> {
    open_with(backend, Driver::Typical, options)
}

pub(crate) fn open_on(backend: Backend, driver: Driver) -> (App, Rc<Outside>) {
    open_with(backend, driver, &Options::default()).unwrap()
}

fn open_with(backend: Backend, driver: Driver, options: &Options) -> Result<(App, Rc<Outside>)> {
    let outside = Outside::new(backend, driver);
    let replay = options.replay.as_deref().map(Replay::open).transpose()?;
    let script = options.input.as_deref().map(Script::load).transpose()?.unwrap_or_default();
    let display = Box::new(Pretended(backend, outside.clone()));
    let renderer = renderer_on(display.as_ref(), options)?;
    Ok((
        App::on(display, renderer, InputSources::new(None, 0.0), options.clone(), replay, script)?,
        outside,
    ))
}

pub(super) fn on_each_backend(options: &Options, test: impl Fn(App, &Outside)) {
    for &backend in render::BACKENDS {
        let (app, outside) = open(backend, options).unwrap();
        test(app, &outside);
    }
}

/// Runs a test on an 800x480 app of each back end.
pub(crate) fn on_each_app(test: impl Fn(App, &Outside)) {
    on_each_backend(&Options::default(), test);
}

pub(super) fn textured_cube() -> (Scene, NodeId) {
    let mut scene = Scene::new();
    let texture = Texture::from_fn(4, 4, |_, _| Color::RED).unwrap();
    scene.add_mesh(&Mesh::cube(1.0), &Material::lit(Color::WHITE).with_texture(&texture));
    scene.add_default_lights();
    let camera =
        scene.add_camera(Camera::perspective(1.0, 0.1, 9.0)).set_position(Vec3::Z * 3.0).id();
    (scene, camera)
}

#[test]
#[cfg(all(feature = "gles1", feature = "gles2"))]
fn auto_goes_on_to_es1_when_an_es2_context_cannot_draw() {
    // An ES 1.1 driver lacks ES 2.0's functions.
    let without_functions: fn() -> _ = || Outside::new(Backend::Gles1, Driver::Typical);
    let without_compiler = || {
        const SHADER_COMPILER: u32 = 0x8DFA;
        let outside = Outside::new(Backend::Gles2, Driver::Typical);
        outside.gl.set_integer(SHADER_COMPILER, 0);
        outside
    };
    for (es2, cause) in [(without_functions, "has no gl"), (without_compiler, "no shader compiler")]
    {
        let chosen = |backends| {
            let opened = first_to_draw(backends, &Options::default(), &mut |backends| {
                let backend = backends[0];
                let outside = if backend == Backend::Gles2 {
                    es2()
                } else {
                    Outside::new(backend, Driver::Typical)
                };
                Ok(Box::new(Pretended(backend, outside)))
            });
            opened.map(|(display, _)| display.backend())
        };
        assert_eq!(chosen(render::BACKENDS).unwrap(), Backend::Gles1);
        let error = chosen(&[Backend::Gles2]).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn the_loop_runs_the_frames_asked_for_from_the_time_asked_for_and_stays_ended() {
    let options = Options { frames: 3.try_into().ok(), start_time: 10.0, ..Options::default() };
    on_each_backend(&options, |mut app, _| {
        let mut seen = Vec::new();
        while let Some(frame) = app.next_frame().unwrap() {
            seen.push((frame.index(), frame.time(), frame.dt()));
        }
        assert_eq!(seen, [0, 1, 2].map(|n| (n, 10.0 + n as f64 / 60.0, 1.0 / 60.0)));
        assert!(app.next_frame().unwrap().is_none());
    });
}

#[test]
fn events_reach_the_next_frame_and_closing_ends_the_loop_after_it() {
    on_each_backend(&Options::default(), |mut app, outside| {
        assert!(!app.next_frame().unwrap().unwrap().input().held(Key::A));
        outside.events.replace(vec![Event::Key(Key::A, Edge::Down), Event::Quit]);
        assert!(app.next_frame().unwrap().unwrap().input().pressed(Key::A));
        assert!(app.next_frame().unwrap().is_none());
    });
}

#[test]
fn after_a_lost_context_the_same_draws_are_made() {
    on_each_backend(&Options::default(), |mut app, outside| {
        let (mut scene, camera) = textured_cube();
        let mut draws = || {
            app.next_frame().unwrap().unwrap().draw(&mut scene, camera).unwrap();
            (outside.gl.take_draws(), outside.gl.live_objects())
        };
        let before = draws();
        for call in [Call::Present, Call::MakeCurrent] {
            outside.loses_context_in.set(Some(call));
            assert_eq!(draws(), before);
            assert!(outside.loses_context_in.get().is_none() && before.0.len() == 1);
        }
    });
}

#[test]
fn a_canvas_draws_on_when_the_context_is_lost_between_two_meshes() {
    on_each_app(|mut app, outside| {
        let (cube, paint) = (Mesh::cube(1.0), Material::lit(Color::RED));
        let mut frame = app.next_frame().unwrap().unwrap();
        let mut canvas = frame.canvas(&crate::View::screen()).unwrap();
        for loss in [None, Some(Call::MakeCurrent)] {
            outside.loses_context_in.set(loss);
            canvas.draw(&cube, &paint, &crate::MatrixStacks::new()).unwrap();
        }
        assert_eq!((outside.gl.take_draws().len(), outside.gl.violations()), (2, vec![]));
    });
}

#[test]
fn a_steady_turn_of_the_loop_allocates_nothing() {
    on_each_backend(&Options::default(), |mut app, _| {
        let (mut scene, camera) = textured_cube();
        let mut turn = |_| app.next_frame().unwrap().unwrap().draw(&mut scene, camera).unwrap();
        assert!(count_allocations(|| turn(0)) > 0);
        assert_eq!(count_allocations(|| (0..10).for_each(&mut turn)), 0);
    });
}

#[test]
fn a_game_that_breaks_out_of_its_loop_still_leaves_its_files() {
    let folder = tempfile::tempdir().unwrap();
    let (picture, stats) = (folder.path().join("last.png"), folder.path().join("stats.json"));
    let options = Options {
        screenshot: Some(picture.clone()),
        stats: Some(stats.clone()),
        ..Options::default()
    };
    on_each_backend(&options, |mut app, _| {
        let ((mut scene, camera), backend) = (textured_cube(), app.backend());
        scene.set_background(Color::BLUE);
        app.next_frame().unwrap();
        app.next_frame().unwrap().unwrap().draw(&mut scene, camera).unwrap();
        drop(app);
        assert_eq!(image::open(&picture).unwrap().into_rgb8().get_pixel(799, 479).0, [0, 0, 255]);
        let stats: serde_json::Value =
            serde_json::from_slice(&std::fs::read(&stats).unwrap()).unwrap();
        assert_eq!(stats["backend"], backend.to_string());
        assert_eq!([&stats["frames"], &stats["draw_calls"], &stats["triangles"]], [2, 1, 12]);
        assert_eq!(
            (&stats["uploaded_bytes"], &stats["over_budget"]),
            (&stats["gpu_bytes"], &serde_json::json!([]))
        );
    });
}

/// The pixel tests check the picture against the same turns.
#[test]
fn touch_turns_with_the_picture() {
    for (rotation, expected) in [
        (Rotation::None, [200.0, 60.0]),
        (Rotation::Quarter, [420.0, 200.0]),
        (Rotation::Half, [600.0, 420.0]),
        (Rotation::ThreeQuarters, [60.0, 600.0]),
    ] {
        let options = Options { rotation: Some(rotation), ..Options::default() };
        on_each_backend(&options, |mut app, outside| {
            outside.events.replace(vec![Event::Touch(Finger(0), Some(Vec2::new(0.25, 0.125)))]);
            let frame = app.next_frame().unwrap().unwrap();
            assert_eq!(frame.input().touches()[0].position(), expected.into());
        });
    }
}

impl App {
    pub(crate) fn has_static_batches(&self) -> bool {
        self.renderer.as_ref().unwrap().static_batches().next().is_some()
    }
}
