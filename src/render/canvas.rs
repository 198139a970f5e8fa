//! Drawing straight from the matrix stacks, with no scene.

use super::destination::Destination;
use super::pass::{Atmosphere, Pass};
use super::submit::{self, AlphaPass, BoundMaterial, Draw};
use super::{Renderer, View};
use crate::{Color, Fog, Light, Material, MatrixStacks, Mesh, Result, Scene};
use glam::{Mat4, Vec3};
use std::fmt;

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
pub struct Canvas<'a> {
    renderer: &'a mut Renderer,
    context: &'a mut dyn Current,
    view: View,
    destination: Destination,
    atmosphere: Atmosphere,
    /// The pass for the last view and projection matrices.
    current: Option<((Mat4, Mat4), Option<Pass>)>,
}

impl<'a> Canvas<'a> {
    pub(crate) fn new(
        renderer: &'a mut Renderer,
        context: &'a mut dyn Current,
        view: &View,
    ) -> Result<Self> {
        context.make_current(renderer)?;
        let destination =
            renderer.screen.enter(&mut renderer.gpu, view, Scene::DEFAULT_BACKGROUND)?;
        renderer.canvas_lights.clear();
        renderer.canvas_lights.extend(Light::default_rig().map(|light| (light, Vec3::ZERO)));
        let atmosphere = Atmosphere { ambient: Scene::DEFAULT_AMBIENT, fog: None };
        Ok(Self { renderer, context, view: view.clone(), destination, atmosphere, current: None })
    }

    /// Sets the ambient light and the other lights, each with its position in the world.
    pub fn set_lights(&mut self, ambient: Color, lights: &[(Light, Vec3)]) -> &mut Self {
        self.renderer.canvas_lights.clear();
        self.renderer.canvas_lights.extend_from_slice(lights);
        (self.atmosphere.ambient, self.current) = (ambient, None);
        self
    }

    /// Sets the fog, or lifts it with `None`.
    pub fn set_fog(&mut self, fog: impl Into<Option<Fog>>) -> &mut Self {
        (self.atmosphere.fog, self.current) = (fog.into(), None);
        self
    }

    /// Draws a mesh with the matrix on top of each stack.
    pub fn draw(&mut self, mesh: &Mesh, material: &Material, stacks: &MatrixStacks) -> Result<()> {
        self.context.make_current(self.renderer)?;
        self.atmosphere.fog.as_ref().map_or(Ok(()), Fog::check)?;
        let matrices = (stacks.view.top(), stacks.projection.top());
        self.current.take_if(|(old, _)| *old != matrices);
        let (_, pass) = self.current.get_or_insert_with(|| {
            let (fit, lights) = (self.destination.fit, self.renderer.canvas_lights.iter().copied());
            (matrices, Pass::new(matrices, fit, self.view.mirror, lights, self.atmosphere))
        });
        let surface = material.surface();
        let Some(pass) =
            pass.as_ref().filter(|_| !submit::reads(surface, self.view.target.as_ref()))
        else {
            return Ok(());
        };
        let (model, texture_matrix) = (stacks.model.top(), Some(stacks.texture.top()));
        AlphaPass::all(surface.alpha_mode).iter().try_for_each(|&alpha_pass| {
            let draw = Draw { texture_matrix, alpha_pass, ..Draw::new(mesh, surface, model) };
            self.renderer.gpu.submit(pass, &draw, &mut BoundMaterial::default())
        })
    }
}

impl Drop for Canvas<'_> {
    fn drop(&mut self) {
        let left = self.context.make_current(self.renderer).and_then(|()| {
            let Renderer { screen, gpu, .. } = self.renderer;
            screen.leave(gpu, &self.view, &self.destination)
        });
        if let Err(error) = left {
            log::error!("{error}");
        }
    }
}

impl fmt::Debug for Canvas<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Canvas").field("view", &self.view).finish_non_exhaustive()
    }
}
