//! The spinning cube of `examples/cube.rs`, for its size. It is unlit, since raylib has no lights.

use raylib::prelude::*;

fn main() {
    let (mut app, thread) = raylib::init().size(800, 480).title("cube").build();
    let mesh = Mesh::gen_mesh_cube(&thread, 1.0, 1.0, 1.0);
    // SAFETY: the model takes the mesh over, and frees it.
    let mesh = unsafe { mesh.make_weak() };
    let cube = app.load_model_from_mesh(&thread, mesh).expect("the mesh is whole");
    let (origin, up) = (Vector3::default(), Vector3::new(0.0, 1.0, 0.0));
    let camera = Camera3D::perspective(Vector3::new(2.0, 1.5, 2.5), origin, up, 45.0);
    while !app.window_should_close() {
        let angle = app.get_time().to_degrees() as f32;
        let mut frame = app.begin_drawing(&thread);
        frame.clear_background(Color::BLACK);
        let scale = Vector3::new(1.0, 1.0, 1.0);
        frame.begin_mode3D(camera).draw_model_ex(&cube, origin, up, angle, scale, Color::ORANGE);
    }
}
