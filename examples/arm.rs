//! A jointed arm, drawn from the matrix stacks with push and pop and no scene.

use palmlight::{App, Camera, Color, Material, MatrixStacks, Mesh, Quat, Vec3, View};

fn main() -> palmlight::Result<()> {
    let mut app = App::open("arm")?;
    let (cube, ball) = (Mesh::cube(1.0), Mesh::sphere(0.24, 24));
    let base = Mesh::cylinder(0.7, 0.2, 32);
    let paint = Material::lit(Color::hex(0xf2a023));
    let steel = Material::lit(Color::hex(0x7c8aa0)).with_specular(Color::gray(0.6), 24.0);
    let mut stacks = MatrixStacks::new();
    stacks.view.look_at(Vec3::new(2.5, 2.5, 4.8), Vec3::new(0.4, 1.4, 0.0), Vec3::Y);

    while let Some(mut frame) = app.next_frame()? {
        let sway = frame.time().sin() as f32;
        stacks.projection.load(Camera::perspective(0.7, 0.1, 50.0).projection(frame.size())?);
        let mut canvas = frame.canvas(&View::screen())?;
        canvas.draw(&base, &steel, &stacks)?;

        stacks.model.push().translate(Vec3::Y * 0.15).rotate(Quat::from_rotation_y(sway));
        for (length, bend) in [(1.4, 0.3), (1.1, -1.2), (0.7, -0.9)] {
            // Each joint starts from where the last one ended.
            stacks.model.rotate(Quat::from_rotation_z(bend + 0.3 * sway));
            canvas.draw(&ball, &steel, &stacks)?;
            // The limb's own stretch must not reach the next joint, so it is pushed and popped.
            stacks.model.push().translate(Vec3::Y * length / 2.0);
            stacks.model.scale(Vec3::new(0.24, length, 0.24));
            canvas.draw(&cube, &paint, &stacks)?;
            stacks.model.pop()?.translate(Vec3::Y * length);
        }
        stacks.model.pop()?;
    }
    Ok(())
}
