//! Textures, transparency, lines and points.

use super::*;

fn solid(color: Color) -> Texture {
    Texture::from_fn(2, 2, |_, _| color).unwrap()
}

#[test]
#[ignore = "needs Mesa"]
fn a_texture_of_any_size_has_its_origin_at_the_top_left() {
    on_each_backend(|stage| {
        let sprite =
            quarters(90, 50).with_wrap(Wrap::Clamp, Wrap::Clamp).with_mipmaps(Mipmaps::Off);
        for texture in [
            quarters(64, 64),
            quarters(100, 60),
            quarters(6, 2).with_filter(Filter::Nearest),
            sprite,
        ] {
            stage.add_wall(&textured(&texture));
            assert_quarters(&stage.picture(), [RED, GREEN, BLUE, WHITE]);
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn the_texture_matrix_moves_a_texture_that_repeats_mirrors_or_clamps() {
    on_each_backend(|stage| {
        for (wrap, expected) in [
            (Wrap::Repeat, [RED, GREEN, BLUE, WHITE]),
            (Wrap::Mirror, [GREEN, RED, WHITE, BLUE]),
            (Wrap::Clamp, [GREEN, GREEN, WHITE, WHITE]),
        ] {
            let layer = Layer::new(&quarters(100, 60).with_wrap(wrap, Wrap::Clamp));
            let layer = layer.with_transform(Affine2::from_translation(Vec2::X * 1001.0));
            stage.add_wall(&Material::unlit(Color::WHITE).with_layer(LayerSlot::First, layer));
            assert_quarters(&stage.picture(), expected);
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn the_texture_stack_turns_a_mesh_drawn_without_a_scene() {
    on_each_backend(|stage| {
        let mut stacks = MatrixStacks::new();
        stacks.projection.load(Camera::orthographic(2.0, -1.0, 1.0).projection(Vec2::ONE).unwrap());
        stacks.texture.rotate(Quat::from_rotation_z(90f32.to_radians()));
        let picture = stage.picture_of(|frame, _, _| {
            let material = Material::lit(Color::WHITE).with_texture(&quarters(64, 64));
            let mut canvas = frame.canvas(&View::screen()).unwrap();
            canvas.set_lights(Color::BLACK, &[(Light::sun(Vec3::NEG_Z), Vec3::ZERO)]);
            canvas.draw(&wall(), &material, &stacks).unwrap();
        });
        assert_quarters(&picture, [GREEN, WHITE, RED, BLUE]);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_90x50_cut_out_repeats_in_16_bits_and_in_32() {
    on_each_backend(|stage| {
        stage.scene.set_background(Color::BLUE);
        let left_half = Texture::from_fn(90, 50, |x, y| {
            if y < 25 { Color::RED } else { Color::GREEN }.with_alpha(f32::from(x < 45))
        });
        for bits in [ColorBits::Sixteen, ColorBits::ThirtyTwo] {
            let layer = Layer::new(&left_half.clone().unwrap().with_bits(bits));
            let layer = layer.with_transform(Affine2::from_scale(Vec2::splat(2.0)));
            let material = Material::unlit(Color::WHITE).with_layer(LayerSlot::First, layer);
            stage.add_wall(&material.with_alpha_mode(AlphaMode::Cutout(0.5)));
            let picture = stage.picture();
            for (column, row) in (0..4).flat_map(|column| (0..4).map(move |row| (column, row))) {
                let expected = [[GREEN, RED], [BLUE, BLUE]][column as usize % 2][row as usize % 2];
                assert_pixel(&picture, (8 + 16 * column, 8 + 16 * row), expected);
            }
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn mipmaps_average_a_fine_pattern() {
    on_each_backend(|stage| {
        let stripes =
            Texture::from_fn(512, 512, |x, _| Color::gray(f32::from(x % 4 == 0))).unwrap();
        stage.assert_shows(&wall(), &textured(&stripes), [0.25; 3]);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn the_second_layer_combines_with_the_first() {
    on_each_backend(|stage| {
        let second = Layer::new(&solid(Color::rgba(0.2, 0.5, 1.0, 0.5)));
        for (combine, expected) in [
            (Combine::Detail, [0.32, 0.4, 0.4]),
            (Combine::Multiply, [0.16, 0.2, 0.2]),
            (Combine::Add, [1.0, 0.9, 1.0]),
            (Combine::Decal, [0.5, 0.45, 0.6]),
        ] {
            let first = textured(&solid(Color::rgb(0.8, 0.4, 0.2)));
            stage.assert_shows(
                &wall(),
                &first.with_layer(LayerSlot::Second, second.clone().with_combine(combine)),
                expected,
            );
        }
        let in_green = wall().geometry().clone().with_second_uvs([Vec2::new(0.75, 0.25); 4]);
        let layer = Layer::new(&quarters(8, 8)).with_uv_source(UvSource::Second);
        let material = textured(&solid(Color::gray(0.6))).with_layer(LayerSlot::Second, layer);
        stage.assert_shows(&Mesh::new(in_green).unwrap(), &material, [0.0, 0.6, 0.0]);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn material_vertex_and_texture_colours_multiply_and_each_mode_uses_their_alpha() {
    on_each_backend(|stage| {
        stage.scene.set_background(Color::rgb(0.0, 0.0, 0.8));
        stage.scene.set_ambient(Color::WHITE);
        let mesh = colored_wall(Color::rgba(1.0, 0.5, 0.0, 0.5));
        let color = Color::rgba(0.8, 1.0, 1.0, 0.8);
        for base in [Material::unlit(color), Material::lit(color)] {
            let base = base.with_texture(&solid(Color::rgba(1.0, 0.8, 1.0, 0.5)));
            // Together they make (0.8, 0.4, 0) with an alpha of 0.2.
            for (mode, expected) in [
                (AlphaMode::Opaque, [0.8, 0.4, 0.0]),
                (AlphaMode::Cutout(0.18), [0.8, 0.4, 0.0]),
                (AlphaMode::Cutout(0.22), [0.0, 0.0, 0.8]),
                (AlphaMode::Blend, [0.16, 0.08, 0.64]),
                (AlphaMode::Additive, [0.16, 0.08, 0.8]),
            ] {
                stage.assert_shows(&mesh, &base.clone().with_alpha_mode(mode), expected);
            }
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn glass_blends_from_far_to_near_and_a_nearer_wall_hides_it() {
    on_each_backend(|stage| {
        let glass =
            |color: Color| Material::unlit(color.with_alpha(0.5)).with_alpha_mode(AlphaMode::Blend);
        stage.add_wall(&glass(Color::RED)).set_position(Vec3::Z);
        stage.add_wall(&glass(Color::GREEN));
        stage.assert_middle([0.5, 0.25, 0.0]);
        stage.add_wall(&Material::unlit(Color::BLUE)).set_position(Vec3::Z * 0.5);
        stage.assert_middle([0.5, 0.0, 0.5]);
    });
}

#[test]
#[ignore = "needs Mesa"]
fn lines_and_points_land_on_their_pixels_under_a_2d_camera() {
    on_each_backend(|stage| {
        stage.scene.node_mut(stage.camera).set_camera(Camera::two_d());
        let line =
            Geometry::new(Topology::Lines, [Vec3::new(0.0, 10.5, 0.0), Vec3::new(64.0, 10.5, 0.0)]);
        stage.scene.add_mesh(&Mesh::new(line).unwrap(), &Material::lit(Color::RED));
        let dot = Geometry::new(Topology::Points, [Vec3::new(20.0, 40.0, 0.0)]);
        stage.scene.add_mesh(
            &Mesh::new(dot).unwrap(),
            &Material::unlit(Color::GREEN).with_point_size(6.0),
        );
        let picture = stage.picture();
        for (at, color) in [
            ((30, 10), RED),
            ((30, 11), BLACK),
            ((22, 42), GREEN),
            ((17, 37), GREEN),
            ((23, 40), BLACK),
        ] {
            assert_pixel(&picture, at, color);
        }
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_split_mesh_leaves_no_hole() {
    on_each_backend(|stage| {
        let floor = Mesh::plane(Vec2::splat(2.0), 299);
        assert_eq!(floor.geometry().positions().len(), 90_000);
        stage
            .scene
            .add_mesh(&floor, &Material::unlit(Color::GREEN))
            .pitch(90f32.to_radians(), Space::Local);
        assert!(stage.picture().pixels().all(|pixel| pixel.0 == [0, 255, 0]));
    });
}
