//! Takes a level from its files to the GPU, behind a loading screen.

use crate::{Clear, Color, Frame, LoadProgress, Loading, NodeId, Result, Scene, View};
use std::fmt;

/// The share of the progress that the thread's work counts for.
const READING: f32 = 0.7;

/// Builds a level on a thread, as a [`Loading`] does, [preloads](Frame::preload) its scene, draws it once
/// unseen, and then holds it.
/// A level is any type of your own that has a scene. To change levels, replace the loader.
///
/// ```no_run
/// # use palmlight::*;
/// # let mut app = App::open("caves")?;
/// # struct Level { scene: Scene, camera: NodeId }
/// # impl Level { fn load(_: &str) -> Result<Self> { let mut scene = Scene::new(); Ok(Self { camera: scene.add_camera(Camera::two_d()).id(), scene }) } }
/// let mut loader = LevelLoader::start(|_| Level::load("caves"), |it| (&mut it.scene, it.camera));
/// while let Some(mut frame) = app.next_frame()? {
///     match loader.poll(&mut frame)? {
///         Some(level) => frame.draw(&mut level.scene, level.camera)?,
///         None => println!("{}", loader.progress()),
///     }
/// }
/// # Ok::<(), Error>(())
/// ```
pub struct LevelLoader<T> {
    loading: Loading<Result<T>>,
    view: fn(&mut T) -> (&mut Scene, NodeId),
    level: Option<Result<T>>,
    preloaded: f32,
}

impl<T: Send + 'static> LevelLoader<T> {
    /// Starts to `build` the level. `view` finds its scene, and the camera that play starts with.
    pub fn start(
        build: impl FnOnce(LoadProgress) -> Result<T> + Send + 'static,
        view: fn(&mut T) -> (&mut Scene, NodeId),
    ) -> Self {
        Self { loading: Loading::start_with_progress(build), view, level: None, preloaded: 0.0 }
    }

    /// Does a frame's share of the work, and gives the level from the frame after that has ended. Call it once in
    /// each frame, before the loading screen is drawn. If building has failed, it gives that error.
    pub fn poll(&mut self, frame: &mut Frame) -> Result<Option<&mut T>> {
        if self.preloaded >= 1.0 {
            return Ok(self.level.as_mut().and_then(|level| level.as_mut().ok()));
        }
        match &mut self.level {
            Some(Ok(level)) => {
                let (scene, camera) = (self.view)(level);
                let share = frame.preload(scene)?;
                if share >= 1.0 {
                    // A first picture also grows terrain, and has the driver compile shaders of its own.
                    frame.draw(scene, camera)?;
                    frame.canvas(&View::screen().with_clear(Clear::Color(Color::BLACK)))?;
                }
                self.preloaded = share;
            }
            Some(Err(error)) => return Err(error.clone()),
            None => self.level = self.loading.poll(frame)?,
        }
        Ok(None)
    }

    /// The level, once it is ready to play.
    pub fn level(&self) -> Option<&T> {
        self.level.as_ref()?.as_ref().ok().filter(|_| self.preloaded >= 1.0)
    }

    /// How far it had come at the last poll, from 0 to 1.
    pub fn progress(&self) -> f32 {
        READING * self.loading.progress() + (1.0 - READING) * self.preloaded
    }
}

impl<T> fmt::Debug for LevelLoader<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("LevelLoader");
        fields
            .field("loading", &self.loading)
            .field("preloaded", &self.preloaded)
            .finish_non_exhaustive()
    }
}
