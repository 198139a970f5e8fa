//! Both real back ends on the mock GL, which fails a test for any misuse.

#[cfg(feature = "gltf")]
mod animation;
mod appearance;
mod assets;
mod batching;
mod drawing;
mod images;
mod layers;
mod state;
mod targets;

use super::mock::{self, Draw, Driver, MockGl};
use super::{BACKENDS, Current, Panel, Renderer};
use crate::*;

const SCREEN: UVec2 = UVec2::new(800, 480);

/// A renderer and a scene whose camera is at +5 on Z.
pub(crate) struct Rig {
    renderer: Renderer,
    pub gl: MockGl,
    pub backend: Backend,
    pub driver: Driver,
    pub scene: Scene,
    pub camera: NodeId,
}

fn renderer(backend: Backend) -> Result<Renderer> {
    Renderer::new(backend, &mock::function, ColorBits::ThirtyTwo, super::Limits::NONE)
}

/// Runs a test on each back end, with a usual driver and with the least that is allowed.
pub(crate) fn on_every_gl(test: impl Fn(&mut Rig)) {
    for (&backend, driver) in
        BACKENDS.iter().flat_map(|b| [(b, Driver::Typical), (b, Driver::Bare)])
    {
        println!("on {backend} with the {driver:?} driver");
        let gl = MockGl::new(backend, driver);
        let renderer = renderer(backend).unwrap();
        let mut scene = Scene::new();
        let camera =
            scene.add_camera(Camera::perspective(1.0, 0.1, 100.0)).set_position(Vec3::Z * 5.0).id();
        test(&mut Rig { renderer, gl, backend, driver, scene, camera });
    }
}

impl Rig {
    /// Starts again on a driver that answers this for one of its limits.
    fn set_limit(&mut self, parameter: u32, value: u32) {
        self.gl.lose_context();
        self.gl.set_integer(parameter, value);
        self.renderer = renderer(self.backend).unwrap();
    }

    #[cfg(feature = "cook")]
    pub fn lose_context(&mut self) {
        self.gl.lose_context();
        self.renderer = renderer(self.backend).unwrap();
    }

    fn draw_to(&mut self, views: &[View]) -> Stats {
        self.renderer.begin_frame(upright(SCREEN));
        for view in views {
            self.renderer.draw(&mut self.scene, self.camera, view).unwrap();
        }
        self.renderer.end_frame().unwrap()
    }

    pub fn draw(&mut self) -> Stats {
        self.draw_to(&[View::screen()])
    }

    pub fn draws(&mut self) -> Vec<Draw> {
        self.gl.take_draws();
        self.draw();
        self.gl.take_draws()
    }

    pub fn preload(&mut self) {
        self.renderer.preload(&mut self.scene, u64::MAX).unwrap();
    }

    pub fn add_cube(&mut self, material: &Material) -> NodeMut<'_> {
        self.scene.add_mesh(&Mesh::cube(1.0), material)
    }

    /// Every kind of material on every kind of mesh, under every kind of light.
    fn add_everything(&mut self) {
        let cube = Mesh::cube(1.0);
        let colored =
            cube.geometry().clone().with_colors([Color::RED; 24]).with_second_uvs([Vec2::ONE; 24]);
        let bare = |topology| Geometry::new(topology, [Vec3::ZERO, Vec3::X, Vec3::Y].repeat(2));
        let others =
            [colored, bare(Topology::Triangles), bare(Topology::Lines), bare(Topology::Points)];
        let meshes: Vec<Mesh> =
            others.into_iter().map(|g| Mesh::new(g).unwrap()).chain([cube]).collect();
        let (a, b) = (gradient(100, 60), gradient(16, 16).with_wrap(Wrap::Mirror, Wrap::Clamp));
        let layer = |combine, source| Layer::new(&b).with_combine(combine).with_uv_source(source);
        for base in [Material::lit(Color::GREEN), Material::unlit(Color::rgba(1.0, 0.5, 0.0, 0.5))]
        {
            let (base, textured) = (|| base.clone(), || base.clone().with_texture(&a));
            for material in [
                base(),
                base()
                    .with_specular(Color::WHITE, 30.0)
                    .with_sides(Sides::Both)
                    .with_point_size(4.0),
                base().with_layer(LayerSlot::Second, layer(Combine::Add, UvSource::Screen)),
                textured().with_alpha_mode(AlphaMode::Cutout(0.4)).with_sides(Sides::Back),
                textured().with_layer(LayerSlot::Second, layer(Combine::Detail, UvSource::Second)),
                textured().with_layer(LayerSlot::Second, layer(Combine::Decal, UvSource::First)),
                base().with_alpha_mode(AlphaMode::Blend),
                textured().with_alpha_mode(AlphaMode::TwoPass),
                textured().with_alpha_mode(AlphaMode::Additive),
            ] {
                for mesh in &meshes {
                    let count = self.scene.node_count() as f32;
                    let mut node = self.scene.add_mesh(mesh, &material);
                    node.set_position(Vec3::X * count.sin()).set_scale(Vec3::splat(count.cos()));
                }
            }
        }
        self.scene.add_default_lights();
        for x in 0..5 {
            self.scene.add_light(Light::point(3.0)).set_position(Vec3::X * x as f32);
            self.scene
                .add_light(Light::spot(Vec3::NEG_Z, 0.5, 9.0))
                .set_position(Vec3::Z * x as f32);
        }
        self.scene.set_fog(Fog::linear(Color::WHITE, 1.0, 50.0));
    }
}

pub(crate) fn gradient(width: u32, height: u32) -> Texture {
    let color = |x, y| Color::rgb(x as f32 / width as f32, y as f32 / height as f32, 0.0);
    Texture::from_fn(width, height, color).unwrap()
}

fn upright(size: UVec2) -> Panel {
    Panel { size, rotation: Rotation::None }
}

impl Current for MockGl {
    fn make_current(&mut self, _: &mut Renderer) -> Result<()> {
        Ok(())
    }
}

fn plain() -> Material {
    Material::unlit(Color::WHITE)
}

/// How far in front of the camera a draw's origin is.
fn depth(draw: &Draw) -> f32 {
    draw.clip_from_object.w_axis.w.round()
}
