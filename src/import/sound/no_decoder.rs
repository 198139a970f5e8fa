//! Takes the decoder's place in a build that has no sound format.

use super::{Header, SoundSource};
use crate::Result;
use std::convert::Infallible;

pub(crate) struct Decoder {
    pub rate: u32,
    pub claimed_frames: Option<u64>,
    never: Infallible,
}

impl Decoder {
    pub fn new(source: &SoundSource) -> Result<Self> {
        Err(source.lacks_feature())
    }

    pub fn is_stereo(&self) -> bool {
        match self.never {}
    }

    pub fn next(&mut self) -> Result<Option<&[Vec<i16>]>> {
        match self.never {}
    }

    pub fn survey(self) -> Result<Header> {
        match self.never {}
    }
}
