//! A piece of GL state as it was last set, so that no call is repeated.

#[derive(Clone, Copy, Debug)]
pub(super) struct Cached<T>(Option<T>);

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Copy + PartialEq> Cached<T> {
    /// For state whose value in a fresh context the specification gives.
    pub fn known(value: T) -> Self {
        Self(Some(value))
    }

    /// Notes the value, and says whether GL has to be told.
    #[inline]
    #[must_use]
    pub fn change(&mut self, value: T) -> bool {
        self.0.replace(value) != Some(value)
    }

    /// For state that GL has changed by itself.
    pub fn forget(&mut self) {
        self.0 = None;
    }
}
