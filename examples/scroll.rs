//! A conveyor belt: the mesh stays still, and its texture matrix moves.

use palmlight::{
    Affine2, App, Camera, Color, LayerSlot, Material, Mesh, Scene, Texture, Vec2, Vec3,
};

fn main() -> palmlight::Result<()> {
    let mut app = App::open("scroll")?;
    let chevrons = Texture::from_fn(256, 256, |x, y| {
        let is_stripe = (x + y.abs_diff(128)) % 256 < 96;
        Color::hex(if is_stripe { 0xffc820 } else { 0x383838 })
    })?;

    let mut scene = Scene::new();
    let material = Material::unlit(Color::WHITE).with_texture(&chevrons);
    let belt = scene.add_mesh(&Mesh::plane(Vec2::new(6.0, 1.5), 1), &material).id();
    let mut camera = scene.add_camera(Camera::perspective(0.8, 0.1, 50.0));
    let camera = camera.set_position(Vec3::new(1.5, 3.0, 4.0)).look_at(Vec3::X * 0.3).id();

    while let Some(mut frame) = app.next_frame()? {
        let offset = Vec2::NEG_X * frame.time().fract() as f32;
        let transform = Affine2::from_scale_angle_translation(Vec2::new(4.0, 1.0), 0.0, offset);
        if let Some(material) = scene.node_mut(belt).material_mut() {
            material.set_texture_transform(LayerSlot::First, transform);
        }
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}
