//! OBJ and MTL.

use crate::{HUGE_IMAGE, assert_refused, load, parts, png};
use palmlight::{AlphaMode, Color, ErrorKind, Geometry, LayerSlot, Material, Model, Result};
use palmlight::{Scene, Topology, UVec2, Vec2, Vec3};

const CORNER: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n";

fn after_corner(text: &str) -> Result<Model> {
    load(&[("a.obj", format!("{CORNER}{text}").as_bytes())])
}

fn geometry(text: &str) -> Geometry {
    parts(&after_corner(text).unwrap())[0].0.geometry().clone()
}

fn with_mtl(text: &str) -> Result<Model> {
    load(&[
        ("a.obj", format!("mtllib a b.mtl # note\n{CORNER}usemtl Material #2\nf 1 2 3").as_bytes()),
        ("a b.mtl", format!("newmtl Material #2\n{text}\nnewmtl Material #3\nKd 0 1 0").as_bytes()),
        ("maps/my wood.png", &png(3, 5)),
        ("beside.png", &png(2, 2)),
        ("huge.tga", HUGE_IMAGE),
    ])
}

fn material(text: &str) -> Material {
    parts(&with_mtl(text).unwrap()).remove(0).1
}

#[test]
fn corners_with_the_same_numbers_share_a_vertex_and_v_is_turned_over() {
    let mesh = geometry("vt 0.25 0.25\nvn 0 1 0\nf 1/1/1 2/1/1 3/1/1\nf -4/-1/-1 3/1/1 -1/1/1");
    assert_eq!(mesh.indices().unwrap(), [0, 1, 2, 0, 2, 3]);
    assert_eq!(mesh.positions(), [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]);
    assert_eq!((mesh.uvs(), mesh.normals()), (&[Vec2::new(0.25, 0.75); 4][..], &[Vec3::Y; 4][..]));
}

#[test]
fn missing_normals_are_flat_except_within_a_smoothing_group() {
    let flat = [[Vec3::Z; 3], [Vec3::X; 3]].concat();
    for (first, second) in [("", ""), ("s off", ""), ("s 1", "s 2"), ("s 1", "s 0")] {
        assert_eq!(geometry(&format!("{first}\nf 1 2 3\n{second}\nf 1 3 4")).normals(), flat);
    }
    let edge = (Vec3::X + Vec3::Z).normalize();
    let across_a_seam = geometry("vt 0 0\nvt 1 1\ns 1\nf 1/1 2/1 3/1\nf 1/2 3/2 4/2");
    assert_eq!(across_a_seam.normals(), [edge, Vec3::Z, edge, edge, edge, Vec3::X]);
}

#[test]
fn a_concave_face_keeps_its_area_and_its_side_from_any_first_corner() {
    let ell = "v 0 0 0\nv 0 2 0\nv 0 2 1\nv 0 1 1\nv 0 1 2\nv 0 0 2\n";
    for (mut order, facing) in [(*b"123456", 1.0), (*b"654321", -1.0)] {
        for _ in 0..6 {
            order.rotate_left(1);
            let face = order.map(|digit| format!(" {}", digit as char)).concat();
            let model = load(&[("a.obj", format!("{ell}f{face}").as_bytes())]).unwrap();
            assert_eq!(model.area(), 3.0);
            let (mesh, _) = parts(&model).remove(0);
            assert!(
                mesh.geometry().triangles().all(|[a, b, c]| (b - a).cross(c - a).x * facing >= 0.0)
            );
        }
    }
}

#[test]
fn lines_points_and_vertex_colours_are_kept() {
    let model = after_corner("v 9 9 9 1 0 0\nl 1 2 5\np 3 4").unwrap();
    let [(lines, _), (points, _)] = &parts(&model)[..] else { panic!("not two parts") };
    let (lines, points) = (lines.geometry(), points.geometry());
    assert_eq!((lines.topology(), lines.indices().unwrap()), (Topology::Lines, &[0, 1, 1, 2][..]));
    assert_eq!(lines.colors(), [Color::WHITE, Color::WHITE, Color::RED]);
    assert_eq!(
        (points.topology(), points.positions()),
        (Topology::Points, &[Vec3::Y, Vec3::Z][..])
    );
    assert_eq!((model.triangle_count(), model.bounds()), (0, None));
}

