//! The one error type. Every message names the cause and the remedy.

use std::fmt;

/// A result whose error is Palmlight's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and what to do about it.
///
/// ```
/// # use palmlight::*;
/// let error = Texture::load("absent.png").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Io);
/// eprintln!("{error}"); // the cause, and on the next line the remedy
/// ```
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    cause: String,
    remedy: String,
}

/// The class of an [`Error`], for a program that reacts to some of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A run option has a value that means nothing.
    Usage,
    /// The program passed a value that cannot work, such as a near plane of zero.
    InvalidArgument,
    /// A file could not be read or written.
    Io,
    /// A model, an image or a sound is damaged.
    InvalidData,
    /// The input is past one of the documented limits.
    TooLarge,
    /// The build or the library lacks something that was asked for.
    Unsupported,
    /// The display, EGL or the GL driver failed.
    Display,
    /// A replay came to a state other than the recorded one.
    ReplayDiffers,
}

impl Error {
    /// Both parts start in lower case and have no full stop.
    pub(crate) fn new(kind: ErrorKind, cause: impl AsRef<str>, remedy: impl AsRef<str>) -> Self {
        Self::from_text(kind, cause.as_ref(), remedy.as_ref())
    }

    /// One copy for all callers, whose failing branches the compiler then keeps small.
    #[cold]
    #[inline(never)]
    fn from_text(kind: ErrorKind, cause: &str, remedy: &str) -> Self {
        Self(Box::new(Details { kind, cause: printable(cause), remedy: printable(remedy) }))
    }

    pub(crate) fn argument(cause: impl AsRef<str>, remedy: impl AsRef<str>) -> Self {
        Self::new(ErrorKind::InvalidArgument, cause, remedy)
    }

    pub(crate) fn display(cause: impl AsRef<str>, remedy: impl AsRef<str>) -> Self {
        Self::new(ErrorKind::Display, cause, remedy)
    }

    /// Puts the thing that failed, such as a file's name, in front of the cause.
    #[cold]
    pub(crate) fn about(mut self, subject: impl fmt::Display) -> Self {
        self.0.cause = format!("{}: {}", printable(&subject.to_string()), self.0.cause);
        self
    }

    /// For a caller that knows a better one.
    #[cfg(feature = "gltf")]
    pub(crate) fn with_remedy(mut self, remedy: &str) -> Self {
        self.0.remedy = remedy.into();
        self
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What went wrong.
    pub fn reason(&self) -> &str {
        &self.0.cause
    }

    /// What to do about it.
    pub fn remedy(&self) -> &str {
        &self.0.remedy
    }
}

/// Escapes control characters, so that a name from a file cannot drive the terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && character != '\n' {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n  remedy: {}", self.0.cause, self.0.remedy)
    }
}

// A `main` that returns an error prints it with `Debug`, and players read that.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_escapes_in_a_name_stay_text() {
        let error = Error::argument("bad", "mend it").about("a\u{1b}[2J箱.obj");
        assert_eq!(error.to_string(), "a\\u{1b}[2J箱.obj: bad\n  remedy: mend it");
    }
}
