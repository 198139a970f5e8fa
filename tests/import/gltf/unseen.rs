//! Scenes that are oddly listed, and files that show nothing.

use super::*;
use palmlight::Scene;

#[test]
fn a_listed_child_is_shown_once_where_its_parent_puts_it_and_without_its_siblings() {
    let mut file = File::new(&TRIANGLE);
    file.json["nodes"] = json!([
        {"mesh": 0, "children": [1, 2], "translation": [5, 0, 0]}, {"mesh": 0}, {"mesh": 0},
    ]);
    for (listed, triangles) in [(json!([1]), 1), (json!([1, 1, 2]), 2), (json!([1, 0]), 3)] {
        file.json["scenes"][0]["nodes"] = listed;
        let model = file.load().unwrap();
        assert_eq!((model.triangle_count(), model.bounds().unwrap().min().x), (triangles, 5.0));
        assert!(model.warnings()[0].contains("lists a child node"));
    }
}

#[test]
fn a_file_that_has_meshes_and_shows_none_says_why() {
    let hidden = json!({"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": false}}});
    let clear =
        json!({"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0]}});
    for (pointer, value, why) in [
        ("/nodes/0", json!({}), "no node shows"),
        ("/scenes/0", json!({}), "lists none of the nodes"),
        ("/scenes", json!([{}, {"nodes": [0]}]), "not in its default scene"),
        ("/accessors/0/count", json!(2), "no triangles"),
        ("/nodes/0", json!({"mesh": 0, "scale": [0, 0, 0]}), "scaled to zero"),
        ("/nodes/0", hidden, "hidden"),
        ("/materials/0", clear, "transparent"),
    ] {
        let mut file = File::new(&TRIANGLE);
        (file.json["materials"], file.primitive()["material"]) = (json!([{}]), json!(0));
        *file.json.pointer_mut(pointer).unwrap() = value;
        let model = file.load().unwrap();
        let warning = &model.warnings()[0];
        assert!(warning.starts_with("nothing is drawn") && warning.contains(why), "{warning}");
    }
}

#[test]
fn a_hidden_node_is_kept_for_the_game_to_show_and_is_outside_the_bounds() {
    let mut file = File::new(&TRIANGLE);
    let hidden = json!({"KHR_node_visibility": {"visible": false}});
    file.json["nodes"] = json!([
        {"mesh": 0, "children": [1]},
        {"name": "secret", "children": [2], "extensions": hidden},
        {"mesh": 0, "translation": [9, 0, 0]},
    ]);
    let (model, mut scene) = (file.load().unwrap(), Scene::new());
    scene.add_model(&model);
    assert!(!scene.node(scene.find("secret").unwrap()).is_visible());
    assert_eq!(model.bounds().unwrap().max().x, 1.0);
    assert_eq!(model.undeformed_bounds().unwrap().max().x, 10.0);
}