#[test]
fn colours_to_255_are_scaled_and_a_vertex_without_one_stays_white() {
    assert_eq!(geometry("v 9 9 9 255 0 0\np 1 5").colors(), [Color::WHITE, Color::RED]);
}

#[test]
fn objects_and_groups_are_named_nodes_with_a_part_for_each_material() {
    let faces = "o car\ng left door\nf 1 2 3\ng body\nusemtl a\nf 1 2 3\nusemtl b\nf 1 2 4\nusemtl a\nf 1 3 4";
    let (model, mut scene) = (after_corner(faces).unwrap(), Scene::new());
    scene.add_model(&model);
    let door = scene.node(scene.find("left door").unwrap());
    assert!(door.mesh().is_some() && door.parent().unwrap().name() == Some("car"));
    let body = scene.node(scene.find("body").unwrap()).children();
    assert!(body.map(|part| part.mesh().unwrap().geometry().triangle_count()).eq([2, 1]));
}

#[test]
fn text_as_editors_save_it_gives_the_same_model() {
    let obj = format!("mtllib a.mtl\n{CORNER}usemtl red\nf 1 2 3\n");
    let mtl = "newmtl red\nKd 1 0 0\n";
    let forms: [fn(&str) -> Vec<u8>; 8] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', " \r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.replace(' ', "\t").trim_end().into(),
        |text| text.replace('\n', " # note\n").into(),
        |text| text.replace(" 1 ", " \\\n1 ").into(),
        |text| [b"# caf\xe9\n", text.as_bytes()].concat(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for (number, form) in forms.into_iter().enumerate() {
        let model = load(&[("A.OBJ", &form(&obj)), ("a.mtl", &form(mtl))]).unwrap();
        assert_eq!(model.warnings(), [""; 0], "form {number}");
        let (mesh, material) = parts(&model).remove(0);
        assert_eq!((mesh.geometry(), material.color()), (&geometry("f 1 2 3"), Color::RED));
    }
}

#[test]
fn mtl_quirks_give_the_picture_that_was_meant() {
    assert_eq!(material("Kd 1 0 0\nKa 0 0 0"), material("Kd 1 0 0\nKa 1 1 1"));
    assert_eq!(material("Kd 0 0 0").color(), Color::BLACK);
    assert_eq!(material("Kd 0 0 0\nmap_Kd beside.png").color(), Color::WHITE);
    for (text, alpha) in [("d 0.25", 0.25), ("Tr 0.25", 0.75), ("d 1\nTr 0.5", 1.0), ("Tr 1", 1.0)]
    {
        let mode = if alpha < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        assert_eq!(
            (material(text).color().a, material(text).alpha_mode()),
            (alpha, mode),
            "{text}"
        );
    }
    assert_eq!(
        material("map_Kd beside.png\nmap_d beside.png").alpha_mode(),
        AlphaMode::Cutout(0.5)
    );
}

#[test]
fn a_texture_is_found_past_options_spaces_and_windows_paths() {
    let layer = |text| material(text).layer(LayerSlot::First).cloned().unwrap();
    assert_eq!(layer("map_Kd C:\\Users\\art\\beside.png").texture().size(), UVec2::splat(2));
    let wood = layer("map_Kd -s 2 3 1 -clamp on -o 0.5 0.25 .\\Maps\\My Wood.PNG");
    assert_eq!(wood.texture().size(), UVec2::new(3, 5));
    // OBJ's (1, 0) moves to (2.5, 0.25).
    assert_eq!(wood.transform().transform_point2(Vec2::ONE), Vec2::new(2.5, 0.75));
}

#[test]
fn a_missing_library_or_texture_is_a_warning() {
    let library = after_corner("mtllib gone.mtl\nf 1 2 3");
    for (model, name) in [(library, "gone.mtl"), (with_mtl("map_Kd gone.png"), "gone.png")] {
        let model = model.unwrap();
        assert!(model.triangle_count() == 1 && model.warnings()[0].contains(name));
    }
    assert_refused(with_mtl("map_Kd huge.tga"), ErrorKind::TooLarge, &["a.obj", "huge.tga"]);
}

#[test]
fn a_library_that_is_named_twice_is_read_once() {
    let obj = format!("mtllib a.mtl b.mtl\nmtllib ./a.mtl\n{CORNER}usemtl b\np 1");
    let model = load(&[("a.obj", obj.as_bytes()), ("a.mtl", b"newmtl a"), ("b.mtl", b"newmtl b")]);
    assert_eq!(model.unwrap().warnings(), [""; 0]);
}

#[test]
fn damage_is_named_with_its_line() {
    for (text, cause) in [
        ("f 1 2 5", "line 5: position index 5 is out of range"),
        ("f 0 1 2", "line 5: position index 0 is out of range"),
        ("f -5 1 2", "line 5: position index -5 is out of range"),
        ("f 1//1 2//1 3//1", "line 5: normal index 1 is out of range"),
        ("f 1 2", "line 5: `f` is truncated"),
        ("\nv 1 2", "line 6: `v` is truncated"),
        ("v nan 0 0", "line 5: a position is NaN"),
        ("v 1,5 0 0", "`1,5` is not a number"),
        ("", "no faces"),
    ] {
        assert_refused(after_corner(text), ErrorKind::InvalidData, &["a.obj", cause]);
    }
}

#[test]
fn a_face_that_crosses_or_repeats_itself_still_loads() {
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let grid =
        String::from_iter((0..50).map(|n| format!("v {} {} {}\n", n % 5, n / 5 % 5, n / 25)));
    let check = |corners: Vec<usize>| {
        let face = String::from_iter(corners.iter().map(|corner| format!(" {corner}")));
        let model = load(&[("a.obj", format!("{grid}f{face}").as_bytes())]).unwrap();
        assert!(model.triangle_count() <= corners.len() - 2);
        Ok(())
    };
    runner.run(&proptest::collection::vec(1..=50usize, 3..60), check).unwrap();
}

#[test]
fn a_face_may_touch_itself_around_a_hole_and_one_that_crosses_itself_is_a_warning() {
    let frame = "v 3 0 0\nv 3 3 0\nv 0 3 0\nv 1 1 0\nv 1 2 0\nv 2 2 0\nv 2 1 0\n";
    let holed = after_corner(&format!("{frame}f 1 5 6 7 1 8 9 10 11 8")).unwrap();
    assert_eq!((holed.area(), holed.warnings()), (8.0, &[][..]));
    let crossed = after_corner(&format!("{frame}f 1 6 5 3")).unwrap();
    assert!(crossed.warnings()[0].contains("crosses itself"));
}

#[test]
fn a_large_concave_face_loads_unless_it_is_tangled() {
    let ring = |turn: f32| {
        let corner = |n: u16| Vec2::from_angle(f32::from(n) * turn) * f32::from(1 + n % 2);
        let corners =
            String::from_iter((0..1000).map(corner).map(|c| format!("v {} {} 0\n", c.x, c.y)));
        let face = String::from_iter((1..=1000).chain([1]).map(|n| format!(" {n}")));
        Model::from_bytes(format!("{corners}f{face}").as_bytes())
    };
    let turn = std::f32::consts::TAU / 1000.0;
    assert!((ring(turn).unwrap().area() - 1000.0 * turn.sin()).abs() < 1e-3);
    assert_refused(ring(3.0), ErrorKind::TooLarge, &["line 1001", "crosses", "256 corners"]);
}

#[test]
fn an_opacity_map_of_its_own_cuts_out_the_colour_map() {
    let leaf = material("map_Kd beside.png\nmap_d maps/my wood.png");
    assert_eq!(leaf.alpha_mode(), AlphaMode::Cutout(0.5));
    assert_eq!(leaf.layer(LayerSlot::First).unwrap().texture().size(), UVec2::new(3, 5));
}

#[test]
fn a_texture_without_coordinates_is_a_warning_and_the_list_of_warnings_ends() {
    assert!(with_mtl("map_Kd beside.png").unwrap().warnings()[0].contains("no `vt`"));
    let unknown = String::from_iter((0..200).map(|n| format!("x{n}\nx{n}\n")));
    let model = after_corner(&format!("{unknown}p 1")).unwrap();
    assert_eq!(
        model.warnings()[99..],
        ["`x99` statements are ignored", "more warnings are not listed"]
    );
}
