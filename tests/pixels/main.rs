//! Real pixels on ES 1.1 and ES 2.0. Each expected colour is worked out from the geometry, so two
//! back ends that are wrong alike fail.

mod agreement;
mod appearance;
mod batching;
mod decals;
mod examples;
#[cfg(feature = "gltf")]
mod kit;
mod lamps;
mod lighting;
mod mixing;
#[cfg(all(feature = "cli", feature = "gltf"))]
mod models;
mod outdoors;
mod overlay;
mod render_scale;
#[cfg(all(feature = "gles1", feature = "gles2"))]
mod shaders;
mod shadows;
#[path = "../support/mod.rs"]
mod support;
mod surfaces;
mod targets;
mod terrain;
mod views;

use image::RgbImage;
use palmlight::*;
use support::{BACKENDS, assert_pixel};

const SIDE: u32 = 64;
const MIDDLE: (u32, u32) = (32, 32);
const BLACK: [f32; 3] = [0.0; 3];
const WHITE: [f32; 3] = [1.0; 3];
const RED: [f32; 3] = [1.0, 0.0, 0.0];
const GREEN: [f32; 3] = [0.0, 1.0, 0.0];
const BLUE: [f32; 3] = [0.0, 0.0, 1.0];

/// A dark scene, and a camera at +5 on Z that sees from -1 to 1 without perspective.
struct Stage {
    app: App,
    scene: Scene,
    camera: NodeId,
}

fn on_each_backend(test: impl Fn(&mut Stage)) {
    on_each_backend_with(Config::new(""), test);
}

/// The Pandora's profile hides ES 1.1's extensions.
fn with_and_without_extensions(test: impl Fn(&mut Stage)) {
    on_each_backend(&test);
    on_each_backend_with(pandora(SIDE, SIDE), test);
}

/// With another screen, and in full colour.
fn pandora(width: u32, height: u32) -> Config {
    let size = RunOption::ALL.iter().find(|option| option.name() == "size").unwrap();
    let config =
        Config::new("").with_profile(Profile::Pandora).with_color_bits(ColorBits::ThirtyTwo);
    config.with_flag(*size, format!("{width}x{height}"))
}

fn on_each_backend_with(config: Config, test: impl Fn(&mut Stage)) {
    stages(config.with_size(SIDE, SIDE)).for_each(|mut stage| test(&mut stage));
}

/// One for each back end.
fn stages(config: Config) -> impl Iterator<Item = Stage> {
    BACKENDS.iter().map(move |&backend| {
        println!("on {backend}");
        let config = config.clone().with_display(DisplayKind::Headless).with_backend(backend);
        let (scene, camera) = dark_scene();
        Stage { app: App::open(config).unwrap(), scene, camera }
    })
}

fn dark_scene() -> (Scene, NodeId) {
    let mut scene = Scene::new();
    scene.set_background(Color::BLACK);
    scene.set_ambient(Color::BLACK);
    let camera =
        scene.add_camera(Camera::orthographic(2.0, 0.1, 50.0)).set_position(Vec3::Z * 5.0).id();
    (scene, camera)
}

impl Stage {
    /// Gives the camera perspective.
    fn look_from(&mut self, from: Vec3, at: Vec3) {
        let lens = Camera::perspective(1.0, 0.2, 300.0);
        self.scene.node_mut(self.camera).set_camera(lens).set_position(from).look_at(at);
    }

    /// Gives the last one's statistics.
    fn play(&mut self, frames: u32) -> Stats {
        for _ in 1..frames {
            self.app.next_frame().unwrap().unwrap().draw(&mut self.scene, self.camera).unwrap();
        }
        let mut frame = self.app.next_frame().unwrap().unwrap();
        frame.draw(&mut self.scene, self.camera).unwrap();
        frame.last_stats()
    }

    /// The pixel that shows a point.
    fn pixel_at(&self, picture: &RgbImage, point: Vec3) -> Option<[u8; 3]> {
        let viewport = Viewport::new(0, 0, picture.width(), picture.height());
        let at = self.scene.projector(self.camera, viewport).unwrap().project(point)?;
        let y = picture.height() as f32 - at.y;
        picture
            .get_pixel_checked(at.x as u32, y as u32)
            .filter(|_| at.x.min(y) >= 0.0)
            .map(|it| it.0)
    }

    /// A square that fills the view.
    fn add_wall(&mut self, material: &Material) -> NodeMut<'_> {
        self.scene.add_mesh(&Mesh::quad(Vec2::splat(2.0)), material)
    }

    fn picture_of(&mut self, draw: impl FnOnce(&mut Frame, &mut Scene, NodeId)) -> RgbImage {
        let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
        let mut frame = self.app.next_frame().unwrap().unwrap();
        draw(&mut frame, &mut self.scene, self.camera);
        frame.save_screenshot(&file).unwrap();
        image::open(&file).unwrap().into_rgb8()
    }

    fn picture(&mut self) -> RgbImage {
        self.picture_of(|frame, scene, camera| frame.draw(scene, camera).unwrap())
    }

    #[track_caller]
    fn assert_middle(&mut self, expected: [f32; 3]) {
        assert_pixel(&self.picture(), MIDDLE, expected);
    }

    /// Shows a mesh for one picture, and checks its middle.
    #[track_caller]
    fn assert_shows(&mut self, mesh: &Mesh, material: &Material, expected: [f32; 3]) {
        let node = self.scene.add_mesh(mesh, material).id();
        self.assert_middle(expected);
        self.scene.remove(node);
    }
}

fn wall() -> Mesh {
    Mesh::quad(Vec2::splat(2.0))
}

fn colored_wall(color: Color) -> Mesh {
    Mesh::new(wall().geometry().clone().with_colors([color; 4])).unwrap()
}

/// Red and green above, blue and white below.
fn quarters(width: u32, height: u32) -> Texture {
    let colors = [Color::RED, Color::GREEN, Color::BLUE, Color::WHITE];
    Texture::from_fn(width, height, |x, y| colors[(x * 2 / width + y * 2 / height * 2) as usize])
        .unwrap()
}

/// Checks top left, top right, bottom left and bottom right.
#[track_caller]
fn assert_quarters(picture: &RgbImage, expected: [[f32; 3]; 4]) {
    for (at, color) in [(16, 48), (48, 48), (16, 16), (48, 16)].into_iter().zip(expected) {
        assert_pixel(picture, at, color);
    }
}

fn textured(texture: &Texture) -> Material {
    Material::unlit(Color::WHITE).with_texture(texture)
}
