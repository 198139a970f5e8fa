//! Bakes a level's light into a lightmap and light probes, on the desktop.
//!
//! Light is linear here, in units where 1 shows a surface in its own colour. Each random number comes from its texel's
//! place, and nothing is summed across threads, so the same input gives the same bytes.

mod atlas;
mod charts;
mod direct;
mod filter;
mod gather;
mod glow;
pub(super) mod level;
mod lightmap;
mod probes;
mod sampling;
mod seams;
mod sides;
mod surfels;
mod tracer;

use super::gltf::level::LevelFile;
use super::{Format, Input, Loader, locate};
use crate::graphics::{LightProbes, light_of};
use crate::{Color, Error, ErrorKind, Result, Scene};
use atlas::Atlas;
use glam::{Vec2, Vec3};
use image::RgbaImage;
use level::Level;
use rayon::prelude::*;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use tracer::Tracer;

/// Bakes a level's lights, glowing surfaces and sky into it, as `palmlight bake` does. It uses every core.
///
/// ```no_run
/// use palmlight::{Baker, Color, Model};
///
/// let baked = Baker::new().with_sky(Color::hex(0x8090b0)).model("art/level.glb")?;
/// let level = Model::from_bytes(baked.bytes())?;
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Baker {
    resolution: u32,
    samples: u32,
    bounces: u32,
    sky: Option<Color>,
    white: Option<f32>,
}

/// A baked level.
pub struct Baked {
    bytes: Vec<u8>,
    files: Vec<PathBuf>,
    warnings: Vec<String>,
    texel_size: f32,
}

/// What a bake adds to a file.
pub(super) struct Products {
    /// For each part, the faces that it now has.
    pub faces: Vec<Vec<MappedFace>>,
    /// In sRGB, with `intensity` as its white.
    pub lightmap: RgbaImage,
    pub intensity: f32,
    pub probes: LightProbes,
}

pub(super) struct MappedFace {
    /// Its number in its mesh.
    pub triangle: u32,
    pub is_back: bool,
    pub uvs: [Vec2; 3],
}

/// A share of the whole bake.
#[derive(Clone)]
struct Progress<'a>(&'a (dyn Fn(f32) + Sync), Range<f32>);

impl Progress<'_> {
    fn part(&self, Range { start, end }: Range<f32>) -> Self {
        let at = |share: f32| self.1.start + (self.1.end - self.1.start) * share;
        Self(self.0, at(start)..at(end))
    }

    /// Works on every core.
    fn map<T: Send>(&self, count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
        const STEP: usize = 1024;
        let done = AtomicUsize::new(0);
        let report = |&at: &usize| {
            if at % STEP == 0 {
                (self.0)(self.part(0.0..done.fetch_add(STEP, Relaxed) as f32 / count as f32).1.end);
            }
        };
        (0..count).into_par_iter().with_max_len(STEP).inspect(report).map(&work).collect()
    }
}

impl Default for Baker {
    fn default() -> Self {
        Self::new()
    }
}

impl Baker {
    /// A lightmap of 1,024 texels a side, with 96 samples and 8 bounces.
    pub fn new() -> Self {
        Self { resolution: 1024, samples: 96, bounces: 8, sky: None, white: None }
    }

    /// For quick tries: 512 texels a side, with 16 samples.
    pub fn draft() -> Self {
        Self::new().with_resolution(512).with_samples(16)
    }

    /// Whether these are the first 4 KiB of a file that a bake wrote.
    pub fn is_baked(start: &[u8]) -> bool {
        let mark = super::gltf::level::MARK.as_bytes();
        start.starts_with(b"glTF") && start.windows(mark.len()).any(|it| it == mark)
    }

    /// Sets the side of the lightmap, which is rounded up to a power of two from 16 to 2,048.
    #[must_use]
    pub fn with_resolution(self, texels: u32) -> Self {
        Self { resolution: texels.clamp(16, 2048).next_power_of_two(), ..self }
    }

    /// Sets how many rays a texel gathers light with, from 8 to 4,096. That is a mean, as noisy ones get more.
    #[must_use]
    pub fn with_samples(self, rays: u32) -> Self {
        Self { samples: rays.clamp(8, 4096), ..self }
    }

    /// Sets how often light bounces, up to 64.
    #[must_use]
    pub fn with_bounces(self, bounces: u32) -> Self {
        Self { bounces: bounces.min(64), ..self }
    }

    /// Sets the light that comes from all round, in place of the `sky` in the extras of the file's scene.
    #[must_use]
    pub fn with_sky(self, sky: Color) -> Self {
        Self { sky: Some(sky), ..self }
    }

    /// Sets the lux that shows a surface in its own colour. Otherwise that is as [`Model::load`](crate::Model::load) has it.
    #[must_use]
    pub fn with_white(self, lux: f32) -> Self {
        Self { white: Some(1e12f32.min(lux.max(1e-6))), ..self }
    }

