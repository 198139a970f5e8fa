//! Sets of layers, and the masks that choose among them.

use std::ops::{BitAnd, BitOr, Not};

/// Any of 32 layers. A thing is on some layers, and a mask says which layers count.
///
/// ```
/// use palmlight::Layers;
///
/// const ENEMIES: Layers = Layers::one(1);
/// const SHOTS: Layers = Layers::one(2);
/// assert!((ENEMIES | SHOTS).intersects(!SHOTS));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layers(pub(crate) u32);

impl Layers {
    /// No layer.
    pub const NONE: Self = Self(0);
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);
    /// Layer 0, which all things start on.
    pub const DEFAULT: Self = Self::one(0);

    /// One layer, by its number.
    ///
    /// # Panics
    /// If the number is past 31. In a constant, that is an error at compile time.
    pub const fn one(number: u32) -> Self {
        assert!(number < 32, "layers are numbered from 0 to 31");
        Self(1 << number)
    }

    /// Whether they have a layer in common.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Layers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Layers {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Layers {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}
