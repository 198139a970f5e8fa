//! Finds the EGL, GLES and GBM libraries, whose names differ between firmwares.

use super::api::Egl;
use crate::platform::display::{Backend, first_working};
use crate::platform::functions;
use crate::{Error, Result};
use libloading::os::unix::{self, RTLD_NOW};
use std::cell::Cell;
use std::sync::OnceLock;
use std::{env, ffi::OsStr, fs};

/// Where a firmware tells SDL which EGL works. On some, the versioned names are stubs with no driver.
const FIRMWARES_CHOICE: &str = "SDL_VIDEO_EGL_DRIVER";
const EGL_FILES: [&str; 5] =
    ["libEGL.so.1", "libEGL.so", "libmali.so.1", "libmali.so", "libMali.so"];

thread_local! {
    /// The EGL in use: 0 for the one that a variable names, and then `EGL_FILES`.
    static CHOSEN: Cell<Option<usize>> = const { Cell::new(None) };
}

pub(crate) struct LoadedLibrary {
    pub library: libloading::Library,
    file: String,
}

pub(crate) struct LibrarySpec {
    api: &'static str,
    /// Names one file to load in place of `files`.
    variable: &'static str,
    files: &'static [&'static str],
    debian_package: &'static str,
}

const EGL: LibrarySpec = LibrarySpec {
    api: "EGL",
    variable: "PALMLIGHT_EGL_LIBRARY",
    files: &EGL_FILES,
    debian_package: "libegl1",
};

const GLES1: LibrarySpec = LibrarySpec {
    api: "OpenGL ES 1.1",
    variable: "PALMLIGHT_GLES1_LIBRARY",
    files: &["libGLESv1_CM.so.1", "libGLESv1_CM.so", "libGLES_CM.so.1", "libGLES_CM.so"],
    debian_package: "libgles1",
};

const GLES2: LibrarySpec = LibrarySpec {
    api: "OpenGL ES 2.0",
    variable: "PALMLIGHT_GLES2_LIBRARY",
    files: &["libGLESv2.so.2", "libGLESv2.so"],
    debian_package: "libgles2",
};

pub(crate) const GBM: LibrarySpec = LibrarySpec {
    api: "GBM",
    variable: "PALMLIGHT_GBM_LIBRARY",
    files: &["libgbm.so.1", "libgbm.so"],
    debian_package: "libgbm1",
};

impl LibrarySpec {
    fn named(&self) -> Option<std::ffi::OsString> {
        env::var_os(self.variable).filter(|file| !file.is_empty())
    }

    pub fn load(&self) -> Result<LoadedLibrary> {
        if let Some(file) = self.named() {
            return self.load_file(&file);
        }
        // It has to come from the same driver as EGL, so names like EGL's own are tried first.
        let egl = named_egl().map_or("libEGL.so.1", |it| &it.1);
        let (folder, name) = egl.split_at(egl.rfind('/').map_or(0, |at| at + 1));
        let alike = self.files.iter().filter(|file| file.ends_with(".so") == name.ends_with(".so"));
        let whole_driver = name.to_ascii_lowercase().starts_with("libmali").then(|| egl.to_owned());
        let files = whole_driver.into_iter().chain(alike.map(|file| format!("{folder}{file}")));
        let files = files.chain(self.files.iter().map(|&file| file.into()));
        first_working(files, |file| self.load_file(file.as_ref())).expect("each list names a file")
    }

    fn load_file(&self, file: &OsStr) -> Result<LoadedLibrary> {
        let library = functions::open(file).map_err(|error| self.unusable(error))?;
        Ok(LoadedLibrary { library, file: file.to_string_lossy().into() })
    }

    #[cold]
    pub fn unusable(&self, why: impl std::fmt::Display) -> Error {
        let Self { api, variable, debian_package, .. } = self;
        Error::display(
            format!("the {api} library could not be loaded: {why}"),
            format!(
                "install it (on Debian, the package {debian_package}), \
                 or make {variable} name the right file"
            ),
        )
    }
}

