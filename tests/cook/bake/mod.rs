//! Baked light. Levels are built as scenes, and what is baked is read back as another viewer would read it.

mod files;
mod light;
mod play;

use image::RgbaImage;
use palmlight::*;
use serde_json::Value;

fn quick(resolution: u32) -> Baker {
    Baker::new().with_resolution(resolution).with_samples(16)
}

fn white() -> Material {
    Material::lit(Color::WHITE)
}

fn srgb(light: f32) -> f32 {
    if light < 0.0031308 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

fn linear(srgb: f32) -> f32 {
    if srgb < 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}

fn add_floor<'a>(scene: &'a mut Scene, side: f32, material: &Material) -> NodeMut<'a> {
    scene.add_mesh(&Mesh::plane(Vec2::splat(side), 1), material)
}

fn add_block(scene: &mut Scene, material: &Material, from: [f32; 3], to: [f32; 3]) {
    let bounds = Bounds::new(from.into(), to.into());
    scene.add_mesh(&Mesh::cuboid(bounds.size()), material).set_position(bounds.center());
}

/// The six faces of a box, turned inwards: -X, +X, the floor, the ceiling, -Z and +Z.
fn add_room(scene: &mut Scene, size: Vec3, materials: [&Material; 6]) {
    let inwards = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
    for (normal, material) in inwards.into_iter().zip(materials) {
        let turn = if normal == Vec3::NEG_Z {
            Quat::from_rotation_y(std::f32::consts::PI)
        } else {
            Quat::from_rotation_arc(Vec3::Z, normal)
        };
        let quad = Mesh::quad((turn.inverse() * size).abs().truncate());
        scene
            .add_mesh(&quad, material)
            .set_rotation(turn)
            .set_position((Vec3::Y - normal) * size / 2.0);
    }
}

/// Two rooms of 3x2.5x3 m, on each side of a wall of 10 cm across X = 0, with one floor and one ceiling.
fn two_rooms(has_door: bool) -> Scene {
    let (mut scene, material) = (Scene::new(), Material::lit(Color::gray(0.8)));
    add_room(&mut scene, Vec3::new(6.1, 2.5, 3.0), [&material; 6]);
    add_block(
        &mut scene,
        &material,
        [-0.05, 0.0, -1.5],
        [0.05, 2.5, if has_door { -0.5 } else { 0.5 }],
    );
    add_block(&mut scene, &material, [-0.05, 0.0, 0.5], [0.05, 2.5, 1.5]);
    scene
}

fn split(glb: &[u8]) -> (Value, &[u8]) {
    let end = 20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    (serde_json::from_slice(&glb[20..end]).unwrap(), &glb[end + 8..])
}

fn edited(glb: &[u8], edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    let (mut json, binary) = split(glb);
    edit(&mut json);
    let mut text = json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |count: usize| (count as u32).to_le_bytes();
    let length = word(28 + text.len() + binary.len());
    [
        b"glTF",
        &word(2)[..],
        &length,
        &word(text.len()),
        b"JSON",
        &text,
        &word(binary.len()),
        b"BIN\0",
        binary,
    ]
    .concat()
}

fn bake_bytes(baker: Baker, glb: &[u8]) -> Result<Baked> {
    let file = tempfile::Builder::new().suffix(".glb").tempfile().unwrap();
    std::fs::write(&file, glb).unwrap();
    baker.model(&file)
}

fn scene_of(bytes: &[u8]) -> Scene {
    let mut scene = Scene::new();
    scene.add_model(&Model::from_bytes(bytes).unwrap());
    scene
}

/// A lightmap, read by the rules of `MOZ_lightmap`.
struct Meter {
    scene: Scene,
    image: RgbaImage,
    intensity: f32,
}

impl Meter {
    fn new(baked: &Baked) -> Self {
        let (json, binary) = split(baked.bytes());
        let number = |value: &Value| value.as_u64().unwrap() as usize;
        let mut maps = json["materials"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| &it["extensions"]["MOZ_lightmap"]);
        let map = maps.find(|it| it.is_object()).unwrap();
        let image = &json["images"][number(&json["textures"][number(&map["index"])]["source"])];
        let view = &json["bufferViews"][number(&image["bufferView"])];
        let image = image::load_from_memory(
            &binary[number(&view["byteOffset"])..][..number(&view["byteLength"])],
        );
        Self {
            scene: scene_of(baked.bytes()),
            image: image.unwrap().into_rgba8(),
            intensity: map["intensity"].as_f64().unwrap() as f32,
        }
    }

    /// On the face at a point that has this normal. 1 shows a surface in its own colour.
    fn light(&self, point: impl Into<Vec3>, normal: Vec3) -> Vec3 {
        let point = point.into();
        let uv = self.scene.nodes().find_map(|node| {
            let geometry =
                node.mesh().filter(|_| node.material().unwrap().lightmap().is_some())?.geometry();
            geometry.indices().unwrap().chunks(3).find_map(|corners| {
                let [a, b, c] = [0, 1, 2]
                    .map(|at| node.local_to_world(geometry.positions()[corners[at] as usize]));
                let weights = Mat3::from_cols(b - a, c - a, normal).inverse() * (point - a);
                let [p, q, r] = [0, 1, 2].map(|at| geometry.second_uvs()[corners[at] as usize]);
                let faces =
                    (b - a).cross(c - a).dot(normal) * node.world_matrix().determinant() > 0.0;
                let is_on = weights.z.abs() < 1e-3
                    && weights.x.min(weights.y) > -1e-5
                    && weights.x + weights.y < 1.00001;
                (faces && is_on).then(|| p + (q - p) * weights.x + (r - p) * weights.y)
            })
        });
        let at =
            uv.unwrap_or_else(|| panic!("no face is at {point}")) * self.image.width() as f32 - 0.5;
        let taps = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|step| {
            let texel = (at.floor() + step).as_uvec2().min(UVec2::splat(self.image.width() - 1));
            let [r, g, b, _] = self.image[(texel.x, texel.y)].0.map(f32::from);
            Vec3::new(r, g, b) / 255.0 * (1.0 - (step - at.fract_gl()).abs()).element_product()
        });
        taps.into_iter().sum::<Vec3>().map(linear) * self.intensity
    }

    /// What white shows as, out of 255.
    fn shown(&self, point: impl Into<Vec3>, normal: Vec3) -> f32 {
        srgb(self.light(point, normal).max_element()) * 255.0
    }

    #[track_caller]
    fn assert_light(&self, point: impl Into<Vec3> + Copy, normal: Vec3, expected: f32) {
        let found = self.light(point, normal).x;
        println!("{}: {found:.4}, against {expected:.4}", point.into());
        assert!((found / expected - 1.0).abs() < 0.05);
    }
}
