//! Finds the EGL, GLES and GBM libraries, whose names differ between firmwares.

use crate::platform::display::{Backend, first_working};
use crate::{Error, Result};
use libloading::os::unix::{self, RTLD_NOW};
use std::{env, ffi::OsStr, fs, sync::LazyLock};

pub(super) type Egl = khronos_egl::DynamicInstance<khronos_egl::EGL1_4>;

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
    files: &["libEGL.so.1", "libEGL.so"],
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
    pub fn load(&self) -> Result<LoadedLibrary> {
        match env::var_os(self.variable).filter(|file| !file.is_empty()) {
            Some(file) => self.load_file(&file),
            None => first_working(self.files, |file| self.load_file(file.as_ref()))
                .expect("each list names a file"),
        }
    }

    fn load_file(&self, file: &OsStr) -> Result<LoadedLibrary> {
        // Drivers leave threads and exit handlers behind, so a library is never unloaded.
        // SAFETY: a driver library's initialisers have no preconditions.
        let library = unsafe { unix::Library::open(Some(file), RTLD_NOW | libc::RTLD_NODELETE) };
        let library = library.map_err(|error| self.unusable(error))?.into();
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
pub(super) fn keep_mesa_driver() {
    let maps = fs::read("/proc/self/maps").unwrap_or_default();
    let maps = String::from_utf8_lossy(&maps);
    let files = maps.lines().filter_map(|line| Some(&line[line.find('/')?..]));
    for file in files.filter(|file| file.ends_with("_dri.so")) {
        let keep = RTLD_NOW | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
        // SAFETY: nothing is loaded, so no initialiser runs.
        let _ = unsafe { unix::Library::open(Some(file), keep) };
    }
}

/// EGL, and the name of its file.
pub(super) fn named_egl() -> Result<&'static (Egl, String)> {
    static LOADED: LazyLock<Result<(Egl, String)>> = LazyLock::new(|| {
        let LoadedLibrary { library, file } = EGL.load()?;
        // SAFETY: a library that exports EGL's names gives them EGL's signatures.
        let egl = unsafe { Egl::load_required_from(library) }
            .map_err(|error| EGL.unusable(format_args!("it lacks EGL 1.4: {error}")))?;
        Ok((egl, file))
    });
    LOADED.as_ref().map_err(Error::clone)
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
