//! How meshes and textures reach the GPU and leave it.

use super::*;
use crate::render::backend::gl::bindings::shared as gl;

/// 32-bit indices would be a violation, and truncated ones would move corners.
#[test]
fn a_mesh_of_70_000_vertices_draws_whole_with_or_without_indices() {
    let positions: Vec<Vec3> =
        (0..70_002).map(|n| Vec3::new(n as f32 / 7e4, (n % 3) as f32, 0.0)).collect();
    let scattered: Vec<u32> = (0..140_004u64).map(|n| (n * 7919 % 70_002) as u32).collect();
    for topology in [Topology::Triangles, Topology::Lines, Topology::Points] {
        let in_order = Geometry::new(topology, positions.clone());
        let indexed = in_order.clone().with_indices(scattered.clone());
        let corners = scattered.iter().map(|&index| positions[index as usize]).collect();
        for (geometry, expected) in [(in_order, positions.clone()), (indexed, corners)] {
            let mesh = Mesh::new(geometry).unwrap();
            on_every_gl(|rig| {
                rig.scene.add_mesh(&mesh, &plain());
                assert!(
                    rig.draws()
                        .into_iter()
                        .flat_map(|draw| draw.positions)
                        .eq(expected.iter().copied())
                );
            });
        }
    }
}

/// The mock refuses a texture that a driver would sample as black.
#[test]
fn a_repeating_mipmapped_100x60_texture_is_resized() {
    on_every_gl(|rig| {
        rig.add_cube(&plain().with_texture(&gradient(100, 60)));
        let texture = rig.draws().remove(0).textures.remove(0);
        let (size, levels) =
            if rig.driver == Driver::Bare { ((64, 64), 7) } else { ((128, 64), 8) };
        assert_eq!(
            (texture.size, texture.levels.len(), texture.wrap),
            (size.into(), levels, [gl::REPEAT; 2])
        );
        let middle = &texture.levels[levels - 1].bytes;
        assert!(middle[0].abs_diff(127) < 4 && middle[1].abs_diff(126) < 4, "{middle:?}");
    });
}

#[test]
fn sixteen_bits_are_565_or_4444_and_take_half_the_memory() {
    on_every_gl(|rig| {
        for (alpha, kind, packed) in
            [(1.0, gl::UNSIGNED_SHORT_5_6_5, 0xfc00u16), (0.2, gl::UNSIGNED_SHORT_4_4_4_4, 0xf803)]
        {
            let orange = Texture::from_fn(2, 1, |_, _| Color::rgba(1.0, 0.5, 0.0, alpha)).unwrap();
            let node =
                rig.add_cube(&plain().with_texture(&orange.with_bits(ColorBits::Sixteen))).id();
            let level = rig.draws().remove(0).textures.remove(0).levels.remove(0);
            assert_eq!((level.kind, &level.bytes[..]), (kind, &packed.to_ne_bytes().repeat(2)[..]));
            rig.scene.remove(node);
        }
    });
}

#[test]
fn a_texture_past_the_drivers_limit_is_scaled_down() {
    on_every_gl(|rig| {
        let wide = gradient(5000, 2).with_wrap(Wrap::Clamp, Wrap::Clamp).with_mipmaps(Mipmaps::Off);
        rig.add_cube(&plain().with_texture(&wide));
        let level = rig.draws().remove(0).textures.remove(0).levels.remove(0);
        assert_eq!(level.size, UVec2::new(if rig.driver == Driver::Bare { 64 } else { 2048 }, 2));
        assert!(level.bytes[0] < 4 && level.bytes[level.bytes.len() - 4] > 251);
    });
}

#[test]
fn textures_of_every_shape_and_sampler_are_complete() {
    on_every_gl(|rig| {
        for (width, height) in [(1, 1), (1, 70), (3, 2), (130, 1), (65, 63)] {
            for (wrap, mipmaps) in [Wrap::Clamp, Wrap::Mirror, Wrap::Repeat]
                .into_iter()
                .flat_map(|w| [(w, Mipmaps::Off), (w, Mipmaps::Nearest)])
            {
                let texture =
                    gradient(width, height).with_wrap(wrap, Wrap::Clamp).with_mipmaps(mipmaps);
                rig.add_cube(&plain().with_texture(&texture));
            }
        }
        assert_eq!(rig.draws().iter().filter(|draw| draw.textures.len() == 1).count(), 30);
    });
}

