//! The order of draws, packed into one integer.
//!
//! ```text
//! bits          | 4     | 8     | 29         | 29            | 29        | 29       |
//! solid queues  | queue | order | image rank | material rank | mesh rank | sequence |
//! blended       | queue | order | sides      | depth, far first          | sequence |
//! the others    | queue | order |                                        | sequence |
//! ```
//!
//! An asset's rank is the sequence of its earliest user, so draws that share state are neighbours.
//! Addresses would do that too, but in another order in each run. `order` is the material's own, and `sides`
//! says on which side of each translucent sheet a draw lies.

const FIELD: u32 = 29;
const ORDER: u32 = 4 * FIELD;
const QUEUE: u32 = ORDER + 8;

/// Opaque first, because a tiling GPU hides surfaces cheaply only until the first cut-out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::render) enum Queue {
    Opaque,
    Cutout,
    /// At the far plane, with no fog.
    Background,
    Decal,
    /// ES 1.1 darkens what is in shadow, decals too.
    Shadow,
    Blended,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::render) struct SortKey(u128);

fn field(value: u32) -> u128 {
    u128::from(value & ((1 << FIELD) - 1))
}

impl SortKey {
    /// In the order of adding alone.
    pub fn new(queue: Queue, sequence: u32) -> Self {
        Self((queue as u128) << QUEUE | field(sequence))
    }

    pub fn with_order(self, order: i8) -> Self {
        Self(self.0 | u128::from(order.abs_diff(i8::MIN)) << ORDER)
    }

    pub fn with_sides(self, sides: u32) -> Self {
        Self(self.0 | field(sides) << (3 * FIELD))
    }

    /// The ranks of its image, its material and its mesh.
    pub fn with_ranks(self, ranks: [u32; 3]) -> Self {
        Self(self.0 | ranks.into_iter().fold(0, |packed, rank| (packed | field(rank)) << FIELD))
    }

    /// Z in the camera's space, which is lower the farther it is.
    pub fn with_depth(self, z: f32) -> Self {
        let bits = (z + 0.0).to_bits();
        let ascending = if bits >> 31 == 0 { bits | 1 << 31 } else { !bits };
        Self(self.0 | u128::from(ascending) << FIELD)
    }

    pub fn is_in(self, queue: Queue) -> bool {
        self.0 >> QUEUE == queue as u128
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_field_outweighs_all_that_follow_it() {
        let (most, opaque) = (u32::MAX, |sequence| SortKey::new(Queue::Opaque, sequence));
        let blended = |z, sequence| SortKey::new(Queue::Blended, sequence).with_depth(z);
        let keys = [
            opaque(most),
            opaque(0).with_ranks([0, 0, 1]),
            opaque(most).with_ranks([0, 0, most]),
            opaque(0).with_ranks([0, 1, 0]),
            opaque(most).with_ranks([0, most, most]),
            opaque(0).with_ranks([1, 0, 0]),
            opaque(most).with_ranks([most; 3]),
            opaque(0).with_order(-127),
            opaque(most).with_order(-1).with_ranks([most; 3]),
            opaque(0).with_order(0),
            opaque(0).with_order(127),
            SortKey::new(Queue::Cutout, 0),
            SortKey::new(Queue::Background, most),
            blended(-9.0, most),
            blended(-1.0, 0),
            blended(0.0, 0),
            blended(-0.0, 1),
            blended(f32::INFINITY, 0),
            blended(-9.0, 0).with_sides(1),
        ];
        assert!(keys.is_sorted_by(|a, b| a < b));
        assert!(keys[10].is_in(Queue::Opaque) && keys[18].is_in(Queue::Blended));
    }
}
