//! Steps through a model's animations in the viewer.

use palmlight::{Action, Bounds, Frame, Key, Model, NodeId, PadButton, Result, Scene};

const FADE_SECONDS: f32 = 0.25;

pub struct Playlist<'a> {
    model: &'a Model,
    root: NodeId,
    current: usize,
    step: Action,
}

impl<'a> Playlist<'a> {
    /// Starts the animation of this name, or the first. `None` if there is none to start.
    pub fn start(
        scene: &mut Scene,
        model: &'a Model,
        root: NodeId,
        name: Option<&str>,
    ) -> Result<Option<Self>> {
        let Some(name) = name.or(model.animations().first().map(|first| first.name())) else {
            return Ok(None);
        };
        scene.animator_mut(root)?.play(name)?;
        let current = model.animations().iter().take_while(|other| other.name() != name).count();
        let step = Action::new("next animation")
            .with_pair(Key::Backspace, Key::Space)
            .with_pair(PadButton::West, PadButton::South);
        Ok(Some(Self { model, root, current, step }))
    }

    /// The box that the model moves within, so that it stays in the picture.
    pub fn sweep(&self, scene: &mut Scene) -> Result<Option<Bounds>> {
        const POSES: u8 = 12;
        let mut all = Vec::new();
        for pose in 0..POSES {
            let duration = self.model.animations()[self.current].duration();
            scene.animator_mut(self.root)?.seek(duration * f32::from(pose) / f32::from(POSES));
            scene.update_transforms();
            all.extend(crate::framing::shown_bounds(scene.node(self.root)));
        }
        Ok(all.into_iter().reduce(Bounds::union))
    }

    pub fn play(&mut self, scene: &mut Scene, frame: &Frame) -> Result<()> {
        let (animations, input) = (self.model.animations(), frame.input());
        if frame.index() == 0 {
            let duration = f64::from(animations[self.current].duration());
            scene.animator_mut(self.root)?.seek((frame.time() % duration) as f32);
        } else {
            scene.animate(frame.dt());
        }
        if self.step.pressed(input) {
            let step = if self.step.value(input) < 0.0 { animations.len() - 1 } else { 1 };
            self.current = (self.current + step) % animations.len();
            let name = animations[self.current].name();
            scene.animator_mut(self.root)?.cross_fade(name, FADE_SECONDS)?;
            eprintln!("playing {name:?}");
        }
        Ok(())
    }
}
