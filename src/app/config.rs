//! A program's own defaults for the run options, and how the user's choices beat them.

use super::options::{Options, RunOption};
use super::saves::SavePlace;
use crate::platform::display::DEFAULT_SIZE;
use crate::{Backend, ColorBits, DisplayKind, Profile, Result, Rotation, WindowMode};
use glam::UVec2;
use std::ffi::OsString;
use std::num::{NonZeroU32, NonZeroU64};

/// How an [`App`](crate::App) opens. These are the program's defaults: a `PALMLIGHT_*` variable
/// beats them, and a flag beats the variable.
///
/// ```no_run
/// use palmlight::{App, Config};
///
/// let app = App::open(Config::new("my game").with_size(640, 480).with_max_fps(30))?;
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Config {
    pub(super) title: String,
    /// Names the folder of its saves.
    pub(super) name: String,
    /// Whether to go on with no GL, where headless fails.
    pub(super) is_test: bool,
    pub(super) window_size: UVec2,
    pub(super) dead_zone: f32,
    defaults: Options,
    flags: Vec<(RunOption, OsString)>,
}

impl Config {
    /// Leaves every choice to Palmlight. The title is the window's, and names the folder of its saves.
    pub fn new(title: &str) -> Self {
        Self {
            title: title.into(),
            name: title.into(),
            is_test: false,
            window_size: DEFAULT_SIZE,
            dead_zone: 0.15,
            defaults: Options::default(),
            flags: Vec::new(),
        }
    }

    /// For a test of a whole game. It is headless, or has [no display](DisplayKind::None) on a machine with no GL.
    /// Its saves start empty and stay in memory.
    pub fn for_test() -> Self {
        let headless =
            Self { is_test: true, ..Self::new("test") }.with_display(DisplayKind::Headless);
        headless.with(|options| options.saves = SavePlace::Memory)
    }

    /// Names the folder of its saves, so that the title can change from one version to the next.
    #[must_use]
    pub fn with_name(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Keeps its saves in this folder, and not where the system keeps a game's data.
    #[must_use]
    pub fn with_save_folder(self, folder: impl Into<std::path::PathBuf>) -> Self {
        self.with(|options| options.saves = SavePlace::Folder(folder.into()))
    }

    fn with(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.defaults);
        self
    }

    /// Asks for one display, and not for the first that works.
    #[must_use]
    pub fn with_display(self, display: DisplayKind) -> Self {
        self.with(|options| options.display = Some(display))
    }

    /// Asks for one back end, and not for ES 2.0 and then ES 1.1.
    #[must_use]
    pub fn with_backend(self, backend: Backend) -> Self {
        self.with(|options| options.backend = Some(backend))
    }

    /// Sets the size in pixels of a window or a headless picture. A device's screen keeps its own.
    #[must_use]
    pub fn with_size(self, width: u32, height: u32) -> Self {
        Self { window_size: UVec2::new(width, height), ..self }
    }

    /// Sets whether a window fills the screen.
    #[must_use]
    pub fn with_window_mode(self, mode: WindowMode) -> Self {
        self.with(|options| options.window_mode = mode)
    }

    /// Sets the depth of the screen's colour.
    #[must_use]
    pub fn with_color_bits(self, bits: ColorBits) -> Self {
        self.with(|options| options.color_bits = Some(bits))
    }

    /// Smooths the screen's edges with this many samples a pixel, such as 4, or with the nearest number that
    /// the driver has. [`App::samples`](crate::App::samples) tells what it gave.
    #[must_use]
    pub fn with_samples(self, samples: u32) -> Self {
        self.with(|options| options.samples = samples.clamp(1, 16) as u8)
    }

    /// Draws the 3D picture smaller than the screen, to spare the GPU.
    #[must_use]
    pub fn with_render_scale(self, scale: super::RenderScale) -> Self {
        self.with(|options| options.render_scale = scale)
    }

    /// Turns the picture by this, and not as the panel says that it needs.
    #[must_use]
    pub fn with_rotation(self, rotation: Rotation) -> Self {
        self.with(|options| options.rotation = Some(rotation))
    }

    /// Sets how far a stick moves before it counts, from 0 to 0.9. It is 0.15 otherwise.
    #[must_use]
    pub fn with_dead_zone(self, dead_zone: f32) -> Self {
        Self { dead_zone: 0.9f32.min(dead_zone.max(0.0)), ..self }
    }

    /// Sleeps to stay under this many frames a second. Zero is no limit.
    #[must_use]
    pub fn with_max_fps(self, frames_a_second: u32) -> Self {
        self.with(|options| options.max_fps = NonZeroU32::new(frames_a_second))
    }

