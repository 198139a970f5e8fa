//! GL plumbing that the two back ends share.

pub(crate) mod bindings;
