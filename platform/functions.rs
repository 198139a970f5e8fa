//! Tables of a C library's functions, found at run time.

/// Declares a struct with a pointer for each function, whose symbol is its name after the prefix.
macro_rules! functions {
    ($visibility:vis $set:ident, $prefix:literal { $($name:ident($($argument:ty),*) $(-> $result:ty)?;)* }) => {
        #[allow(non_snake_case)]
        $visibility struct $set {
            $(pub $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl $set {
            /// # Safety
            /// The signatures are those of the library's headers, and it is never unloaded.
            pub unsafe fn find(library: &libloading::Library) -> Result<Self, libloading::Error> {
                // SAFETY: the caller's promises are passed on.
                unsafe {
                    Ok(Self { $($name: std::mem::transmute::<*const (), unsafe extern "C" fn($($argument),*) $(-> $result)?>(
                        $crate::platform::functions::address(library, concat!($prefix, stringify!($name)))?
                    ),)* })
                }
            }
        }
    };
}

pub(super) use functions;

/// One copy for all signatures.
#[inline(never)]
pub(super) fn address(
    library: &libloading::Library,
    name: &str,
) -> Result<*const (), libloading::Error> {
    // SAFETY: the symbol is only taken as an address.
    unsafe { library.get::<*const ()>(name.as_bytes()) }.map(|symbol| *symbol)
}

/// Drivers leave threads and exit handlers behind, so the library is never unloaded.
pub(super) fn open(file: &std::ffi::OsStr) -> Result<libloading::Library, libloading::Error> {
    use libloading::os::unix::{Library, RTLD_NOW};
    // SAFETY: the initialisers of the system's libraries have no preconditions.
    unsafe { Library::open(Some(file), RTLD_NOW | libc::RTLD_NODELETE) }.map(Into::into)
}
