//! `palmlight view`: shows a model.

use crate::framing::Framing;
use crate::playlist::Playlist;
use crate::{Failure, run_options};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use palmlight::{App, Color, Keep, Key, Loader, Model, NodeId, Scene, Shadows};
use std::path::PathBuf;

const BACKGROUND: Color = Color::hex(0x4a505c);

pub fn command() -> Command {
    let model = Arg::new("MODEL").required(true).value_parser(value_parser!(PathBuf));
    let camera =
        Arg::new("camera").long("camera").value_name("N").value_parser(value_parser!(usize));
    Command::new("view")
        .about("Show a glTF, GLB or OBJ model")
        .after_help(
            "Orbit:       arrows, a drag, the left stick or the d-pad\n\
             Zoom:        + and -, the wheel, the right stick or the shoulder buttons\n\
             Reset:       R, or the top button\n\
             Animations:  Space and Backspace, or the bottom and left buttons\n\
             Quit:        Esc, or hold Start and Select",
        )
        .arg(model.help("The file to show"))
        .arg(camera.help("Look through the file's camera N, counted from 0"))
        .arg(
            Arg::new("animation")
                .long("animation")
                .value_name("NAME")
                .help("Play this animation, and not the first"),
        )
        .arg(
            Arg::new("variant")
                .long("variant")
                .value_name("NAME")
                .help("Show this variant's materials"),
        )
        .arg(
            Arg::new("shadows")
                .long("shadows")
                .action(ArgAction::SetTrue)
                .help("Have every mesh cast and receive the brightest sun's shadow"),
        )
}

pub fn run(arguments: &ArgMatches) -> Result<(), Failure> {
    let path = arguments.get_one::<PathBuf>("MODEL").expect("clap requires it");
    let variant = arguments.get_one::<String>("variant");
    let loader = variant.map_or(Loader::new(), |name| Loader::new().with_variant(name));
    let model = crate::progress::load(path, &loader)?;
    run_options::protect(model.files(), arguments)?;
    model.warnings().iter().for_each(|warning| eprintln!("palmlight: warning: {warning}"));

    let mut scene = Scene::new();
    scene.set_background(BACKGROUND);
    scene.set_ambient(Color::gray(0.35));
    let root = scene.add_model(&model).id();
    scene.update_transforms();
    let animation = arguments.get_one::<String>("animation").map(String::as_str);
    if animation.is_some() && model.animations().is_empty() {
        return Err(Failure::new("the model has no animation", "leave out `--animation`"));
    }
    let mut playlist = Playlist::start(&mut scene, &model, root, animation)?;
    let swept = playlist.as_ref().map(|playlist| playlist.sweep(&mut scene)).transpose()?.flatten();
    let (camera, mut framing) = match arguments.get_one::<usize>("camera") {
        Some(&number) => (camera_of_file(&scene, root, &model, number)?, None),
        None => (scene.add_node().id(), Some(Framing::around(scene.node(root), swept))),
    };
    if !model.is_baked() && scene.nodes().all(|node| node.light().is_none()) {
        // They turn with the camera, so that no side of the model is dark.
        scene.add_default_lights().set_parent(camera, Keep::Local)?;
    }
    if arguments.get_flag("shadows") {
        switch_on_shadows(&mut scene, root);
    }

    let title = path.file_name().unwrap_or_default().to_string_lossy();
    let mut app = App::open(run_options::config(&title, arguments))?;
    while let Some(mut frame) = app.next_frame()? {
        if frame.input().pressed(Key::Escape) {
            frame.quit();
        }
        if let Some(playlist) = &mut playlist {
            playlist.play(&mut scene, &frame)?;
        }
        if let Some(framing) = &mut framing {
            framing.update(&mut scene, camera, &frame);
        }
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

fn switch_on_shadows(scene: &mut Scene, root: NodeId) {
    scene.set_shadows(Shadows::new().with_distance(f32::INFINITY).with_resolution(1024));
    scene.node_mut(root).set_casts_shadow(true).map_materials(|it| it.with_shadows(true));
}

fn camera_of_file(
    scene: &Scene,
    root: NodeId,
    model: &Model,
    number: usize,
) -> Result<NodeId, Failure> {
    scene.node(root).model_camera(number).ok_or_else(|| {
        let cause = match model.camera_count() {
            0 => "the model has no camera".to_owned(),
            count if number < count => format!("no node of the model's scene has camera {number}"),
            count => format!("the model has no camera {number}: its last is {}", count - 1),
        };
        Failure::new(&cause, "name one of its cameras, counted from 0, or leave out `--camera`")
    })
}
