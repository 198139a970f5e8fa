//! Which of a pad's codes drives which control of the common layout.

use crate::platform::input::{PadAxis, PadButton};
use evdev::{AbsoluteAxisCode as Abs, KeyCode};
use std::fmt;

/// A part of an axis, with the kernel's signs: down and right are positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Span {
    Whole,
    Positive,
    Negative,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Key(KeyCode),
    Axis(Abs, Span),
    InvertedAxis(Abs, Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Button(PadButton),
    /// A trigger's axis also works its button.
    Axis(PadAxis, Span),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mapping {
    pub origin: String,
    pub bindings: Vec<(Target, Source)>,
}

pub(super) fn whole(axis: PadAxis) -> Target {
    Target::Axis(axis, Span::Whole)
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Whole => "",
            Self::Positive => "+",
            Self::Negative => "-",
        })
    }
}

impl fmt::Display for Mapping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:", self.origin)?;
        for (target, source) in &self.bindings {
            match target {
                Target::Button(button) => write!(f, " {button:?}="),
                Target::Axis(axis, span) => write!(f, " {span}{axis:?}="),
            }?;
            match source {
                Source::Key(key) => write!(f, "{key:?}"),
                Source::Axis(axis, span) => write!(f, "{span}{axis:?}"),
                Source::InvertedAxis(axis, span) => write!(f, "{span}{axis:?}~"),
            }?;
        }
        Ok(())
    }
}