#[test]
fn shared_assets_upload_once_and_are_freed_after_their_last_user() {
    on_every_gl(|rig| {
        let (mesh, material) = (Mesh::cube(1.0), plain().with_texture(&gradient(2, 2)));
        let [first, second] = [(); 2].map(|()| rig.scene.add_mesh(&mesh, &material).id());
        drop((mesh, material));
        let bytes = 24 * 20 + 36 * 2 + (4 + 1) * 4;
        assert_eq!(
            rig.draw(),
            Stats {
                draw_calls: 2,
                triangles: 24,
                uploaded_bytes: bytes,
                gpu_bytes: bytes,
                main_bytes: 0
            }
        );
        assert_eq!(rig.gl.live_objects().bytes as u64, bytes);
        rig.scene.remove(first);
        assert_eq!(
            rig.draw(),
            Stats {
                draw_calls: 1,
                triangles: 12,
                uploaded_bytes: 0,
                gpu_bytes: bytes,
                main_bytes: 0
            }
        );
        rig.scene.remove(second);
        assert_eq!(rig.draw(), Stats::default());
        let left = rig.gl.live_objects();
        assert_eq!((left.buffers, left.textures), (0, 0));
    });
}

#[test]
fn a_recycled_name_never_shows_the_asset_that_had_it() {
    on_every_gl(|rig| {
        for size in [1, 2, 4, 8] {
            let material = plain().with_texture(&gradient(size, size));
            let node = rig.scene.add_mesh(&Mesh::cube(size as f32), &material).id();
            let draw = rig.draws().remove(0);
            assert_eq!((draw.positions[0].z * 2.0, draw.textures[0].size.x), (size as f32, size));
            rig.scene.remove(node);
        }
    });
}

#[test]
fn an_edited_mesh_is_drawn_as_it_now_is() {
    on_every_gl(|rig| {
        let node = rig.add_cube(&Material::lit(Color::WHITE)).id();
        for corners in [3, 90_000, 0, 6] {
            let positions: Vec<Vec3> =
                (0..corners).map(|n| Vec3::AXES[n % 3] / (1 + corners) as f32).collect();
            let edit = |geometry: &mut Geometry| {
                *geometry = Geometry::new(Topology::Triangles, positions.clone())
            };
            rig.scene.node_mut(node).mesh_mut().unwrap().edit(edit).unwrap();
            assert!(rig.draws().into_iter().flat_map(|draw| draw.positions).eq(positions));
        }
        assert_eq!(rig.draw().gpu_bytes, rig.gl.live_objects().bytes as u64);
    });
}

#[test]
fn normals_are_derived_only_once_a_mesh_is_lit() {
    on_every_gl(|rig| {
        let mesh =
            Mesh::new(Geometry::new(Topology::Triangles, [Vec3::ZERO, Vec3::X, Vec3::Y])).unwrap();
        rig.scene.add_mesh(&mesh, &plain());
        rig.scene.add_default_lights();
        assert_eq!(rig.draw().gpu_bytes, 3 * 12);
        rig.scene.add_mesh(&mesh, &Material::lit(Color::WHITE));
        let normals = rig.draws()[1].array("a_normal").unwrap();
        assert!(normals.iter().all(|normal| normal.truncate().abs_diff_eq(Vec3::Z, 0.01)));
        assert_eq!(rig.draw().uploaded_bytes, 0);
    });
}

#[test]
fn running_out_of_memory_is_seen_among_other_errors_and_reported_once() {
    on_every_gl(|rig| {
        rig.add_cube(&plain());
        rig.gl.raise(&[gl::OUT_OF_MEMORY, gl::OUT_OF_MEMORY, gl::INVALID_ENUM]);
        rig.renderer.begin_frame(upright(SCREEN));
        let error = rig.renderer.draw(&mut rig.scene, rig.camera, &View::screen()).unwrap_err();
        assert!(error.to_string().contains("no memory left for a mesh"), "{error}");
        assert_eq!(rig.draw().draw_calls, 1);
    });
}

#[test]
fn translucent_nodes_that_share_a_coloured_mesh_upload_nothing_when_still_and_allocate_nothing_when_fading()
 {
    on_every_gl(|rig| {
        let mesh =
            Mesh::new(Mesh::cube(1.0).geometry().clone().with_colors([Color::RED; 24])).unwrap();
        let glass =
            |alpha| Material::lit(Color::WHITE.with_alpha(alpha)).with_alpha_mode(AlphaMode::Blend);
        let nodes = Vec::from_iter(
            (1..=10).map(|n| rig.scene.add_mesh(&mesh, &glass(n as f32 / 12.0)).id()),
        );
        rig.draw();
        assert_eq!(rig.draw().uploaded_bytes, 0);
        let mut fade = |step: u8| {
            rig.scene.node_mut(nodes[3]).set_opacity(0.9 - f32::from(step) / 50.0);
            rig.draw();
        };
        (0..5).for_each(&mut fade);
        assert_eq!(mock::count_allocations(|| (5..30).for_each(&mut fade)), 0);
    });
}
