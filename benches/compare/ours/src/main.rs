//! Palmlight's side, on the public API.

use palmlight::outdoors::{Billboards, Facing, Heightmap, Terrain, Wind};
use palmlight::{
    AlphaMode, App, Camera, Color, Config, DisplayKind, Keep, Material, Mesh, Mipmaps, Model,
    NodeId, Quat, Result, Scene, Texture, Vec2, Vec3,
};
use work::{Frame, HEIGHT, Kind, TEXTURE_SIDE, TURNS, WIDTH, Work};

fn main() -> Result<()> {
    let work = Work::open();
    if work.kind == Kind::Graph { graph(work) } else { draw(work) }
}

fn add_nodes(work: &Work, scene: &mut Scene) -> Result<Vec<NodeId>> {
    let mut nodes = Vec::new();
    for (index, item) in work.items().iter().enumerate() {
        let mut node = scene.add_node();
        node.set_position(item.position.into());
        node.set_rotation(Quat::from_array(work.turns[index % TURNS]));
        node.set_parent(item.parent().map(|parent| nodes[parent]), Keep::Local)?;
        nodes.push(node.id());
    }
    Ok(nodes)
}

fn turn_nodes(work: &Work, frame: &Frame, scene: &mut Scene, nodes: &[NodeId]) {
    for item in work.moving() {
        scene.node_mut(nodes[item]).set_rotation(Quat::from_array(work.turns[frame.turn(item)]));
    }
}

fn graph(work: &Work) -> Result<()> {
    let mut scene = Scene::new();
    let nodes = add_nodes(work, &mut scene)?;
    for frame in work.frames() {
        turn_nodes(work, &frame, &mut scene, &nodes);
        scene.update_transforms();
    }
    work.print_checksum(nodes.iter().map(|&node| scene.node(node).world_position().into()));
    Ok(())
}

fn add_cubes(work: &Work, scene: &mut Scene, material: &Material) -> Result<Vec<NodeId>> {
    let (nodes, cube) = (add_nodes(work, scene)?, Mesh::cube(1.0));
    let is_streamed = std::env::var("BENCH_WAY").is_ok_and(|way| way == "streamed");
    for &node in &nodes {
        let cube = if is_streamed { Mesh::cube(1.0) } else { cube.clone() };
        scene.node_mut(node).set_mesh(&cube, material);
    }
    Ok(nodes)
}

fn add_grass(work: &Work, scene: &mut Scene, material: Material) -> Result<NodeId> {
    let mut grass = Billboards::new(Facing::Upright).with_flexibility(0.5);
    for item in work.items() {
        grass.push(item.position.into(), Vec2::ONE, Color::WHITE);
    }
    // The peers' grass does not sway, so pictures are compared in still air.
    scene.set_wind(Wind::new(Vec3::X, if work.picture().is_some() { 0.0 } else { 5.0 }));
    Ok(scene.add_billboards(&grass, &material.with_alpha_mode(AlphaMode::Cutout(0.5)))?.id())
}

fn add_crowd(work: &Work, scene: &mut Scene, material: &Material) -> Result<Vec<NodeId>> {
    let model = Model::load(std::env::var_os("BENCH_CHARACTER").unwrap_or_default())?;
    let add = |item: &work::Item| {
        let root = scene.add_model(&model).set_position(item.position.into()).id();
        let body = scene.node(root).find("body").expect("the character has a body");
        *scene.node_mut(body).material_mut().expect("its body has a mesh") = material.clone();
        scene.animator_mut(root)?.play("sway")?;
        Ok(root)
    };
    work.items().iter().map(add).collect()
}

fn add_terrain(work: &Work, scene: &mut Scene) -> Result<NodeId> {
    let samples = work.heights().iter().map(|&height| u16::from(height) * 257).collect();
    let heights = Heightmap::from_samples(work.count, work.count, samples)?;
    scene.add_default_lights();
    Ok(scene.add_terrain(&Terrain::new(&heights, work.terrain_size.into())?).id())
}

/// A place on a lap of the terrain, 2 m up. Detail is made near the camera, so a lap fills the pool.
fn on_lap(work: &Work, frame: &Frame, scene: &Scene, terrain: NodeId) -> Vec3 {
    let place = Quat::from_rotation_y(frame.index as f32 * 0.01) * Vec3::X * work.terrain_size[0];
    scene.ground(terrain, place * 0.35).expect("the lap is on the terrain") + Vec3::Y * 2.0
}

fn draw_one_cube(work: &Work, app: &mut App, scene: &mut Scene, camera: NodeId) -> Result<()> {
    let (mesh, material) = (Mesh::cube(1.0), Material::unlit(Color::WHITE));
    let cube = scene.add_mesh(&mesh, &material).set_position(Vec3::NEG_Z * work.near * 2.5).id();
    app.next_frame()?.expect("nothing closes the window").draw(scene, camera)?;
    scene.remove(cube);
    Ok(())
}

fn draw(work: &Work) -> Result<()> {
    let config = Config::new("ours").with_display(DisplayKind::X11).with_size(WIDTH, HEIGHT);
    let mut app = App::open(config)?;
    let mut scene = Scene::new();
    scene.set_background(Color::BLACK);
    let camera = scene.add_camera(Camera::perspective(work.fov, work.near, work.far)).id();
    let texture = Texture::from_rgba(TEXTURE_SIDE, TEXTURE_SIDE, work.texture)?;
    let material = Material::unlit(Color::WHITE).with_texture(&texture.with_mipmaps(Mipmaps::Off));
    let nodes = match work.kind {
        Kind::Grass => vec![add_grass(work, &mut scene, material)?],
        Kind::Skinned => add_crowd(work, &mut scene, &material)?,
        Kind::Terrain => {
            draw_one_cube(work, &mut app, &mut scene, camera)?;
            work.mark_heap();
            vec![add_terrain(work, &mut scene)?]
        }
        Kind::Level => {
            draw_one_cube(work, &mut app, &mut scene, camera)?;
            work.mark_heap();
            vec![
                scene
                    .add_model(&Model::load(std::env::var_os("BENCH_LEVEL").unwrap_or_default())?)
                    .id(),
            ]
        }
        _ => add_cubes(work, &mut scene, &material)?,
    };

    for step in work.frames() {
        let mut frame = app.next_frame()?.expect("nothing closes the window");
        let mut eye = step.eye.into();
        match work.kind {
            Kind::Grass | Kind::Skinned => scene.animate(1.0 / 60.0),
            Kind::Terrain if !step.is_last => eye = on_lap(work, &step, &scene, nodes[0]),
            _ => turn_nodes(work, &step, &mut scene, &nodes),
        }
        scene.node_mut(camera).set_position(eye).look_at(Vec3::ZERO);
        frame.draw(&mut scene, camera)?;
        if step.is_last
            && let Some(path) = work.picture()
        {
            frame.save_screenshot(path)?;
        }
    }
    if let Some(frame) = app.next_frame()? {
        println!("triangles {}", frame.last_stats().triangles);
    }
    Ok(())
}
