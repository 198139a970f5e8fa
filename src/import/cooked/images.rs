//! A cooked image: an exact PNG, or a mip chain in ETC1.

use super::{Sections, damaged};
use crate::Result;
use crate::graphics::etc1::Compressed;
use crate::graphics::{Extremes, Image, ImageSource, Texels, check_size};
use crate::import::budget::Budget;
use crate::import::images;
use glam::UVec2;

pub(super) fn read(sections: &Sections, number: usize, budget: &mut Budget) -> Result<Image> {
    let mut fields = sections.get(number)?;
    if !fields.flag()? {
        return images::stored_image(fields.0, sections.origin_of(fields.0), budget);
    }
    let [own, size] = [(); 2].map(|()| Ok(UVec2::new(fields.word()?, fields.word()?)));
    let (own, size): (UVec2, UVec2) = (own?, size?);
    let [cutoff, least_alpha, most_alpha] = bytemuck::pod_read_unaligned(fields.bytes(3)?);
    let extremes = Extremes { least_alpha, most_alpha, ..Extremes::OPAQUE };
    let (has_alpha, cutoff) = (extremes.has_alpha(), (cutoff > 0).then_some(cutoff));
    if [own, size].iter().any(|it| check_size(it.x, it.y).is_err())
        || !(size.x.is_power_of_two() && size.y.is_power_of_two())
        || fields.0.len() != Compressed::length(size, has_alpha)
    {
        return Err(damaged("an image's size is wrong"));
    }
    budget.reserve_for::<u8>(fields.0.len())?;
    let texels =
        move |bytes| Texels::Compressed(Compressed { size, has_alpha, cutoff, bytes }.into());
    let source =
        sections.origin_of(fields.0).and_then(|it| it.extent(fields.0)).map(|extent| ImageSource {
            bytes: 0,
            read: Box::new(move |limit| extent.read(&mut Budget::new(limit)).map(texels)),
        });
    Ok(Image::compressed(own, texels(fields.0.to_vec()), extremes).with_source(source))
}
