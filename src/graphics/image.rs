//! Images: the pixels that textures share, apart from how each samples them.
//!
//! The CPU and the GPU share one small memory, so an image that can be read again lets its texels go once
//! they are uploaded.

use super::mipmaps::{MipChain, MipSpec, resample};
use super::{Extremes, Identity, Opacity, Pixels, Region, Texels, Wrap};
use crate::ledger::Charge;
use crate::{Error, Result};
use ::image::RgbaImage;
use glam::UVec2;
use std::sync::atomic::{AtomicU16, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

const WRAPS: [Wrap; 3] = [Wrap::Clamp, Wrap::Repeat, Wrap::Mirror];

pub(crate) struct Image {
    pub identity: Identity,
    /// A cooked image's texels may be of another size.
    pub size: UVec2,
    /// What its texels took when it was made.
    pub texel_bytes: usize,
    pub charge: Charge,
    /// Whether any model that has the same bytes may be given it.
    pub is_shared: bool,
    kind: Kind,
    store: Mutex<Store>,
    /// That of its pixels, to be read without their lock.
    revision: AtomicU32,
    /// A bit for each pair of wraps that a texture of it has been given.
    wraps: AtomicU16,
    extremes: OnceLock<Extremes>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Rgba,
    Compressed,
    /// Whatever a camera drew into it. With alpha, its colours are premultiplied.
    Target {
        has_alpha: bool,
    },
}

#[derive(Default)]
struct Store {
    texels: Option<Texels>,
    /// Those that wait to be uploaded.
    chains: Vec<Arc<MipChain>>,
    source: Option<ImageSource>,
    is_uploaded: bool,
}

/// The way to an image's texels, once they have been let go.
pub(crate) struct ImageSource {
    /// The memory that it holds itself.
    pub bytes: usize,
    /// It is given any limit on the memory that it may take.
    pub read: Box<dyn Fn(Option<usize>) -> Result<Texels> + Send + Sync>,
}

impl Image {
    pub fn rgba(base: RgbaImage, stored_levels: Vec<RgbaImage>) -> Self {
        Self::new(
            base.dimensions().into(),
            Kind::Rgba,
            Some(Texels::Rgba(Pixels::new(base, stored_levels).into())),
        )
    }

    pub fn compressed(size: UVec2, texels: Texels, extremes: Extremes) -> Self {
        Self { extremes: extremes.into(), ..Self::new(size, Kind::Compressed, Some(texels)) }
    }

    pub fn target(size: UVec2, has_alpha: bool) -> Self {
        Self::new(size, Kind::Target { has_alpha }, None)
    }

    fn new(size: UVec2, kind: Kind, texels: Option<Texels>) -> Self {
        let texel_bytes = texels.as_ref().map_or(0, Texels::bytes);
        let (identity, revision, wraps, extremes) = Default::default();
        let (charge, store) =
            (Charge::new(texel_bytes), Store { texels, ..Store::default() }.into());
        Self {
            identity,
            size,
            texel_bytes,
            charge,
            is_shared: false,
            kind,
            store,
            revision,
            wraps,
            extremes,
        }
    }

    pub fn with_source(self, source: Option<ImageSource>) -> Self {
        self.extremes();
        self.change(|store| store.source = source);
        self
    }

    fn store(&self) -> MutexGuard<'_, Store> {
        self.store.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change<T>(&self, change: impl FnOnce(&mut Store) -> T) -> T {
        let mut store = self.store();
        let result = change(&mut store);
        let chains = store.chains.iter().map(|chain| chain.bytes()).sum::<usize>();
        let source = store.source.as_ref().map_or(0, |source| source.bytes);
        self.charge.set(store.texels.as_ref().map_or(0, Texels::bytes) + chains + source);
        result
    }

    /// As they are now. They are read again if need be, and not kept. A target has none.
    pub fn texels(&self) -> Result<Texels> {
        self.texels_within(None)
    }

    fn texels_within(&self, limit: Option<usize>) -> Result<Texels> {
        match &*self.store() {
            Store { texels: Some(texels), .. } => Ok(texels.clone()),
            Store { source: Some(source), .. } => (source.read)(limit)
                .map_err(|error| error.about(self.charge.file().map_or("a texture", |it| it))),
            _ => Err(Error::argument(
                "a render target has no pixels to read or to update",
                "use a texture of an image",
            )),
        }
    }

    /// Whether its texels can be had without reading them again.
    pub fn is_held(&self) -> bool {
        self.store().texels.is_some()
    }

    /// As [`Self::texels`], decoded and of its own size.
    pub fn pixels(&self) -> Result<Arc<Pixels>> {
        self.pixels_within(None)
    }

    pub fn pixels_within(&self, limit: Option<usize>) -> Result<Arc<Pixels>> {
        Ok(match self.texels_within(limit)? {
            Texels::Rgba(pixels) => pixels,
            Texels::Compressed(chain) => {
                let top = chain.levels().next().map(|level| level.decoded()).unwrap_or_default();
                let base =
                    if chain.size == self.size { top } else { resample::smooth(&top, self.size) };
                Pixels::new(base, Vec::new()).into()
            }
        })
    }

    /// Whether levels are still worth making ahead.
    pub fn lacks_chain(&self, spec: MipSpec, has_mipmaps: bool) -> bool {
        let store = self.store();
        let is_made =
            store.chains.iter().any(|it| it.spec == spec && (it.has_mipmaps || !has_mipmaps));
        self.kind == Kind::Rgba && self.revision() == 0 && !store.is_uploaded && !is_made
    }

    /// `pixels` are its own, which the chain was made from.
    pub fn add_chain(&self, chain: MipChain, pixels: Arc<Pixels>) {
        self.change(|store| {
            if self.revision() == 0 {
                store.chains.retain(|it| it.spec != chain.spec);
                store.chains.push(chain.into());
                store.texels = Some(Texels::Rgba(pixels));
            }
        });
    }

    pub fn has_chains(&self) -> bool {
        !self.store().chains.is_empty()
    }

    pub fn chain(&self, spec: MipSpec) -> Option<Arc<MipChain>> {
        self.store().chains.iter().find(|it| it.spec == spec).cloned()
    }

    /// Lets its texels go if they can be read again and no chain holds them, and gives the bytes that this frees.
    pub fn release(&self) -> usize {
        self.change(|store| {
            let is_needed =
                store.source.is_none() || store.chains.iter().any(|it| it.holds_the_picture());
            store.texels.take_if(|_| !is_needed).map_or(0, |texels| texels.bytes())
        })
    }

    /// If no chain suited the upload, it is drawn in another way than was foreseen, and all of them go.
    pub fn note_uploaded(&self, spec: MipSpec) {
        self.change(|store| {
            let was_foreseen = store.chains.iter().any(|it| it.spec == spec);
            store.chains.retain(|it| was_foreseen && it.spec != spec);
            store.is_uploaded = true;
        });
        self.release();
    }

    pub fn revision(&self) -> u32 {
        self.revision.load(Relaxed)
    }

    /// As its pixels are now.
    pub fn extremes(&self) -> Extremes {
        let find = || self.pixels().map_or(Extremes::OPAQUE, |it| Extremes::of(&it));
        if self.revision() > 0 { find() } else { *self.extremes.get_or_init(find) }
    }

    /// One that can change counts as partly solid.
    pub fn opacity(&self) -> Opacity {
        if self.revision() > 0 || self.is_transparent_target() {
            return Opacity::PartlySolid;
        }
        const SOLID: u8 = (Opacity::SOLID_ALPHA * 255.0) as u8 + 1;
        let Extremes { least_alpha, most_alpha, .. } = self.extremes();
        Opacity::of([least_alpha >= SOLID, most_alpha >= SOLID].into_iter())
    }

    pub fn is_compressed(&self) -> bool {
        self.kind == Kind::Compressed && self.revision() == 0
    }

    pub fn has_alpha_plane(&self) -> bool {
        self.is_compressed() && self.extremes().has_alpha()
    }

    pub fn is_target(&self) -> bool {
        matches!(self.kind, Kind::Target { .. })
    }

    pub fn is_transparent_target(&self) -> bool {
        self.kind == Kind::Target { has_alpha: true }
    }

    /// The region lies within it and is not empty, and `rgba` fills it. From now on it keeps its pixels.
    pub fn update(&self, region: Region, rgba: &[u8]) -> Result<()> {
        let first = (self.revision() == 0).then(|| self.pixels()).transpose()?;
        self.change(|store| {
            if let Some(pixels) = first.filter(|_| self.revision() == 0) {
                *store = Store { texels: Some(Texels::Rgba(pixels)), ..Store::default() };
            }
            if let Some(Texels::Rgba(pixels)) = &mut store.texels {
                Arc::make_mut(pixels).update(region, rgba);
                self.revision.store(pixels.revision, Relaxed);
            }
        });
        Ok(())
    }

    /// A target cannot be stored anew in the middle of a pass, so its wraps have to be known before.
    pub fn note_wrap(&self, wrap: [Wrap; 2]) {
        let [across, down] = wrap.map(|wrap| WRAPS.iter().position(|&it| it == wrap).unwrap_or(0));
        self.wraps.fetch_or(1 << (across * 3 + down), Relaxed);
    }

    pub fn wraps(&self) -> impl Iterator<Item = [Wrap; 2]> + use<> {
        let bits = self.wraps.load(Relaxed);
        (0..9).filter(move |bit| bits >> bit & 1 == 1).map(|bit| [WRAPS[bit / 3], WRAPS[bit % 3]])
    }
}
