//! A mirror: the camera is reflected in its plane, and that picture is shown on its glass.

use palmlight::{
    App, Camera, Color, Layer, LayerSlot, Material, Mesh, Plane, Scene, Space, Texture, UvSource,
    Vec2, Vec3, View,
};

fn main() -> palmlight::Result<()> {
    let mut app = App::open("mirror")?;
    let mut scene = Scene::new();
    scene.add_default_lights();
    scene.add_mesh(&Mesh::plane(Vec2::splat(7.0), 1), &Material::lit(Color::hex(0x6f9a78)));
    let gold = Material::lit(Color::hex(0xf0b030)).with_specular(Color::gray(0.7), 20.0);
    let mut ring = scene.add_mesh(&Mesh::torus(0.55, 0.2, 40), &gold);
    let ring = ring.set_position(Vec3::Y * 0.9).pitch(1.0, Space::Local).id();
    let cone = Mesh::cone(0.4, 1.2, 32);
    scene
        .add_mesh(&cone, &Material::lit(Color::hex(0xe04838)))
        .set_position(Vec3::new(-1.8, 0.6, 0.0));

    let (center, reflection) = (Vec3::new(0.0, 1.3, -1.5), Texture::target(512, 256)?);
    let in_mirror = View::texture(&reflection).with_mirror(Plane::new(center, Vec3::Z));
    let layer = Layer::new(&reflection).with_uv_source(UvSource::Screen);
    let glass = Material::unlit(Color::hex(0xd0e8ff)).with_layer(LayerSlot::First, layer);
    scene.add_mesh(&Mesh::quad(Vec2::new(5.0, 2.2)), &glass).set_position(center);
    let border = Mesh::cuboid(Vec3::new(5.3, 2.55, 0.1));
    scene
        .add_mesh(&border, &Material::lit(Color::hex(0x8a5a38)))
        .set_position(center - Vec3::Z * 0.08);

    let mut camera = scene.add_camera(Camera::perspective(0.7, 0.5, 50.0));
    let camera =
        camera.set_position(Vec3::new(2.8, 2.2, 4.5)).look_at(Vec3::new(0.0, 0.9, -0.5)).id();
    while let Some(mut frame) = app.next_frame()? {
        scene.node_mut(ring).yaw(frame.dt(), Space::World);
        frame.draw_to(&in_mirror, &mut scene, camera)?;
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}