    /// Sets how the GPU stores the textures that do not say, those of models among them.
    /// Sixteen bits take half the memory.
    #[must_use]
    pub fn with_texture_bits(self, bits: ColorBits) -> Self {
        self.with(|options| options.texture_bits = bits)
    }

    /// Holds the run to a device's screen, limits and budgets.
    #[must_use]
    pub fn with_profile(self, profile: Profile) -> Self {
        self.with(|options| options.set_profile(profile))
    }

    /// Stops after this many frames. Zero is no limit.
    #[must_use]
    pub fn with_frames(self, frames: u64) -> Self {
        self.with(|options| options.frames = NonZeroU64::new(frames))
    }

    /// Passes on a flag from the program's own command line. Its value is read when the app opens.
    #[must_use]
    pub fn with_flag(mut self, option: RunOption, value: impl Into<OsString>) -> Self {
        self.flags.push((option, value.into()));
        self
    }

    pub(super) fn resolve(&self, variable: impl Fn(&str) -> Option<OsString>) -> Result<Options> {
        let mut options = self.defaults.clone();
        for option in RunOption::ALL {
            let name = option.variable();
            if let Some((_, value)) = self.flags.iter().rfind(|(o, _)| o.name() == option.name()) {
                option.apply(&mut options, value, &format!("--{}", option.name()))?;
            } else if let Some(value) = variable(&name).filter(|value| !value.is_empty()) {
                option.apply(&mut options, &value, &name)?;
            }
        }
        Ok(options)
    }
}

impl From<&str> for Config {
    fn from(title: &str) -> Self {
        Self::new(title)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    fn resolve(config: &Config, name: &str, value: &str) -> Result<Options> {
        config.resolve(|asked| (asked == name).then(|| value.into()))
    }

    #[test]
    fn a_flag_beats_the_variable_and_the_variable_beats_the_default() {
        let fps = |config, value| resolve(config, "PALMLIGHT_MAX_FPS", value).unwrap().max_fps;
        let option = RunOption::ALL.iter().find(|option| option.name() == "max-fps").unwrap();
        let config = Config::new("").with_max_fps(10);
        let flagged = config.clone().with_flag(*option, "30");
        assert_eq!(fps(&config, ""), NonZeroU32::new(10));
        assert_eq!(fps(&config, "20"), NonZeroU32::new(20));
        assert_eq!(fps(&config, "0"), None);
        assert_eq!(fps(&flagged, "not even read"), NonZeroU32::new(30));
    }

    #[test]
    fn a_builder_sets_what_its_variable_does() {
        let new = || Config::new("");
        for (built, name, value) in [
            (new().with_window_mode(WindowMode::Fullscreen), "PALMLIGHT_FULLSCREEN", "1"),
            (new().with_color_bits(ColorBits::Sixteen), "PALMLIGHT_COLOR_BITS", "16"),
            (new().with_profile(Profile::Pandora), "PALMLIGHT_PROFILE", "pandora"),
        ] {
            let [built, set, plain] = [(built, ""), (new(), value), (new(), "")]
                .map(|(config, value)| format!("{:?}", resolve(&config, name, value).unwrap()));
            assert!(built == set && built != plain, "{name}");
        }
        assert_eq!(
            new().with_texture_bits(ColorBits::Sixteen).defaults.texture_bits,
            ColorBits::Sixteen
        );
        let zones = [0.3, 5.0, f32::NAN].map(|zone| new().with_dead_zone(zone).dead_zone);
        assert_eq!(zones, [0.3, 0.9, 0.0]);
    }

    #[test]
    fn auto_undoes_the_programs_choice() {
        let config = Config::new("").with_backend(Backend::Gles1);
        assert_eq!(resolve(&config, "PALMLIGHT_BACKEND", "auto").unwrap().backend, None);
    }

    #[test]
    fn a_meaningless_value_names_its_variable_and_the_right_form() {
        for (name, value, form) in [
            ("PALMLIGHT_SIZE", "800", "WxH"),
            ("PALMLIGHT_SIZE", "0x480", "WxH"),
            ("PALMLIGHT_BACKEND", "vulkan", "gles1|gles2"),
            ("PALMLIGHT_COLOR_BITS", "24", "16|32"),
            ("PALMLIGHT_FRAMES", "0", "1 or more"),
            ("PALMLIGHT_TIME", "NaN", "SECONDS"),
            ("PALMLIGHT_FULLSCREEN", "maybe", "0|1"),
        ] {
            let error = resolve(&Config::new(""), name, value).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Usage);
            assert!(error.reason().contains(name) && error.remedy().contains(form), "{error}");
        }
    }
}
