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
pub(crate) enum BindingInput {
    Key(KeyCode),
    Axis(Abs, Span),
    InvertedAxis(Abs, Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BindingOutput {
    Button(PadButton),
    /// A trigger's axis also works its button.
    Axis(PadAxis, Span),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mapping {
    pub origin: String,
    pub bindings: Vec<(BindingOutput, BindingInput)>,
}

pub(super) fn whole(axis: PadAxis) -> BindingOutput {
    BindingOutput::Axis(axis, Span::Whole)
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
                BindingOutput::Button(button) => write!(f, " {button:?}="),
                BindingOutput::Axis(axis, span) => write!(f, " {span}{axis:?}="),
            }?;
            match source {
                BindingInput::Key(key) => write!(f, "{key:?}"),
                BindingInput::Axis(axis, span) => write!(f, "{span}{axis:?}"),
                BindingInput::InvertedAxis(axis, span) => write!(f, "{span}{axis:?}~"),
            }?;
        }
        Ok(())
    }
}
