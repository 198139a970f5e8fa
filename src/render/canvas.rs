//! Drawing straight from the matrix stacks, with no scene.

use super::destination::Destination;
use super::draw_list::{Draw, PassConstants, Queue};
use super::pass::Pass;
use super::{Renderer, View};
use crate::{Color, Fog, Light, Material, MatrixStacks, Mesh, Result, Scene};
use glam::Vec3;
use std::{fmt, mem};

/// The owner of the GL context. While a canvas lives, another `App` may make its own current.
pub(crate) trait Current {
    /// Restarts the renderer if the context turns out to be lost.
    fn make_current(&mut self, renderer: &mut Renderer) -> Result<()>;
}

/// A view that meshes are drawn into one by one, in the order of the calls and with no culling.
/// It starts with the default three lights and no fog. [`Frame::canvas`](crate::Frame::canvas)
/// makes one.
///
/// ```no_run
/// # use palmlight::*;
/// # let mut app = App::open("stacks")?;
/// let (cube, paint) = (Mesh::cube(1.0), Material::lit(Color::RED));
/// let mut stacks = MatrixStacks::new();
/// stacks.view.look_at(Vec3::new(2.0, 2.0, 4.0), Vec3::ZERO, Vec3::Y);
/// while let Some(mut frame) = app.next_frame()? {
///     stacks.projection.load(Camera::perspective(1.0, 0.1, 50.0).projection(frame.size())?);
///     frame.canvas(&View::screen())?.draw(&cube, &paint, &stacks)?;
/// }
/// # Ok::<(), palmlight::Error>(())
/// ```
pub struct Canvas<'a>(Option<CanvasPass<'a>>);

/// A canvas has none where there is no display.
struct CanvasPass<'a> {
    renderer: &'a mut Renderer,
    context: &'a mut dyn Current,
    view: View,
    destination: Destination,
    /// With the last view and projection matrices.
    pass: Pass,
    /// What follows from `pass`, once that has been worked out. The inner `None` shows nothing.
    derived: Option<Option<PassConstants>>,
}

impl<'a> Canvas<'a> {
    pub(crate) fn new(
        renderer: Option<&'a mut Renderer>,
        context: &'a mut dyn Current,
        view: &View,
    ) -> Result<Self> {
        let Some(renderer) = renderer else { return Ok(Self(None)) };
        context.make_current(renderer)?;
        let destination =
            renderer.destinations.enter(&mut renderer.gpu, view, Scene::DEFAULT_BACKGROUND)?;
        renderer.canvas_lights.clear();
        renderer.canvas_lights.extend(Light::default_rig().map(|light| (light, Vec3::ZERO)));
        let pass = Pass {
            kind: view.kind,
            ambient: Scene::DEFAULT_AMBIENT,
            time: renderer.time,
            ..Pass::plain(destination.fit)
        };
        Ok(Self(Some(CanvasPass {
            renderer,
            context,
            view: view.clone(),
            destination,
            pass,
            derived: None,
        })))
    }

    /// Sets the ambient light and the other lights, each with its position in the world.
    pub fn set_lights(&mut self, ambient: Color, lights: &[(Light, Vec3)]) -> &mut Self {
        if let Some(open) = &mut self.0 {
            open.renderer.canvas_lights.clear();
            open.renderer.canvas_lights.extend_from_slice(lights);
            (open.pass.ambient, open.derived) = (ambient, None);
        }
        self
    }

    /// Sets the fog, or lifts it with `None`.
    pub fn set_fog(&mut self, fog: impl Into<Option<Fog>>) -> &mut Self {
        if let Some(open) = &mut self.0 {
            (open.pass.fog, open.derived) = (fog.into(), None);
        }
        self
    }

    /// Draws a mesh with the matrix on top of each stack.
    pub fn draw(&mut self, mesh: &Mesh, material: &Material, stacks: &MatrixStacks) -> Result<()> {
        self.0.as_mut().map_or(Ok(()), |open| open.draw(mesh, material, stacks))
    }
}

impl CanvasPass<'_> {
    fn draw(&mut self, mesh: &Mesh, material: &Material, stacks: &MatrixStacks) -> Result<()> {
        self.context.make_current(self.renderer)?;
        self.pass.fog.as_ref().map_or(Ok(()), Fog::check)?;
        let (Self { renderer, pass, derived, .. }, matrices) =
            (self, (stacks.view.top(), stacks.projection.top()));
        derived.take_if(|_| (pass.view, pass.projection) != matrices);
        (pass.view, pass.projection) = matrices;
        let derived = derived.get_or_insert_with(|| {
            let lights = renderer.canvas_lights.iter().copied();
            pass.constants()
                .inspect(|constants| renderer.lighting.begin_pass(lights, &constants.view))
        });
        let Some(constants) = derived else { return Ok(()) };
        let (mut list, texture_matrix) = (mem::take(&mut renderer.list), stacks.texture.top());
        let has_depth = mesh.bounds().is_some_and(|bounds| bounds.size().min_element() > 0.0);
        let draw = Draw::new(mesh, material.surface(), stacks.model.top());
        list.push_in_order(
            Queue::Opaque,
            Draw { texture_matrix: Some(&texture_matrix), ..draw },
            has_depth,
        );
        renderer.lighting.assign(&mut list, None);
        let drawn = renderer.gpu.execute(constants, &list, None);
        renderer.list = list.recycled();
        drawn
    }
}

impl Drop for CanvasPass<'_> {
    fn drop(&mut self) {
        let current = self.context.make_current(self.renderer);
        let left = current.and_then(|()| self.renderer.leave(&self.view, &self.destination));
        if let Err(error) = left {
            log::error!("{error}");
        }
    }
}

impl fmt::Debug for Canvas<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Canvas")
            .field("view", &self.0.as_ref().map(|open| &open.view))
            .finish_non_exhaustive()
    }
}
