//! An image is not its sampler.

use super::*;
use crate::render::backend::gl::bindings::shared as gl;
use crate::render::mock::count_allocations;
use fastrand::Rng;

impl Rig {
    /// The bytes of each mip level that a texture is drawn with.
    fn levels(&mut self, texture: &Texture) -> Vec<Vec<u8>> {
        let cube = self.add_cube(&plain().with_texture(texture)).id();
        let draw = self.draws().remove(0);
        self.scene.remove(cube);
        draw.textures[0].levels.iter().map(|level| level.bytes.to_vec()).collect()
    }
}

#[test]
fn textures_of_one_image_share_its_memory_and_are_each_sampled_their_own_way() {
    on_every_gl(|rig| {
        let smooth = gradient(32, 32);
        let sharp =
            smooth.clone().with_filter(Filter::Nearest).with_wrap(Wrap::Clamp, Wrap::Repeat);
        let cube = Mesh::cube(1.0);
        rig.scene.add_mesh(&cube, &plain().with_texture(&smooth));
        let bytes = rig.draw().gpu_bytes;
        rig.scene.add_mesh(&cube, &plain().with_texture(&sharp));
        assert_eq!(rig.draw().gpu_bytes, bytes);
        let both = plain().with_texture(&sharp).with_layer(LayerSlot::Second, Layer::new(&smooth));
        rig.scene.add_mesh(&cube, &both);
        let sampled = rig.draws().into_iter().flat_map(|draw| draw.textures);
        let (smooth, sharp) = ((gl::LINEAR, gl::REPEAT), (gl::NEAREST, gl::CLAMP_TO_EDGE));
        assert_eq!(
            Vec::from_iter(sampled.map(|it| (it.mag_filter, it.wrap[0]))),
            [smooth, sharp, sharp, smooth]
        );
    });
}

#[test]
fn an_image_that_is_updated_in_parts_is_stored_as_a_new_one_would_be() {
    on_every_gl(|rig| {
        let random = &mut Rng::with_seed(1);
        let samplers: [fn(Texture) -> Texture; 4] = [
            |texture| texture,
            |texture| texture.with_bits(ColorBits::Sixteen),
            |texture| texture.with_wrap(Wrap::Mirror, Wrap::Clamp),
            |texture| texture.with_wrap(Wrap::Clamp, Wrap::Clamp).with_mipmaps(Mipmaps::Off),
        ];
        for ((width, height), sampled) in
            [(32, 8), (20, 13), (128, 4)].into_iter().flat_map(|it| samplers.map(|s| (it, s)))
        {
            let mut bytes = vec![255; (width * height * 4) as usize];
            let texture = Texture::from_rgba(width, height, bytes.clone()).unwrap();
            for updates in [0, 1, 1, 3, 1, 70, 1] {
                for _ in 0..updates {
                    let (x, y) = (random.u32(..width), random.u32(..height));
                    let (across, down) = (random.u32(1..=width - x), random.u32(1..=height - y));
                    let texel =
                        [random.u8(..), random.u8(..), 7, if updates > 1 { 99 } else { 255 }];
                    texture
                        .update(x, y, across, down, &texel.repeat((across * down) as usize))
                        .unwrap();
                    for (x, y) in (x..x + across).flat_map(|x| (y..y + down).map(move |y| (x, y))) {
                        bytes[((y * width + x) * 4) as usize..][..4].copy_from_slice(&texel);
                    }
                }
                let fresh = sampled(Texture::from_rgba(width, height, bytes.clone()).unwrap());
                assert!(rig.levels(&sampled(texture.clone())) == rig.levels(&fresh), "{fresh:?}");
            }
        }
    });
}

#[test]
fn a_small_update_uploads_little_and_allocates_nothing() {
    on_every_gl(|rig| {
        let texture = gradient(64, 64);
        rig.add_cube(&plain().with_texture(&texture));
        let mut frame =
            || (texture.update(8, 8, 2, 2, &[9; 16]).unwrap(), rig.draw().uploaded_bytes).1;
        assert_eq!([frame(), frame(), frame()][2], 16 + 6 * 4);
        assert_eq!(count_allocations(|| (0..100).for_each(|_| _ = frame())), 0);
    });
}

#[test]
fn mip_levels_that_are_given_are_used_and_the_rest_are_made() {
    on_every_gl(|rig| {
        let texture = Texture::from_mip_levels(4, 2, &[&[255; 32], &[100; 8]]).unwrap();
        assert_eq!(rig.levels(&texture), [&[255; 32][..], &[100; 8], &[100; 4]]);
    });
}

#[test]
fn an_update_or_a_mip_level_that_does_not_fit_is_refused() {
    let (texture, target) = (gradient(4, 4), Texture::target(4, 4).unwrap());
    for (result, cause) in [
        (texture.update(3, 0, 2, 1, &[0; 8]), "leave a 4x4"),
        (texture.update(u32::MAX, 0, 2, 1, &[0; 8]), "leave a 4x4"),
        (texture.update(0, 0, 2, 1, &[0; 7]), "7 bytes"),
        (target.update(0, 0, 1, 1, &[0; 4]), "target"),
        (Texture::from_mip_levels(2, 2, &[]).map(drop), "0 levels"),
        (Texture::from_mip_levels(2, 2, &[&[0; 16], &[0; 8]]).map(drop), "1x1"),
    ] {
        assert!(result.unwrap_err().reason().contains(cause), "{cause}");
    }
    assert!(texture.update(4, 4, 0, 0, &[]).is_ok());
}
