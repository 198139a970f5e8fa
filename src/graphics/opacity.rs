//! How opaque the parts of a picture or a mesh are.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Opacity {
    NowhereSolid,
    PartlySolid,
    Solid,
}

impl Opacity {
    /// The least alpha that counts as solid.
    pub const SOLID_ALPHA: f32 = 0.99;
    /// The least alpha at which what is blended casts a shadow.
    pub const CASTING_ALPHA: f32 = 0.5;

    pub fn of(mut is_solid: impl Iterator<Item = bool>) -> Self {
        match is_solid.next() {
            Some(first) if is_solid.any(|other| other != first) => Self::PartlySolid,
            Some(false) => Self::NowhereSolid,
            _ => Self::Solid,
        }
    }
}