/// Mesa loads its driver itself, and unloads it with the display. Each load uses up some of glibc's
/// spare thread-local storage, and on 32-bit ARM the driver crashes once that is gone.
pub(crate) fn keep_mesa_driver() {
    let maps = fs::read("/proc/self/maps").unwrap_or_default();
    let maps = String::from_utf8_lossy(&maps);
    let files = maps.lines().filter_map(|line| Some(&line[line.find('/')?..]));
    for file in files.filter(|file| file.ends_with("_dri.so")) {
        let keep = RTLD_NOW | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
        // SAFETY: nothing is loaded, so no initialiser runs.
        let _ = unsafe { unix::Library::open(Some(file), keep) };
    }
}

/// `None` if there is no such choice.
fn egl_numbered(number: usize) -> Option<Result<&'static (Egl, String)>> {
    static LOADED: [OnceLock<Result<(Egl, String)>>; 1 + EGL_FILES.len()] =
        [const { OnceLock::new() }; _];
    let file = match number.checked_sub(1) {
        None => EGL.named().or(env::var_os(FIRMWARES_CHOICE)).filter(|file| !file.is_empty())?,
        Some(at) => EGL_FILES.get(at).filter(|_| EGL.named().is_none())?.into(),
    };
    let loaded = LOADED[number].get_or_init(|| {
        let LoadedLibrary { library, file } = EGL.load_file(&file)?;
        // SAFETY: a library that exports EGL's names gives them EGL's signatures.
        let egl = unsafe { Egl::find(&library) };
        Ok((egl.map_err(|error| EGL.unusable(format_args!("it lacks EGL 1.4: {error}")))?, file))
    });
    Some(loaded.as_ref().map_err(Error::clone))
}

/// The EGL in use, and the name of its file. Until one has been chosen, it is the first that loads.
pub(super) fn named_egl() -> Result<&'static (Egl, String)> {
    let numbers = CHOSEN.get().map_or(0..=EGL_FILES.len(), |number| number..=number);
    first_working(numbers.filter_map(egl_numbered), |loaded| loaded).expect("one is always named")
}

/// The first success of `attempt` with any of the machine's EGL libraries, which then stays in use.
pub(crate) fn with_any_egl<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let (mut outcome, before) = (attempt(), CHOSEN.get());
    let mut tried = Vec::new();
    while outcome.is_err() && choose_another(&mut tried) {
        outcome = attempt().or(outcome);
    }
    outcome.inspect_err(|_| CHOSEN.set(before))
}

fn choose_another(tried: &mut Vec<usize>) -> bool {
    // Most of the names are links to one library.
    let identity = |loaded: &(Egl, String)| loaded.0.Initialize as usize;
    tried.extend(named_egl().map(identity));
    let is_new = |&number: &usize| {
        egl_numbered(number).and_then(Result::ok).is_some_and(|it| !tried.contains(&identity(it)))
    };
    (0..=EGL_FILES.len()).find(is_new).inspect(|&number| CHOSEN.set(Some(number))).is_some()
}

pub(super) fn egl() -> Result<&'static Egl> {
    Ok(&named_egl()?.0)
}

pub(super) fn gles(backend: Backend) -> Result<libloading::Library> {
    Ok(spec_for(backend).load()?.library)
}

/// Fails unless EGL can be loaded, and the library of a back end that this build has.
pub(crate) fn check() -> Result<()> {
    let built = [
        #[cfg(feature = "gles2")]
        Backend::Gles2,
        #[cfg(feature = "gles1")]
        Backend::Gles1,
    ];
    egl()?;
    first_working(built, gles).transpose().map(drop)
}

/// The name of the back end's API, for messages.
pub(super) fn api_name(backend: Backend) -> &'static str {
    spec_for(backend).api
}

fn spec_for(backend: Backend) -> &'static LibrarySpec {
    match backend {
        Backend::Gles1 => &GLES1,
        Backend::Gles2 => &GLES2,
    }
}
