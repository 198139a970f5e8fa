//! The hot loops that feed only the picture, and so may round differently from CPU to CPU.

mod pose;

pub(crate) use pose::pose_vertices;