    /// Bakes a `.gltf`, `.glb` or `.obj` file. Fails as [`Model::load`](crate::Model::load) does, if it has nothing to bake
    /// or no light reaches that, or if it has more faces than the lightmap has texels.
    pub fn model(&self, path: impl AsRef<Path>) -> Result<Baked> {
        self.model_with_progress(path, |_| {})
    }

    /// As [`Baker::model`], and tells `progress` how far it has come, from 0 to 1. Any thread may call it.
    pub fn model_with_progress(
        &self,
        path: impl AsRef<Path>,
        progress: impl Fn(f32) + Sync,
    ) -> Result<Baked> {
        let (path, loader) = (path.as_ref(), Loader::new().without_preparing());
        // What a game could not load has to fail before the long work.
        let model = loader.model(path)?;
        let bake = || {
            let found = locate::find(path)?;
            let input = Input::open(&found)?;
            if input.is_cooked {
                let remedy = "bake its source, and cook the result";
                return Err(Error::new(ErrorKind::Unsupported, "it is cooked", remedy));
            }
            let file = match Format::of_name(path)? {
                Format::Obj => {
                    let mut scene = Scene::new();
                    scene.add_model(&model);
                    scene.to_glb()?
                }
                _ => input.read_all(&mut loader.budget(), |_| {})?,
            };
            self.bake(file, found.parent().unwrap_or(&found), &progress)
        };
        let mut baked = bake().map_err(|error| error.about(path.display()))?;
        baked.files.extend(model.files().map(PathBuf::from));
        baked.warnings.splice(..0, model.warnings().iter().cloned());
        Ok(baked)
    }

    /// Bakes what [`Scene::to_glb`] writes.
    pub fn scene(&self, scene: &Scene) -> Result<Baked> {
        self.bake(scene.to_glb()?, Path::new(""), &|_| {})
    }

    fn bake(&self, file: Vec<u8>, folder: &Path, progress: &(dyn Fn(f32) + Sync)) -> Result<Baked> {
        let loader = Loader::new().without_preparing();
        let mut draft = loader.draft(vec![folder.into()], |_| {});
        let (source, mut contents) = LevelFile::read(file, self.white, &mut draft)?;
        contents.sky = self.sky.map(|it| it.radiance().map(light_of)).or(contents.sky);
        let mut warnings = Vec::new();
        let mut level = Level::new(contents, &mut warnings)?;
        let tracer = Tracer::new(&level);
        let mut charts = charts::unwrap(&level, self.resolution);
        sides::add_backs(&mut level, &tracer, &mut charts);
        direct::fit_lamps(&mut level, &tracer, &mut warnings);
        let (atlas, owners) = Atlas::new(&level, charts, self.resolution, &mut warnings)?;
        let whole = Progress(progress, 0.0..1.0);
        let surfels = surfels::place(&level, &tracer, &atlas, &owners, &whole.part(0.0..0.06));
        let mut light = gather::Transport::new(&level, &tracer, &atlas, self.samples);
        let lightmap = lightmap::bake(&mut light, &surfels, self.bounces, &whole.part(0.06..0.9));
        if lightmap.image.pixels().all(|it| it.0[..3] == [0; 3]) {
            let remedy = "put a lamp or a glowing surface in it, or open it to the sky, and see that faces point at the light";
            return Err(Error::new(ErrorKind::InvalidData, "no light reaches the level", remedy));
        }
        let lit = lightmap.image.pixels().filter(|it| it.0[..3] != [0; 3]);
        if lit.clone().filter(|it| it.0[..3].contains(&u8::MAX)).count() > lit.count() / 3 {
            warnings.push("much of the level is brighter than can be shown: dim its lights, or raise the lux of white".into());
        }
        let products = Products {
            faces: atlas.mapped_faces(&level),
            probes: probes::bake(&light, lightmap.sun_loss, &whole.part(0.9..1.0)),
            lightmap: lightmap.image,
            intensity: lightmap::intensity(),
        };
        let bytes = source.write(&products, &mut draft)?;
        loader.model_from_bytes(&bytes)?;
        progress(1.0);
        Ok(Baked { bytes, files: Vec::new(), warnings, texel_size: atlas.usual_texel })
    }
}

impl Baked {
    /// The GLB file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The files that it was made from.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(AsRef::as_ref)
    }

    /// What was left out, mended or guessed, one sentence each.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The usual width of a lightmap's texel in the level, in metres.
    pub fn texel_size(&self) -> f32 {
        self.texel_size
    }
}

impl fmt::Debug for Baked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Baked").field("files", &self.files).finish_non_exhaustive()
    }
}

fn luminance(light: Vec3) -> f32 {
    light.element_sum() / 3.0
}
