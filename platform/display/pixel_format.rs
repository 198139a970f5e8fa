//! Turns what `glReadPixels` gives into the pixels of a window or a screen.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    pub const NATIVE: Self = if cfg!(target_endian = "big") { Self::Big } else { Self::Little };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PixelFormat {
    /// The bits of red, green and blue. None is empty.
    pub masks: [u32; 3],
    /// Bits that are set in every pixel: its alpha.
    pub opaque: u32,
    /// From 1 to 4.
    pub pixel_bytes: usize,
    pub order: ByteOrder,
}

impl PixelFormat {
    /// `rgba` has its bottom row first, and `packed` its top row. Padding is left as it is.
    pub fn pack(&self, rgba: &[[u8; 4]], width: usize, packed: &mut [u8], stride: usize) {
        // A size that is known at compile time saves a call to `memcpy` for each pixel.
        let pack_row = match self.pixel_bytes {
            1 => Self::pack_row::<1>,
            2 => Self::pack_row::<2>,
            3 => Self::pack_row::<3>,
            _ => Self::pack_row::<4>,
        };
        for (rgba, packed) in rgba.rchunks(width).zip(packed.chunks_mut(stride)) {
            pack_row(self, rgba, packed);
        }
    }

    fn pack_row<const BYTES: usize>(&self, rgba: &[[u8; 4]], packed: &mut [u8]) {
        // Repeating a byte widens it exactly; the mask keeps as many top bits as the channel has.
        let place = |value: u8, mask: u32| {
            ((u32::from(value) * 0x0101_0101) >> mask.leading_zeros()) & mask
        };
        let [red, green, blue] = self.masks;
        for (&[r, g, b, _], out) in rgba.iter().zip(packed.as_chunks_mut::<BYTES>().0) {
            let pixel = place(r, red) | place(g, green) | place(b, blue) | self.opaque;
            let bytes = match self.order {
                ByteOrder::Little => pixel.to_le_bytes(),
                ByteOrder::Big => (pixel << (32 - 8 * BYTES)).to_be_bytes(),
            };
            *out = *bytes.first_chunk().expect("a pixel has at most four bytes");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{ByteOrder::*, *};

    fn packed_orange(masks: [u32; 3], pixel_bytes: usize, order: ByteOrder) -> Vec<u8> {
        let mut bytes = vec![0; pixel_bytes];
        let pixel_format = PixelFormat { masks, opaque: 0, pixel_bytes, order };
        pixel_format.pack(&[[0xFF, 0x80, 0, 0xFF]], 1, &mut bytes, pixel_bytes);
        bytes
    }

    #[test]
    fn pixels_follow_the_masks_and_the_byte_order() {
        assert_eq!(packed_orange([0xFF_0000, 0xFF00, 0xFF], 4, Little), [0, 0x80, 0xFF, 0]);
        assert_eq!(packed_orange([0xFF_0000, 0xFF00, 0xFF], 3, Big), [0xFF, 0x80, 0]);
        assert_eq!(packed_orange([0xF800, 0x07E0, 0x1F], 2, Big), [0xFC, 0]);
        assert_eq!(packed_orange([0xE0, 0x1C, 0x03], 1, Little), [0xF0]);
        let ten_bit = packed_orange([0x3FF << 20, 0x3FF << 10, 0x3FF], 4, Big);
        assert_eq!(ten_bit, (0x3FF_u32 << 20 | 0x202 << 10).to_be_bytes());
    }
}
