//! The one layout that every pad is mapped to.

/// A button of a pad, by its place and not by its label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PadButton {
    /// The bottom face button.
    South,
    /// The right face button.
    East,
    /// The left face button.
    West,
    /// The top face button.
    North,
    /// Up on the d-pad.
    Up,
    /// Down on the d-pad.
    Down,
    /// Left on the d-pad.
    Left,
    /// Right on the d-pad.
    Right,
    /// L1.
    LeftShoulder,
    /// R1.
    RightShoulder,
    /// L2. An analogue one is down past half way.
    LeftTrigger,
    /// R2. An analogue one is down past half way.
    RightTrigger,
    /// The left stick, pressed in.
    LeftStick,
    /// The right stick, pressed in.
    RightStick,
    /// Start, or Options.
    Start,
    /// Select, or Back.
    Select,
    /// The maker's own button.
    Home,
}

/// An axis of a pad. Sticks run from -1 to 1, with right and up positive; triggers from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PadAxis {
    /// The left stick, sideways.
    LeftX,
    /// The left stick, up and down.
    LeftY,
    /// The right stick, sideways.
    RightX,
    /// The right stick, up and down.
    RightY,
    /// L2. A digital one gives 0 or 1.
    LeftTrigger,
    /// R2. A digital one gives 0 or 1.
    RightTrigger,
}

impl PadButton {
    /// A recording numbers them in this order.
    #[rustfmt::skip]
    pub(crate) const ALL: [Self; 17] = {
        use PadButton::*;
        [
            South, East, West, North, Up, Down, Left, Right, LeftShoulder, RightShoulder, LeftTrigger,
            RightTrigger, LeftStick, RightStick, Start, Select, Home,
        ]
    };
}

impl PadAxis {
    /// A recording numbers them in this order.
    pub(crate) const ALL: [Self; 6] = [
        Self::LeftX,
        Self::LeftY,
        Self::RightX,
        Self::RightY,
        Self::LeftTrigger,
        Self::RightTrigger,
    ];

    /// A trigger is both.
    pub(crate) fn as_button(self) -> Option<PadButton> {
        match self {
            Self::LeftTrigger => Some(PadButton::LeftTrigger),
            Self::RightTrigger => Some(PadButton::RightTrigger),
            _ => None,
        }
    }
}

pub(crate) const MAX_PADS: usize = 8;

/// A pad's number, below `MAX_PADS`. A new pad takes the lowest that is free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PadSlot(pub u8);
