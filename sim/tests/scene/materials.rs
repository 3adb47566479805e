//! Materials, holes, scales, and the files that hulls and heightfields come from.

use lockjoint_sim::scene::{self, Scene};
use lockjoint_sim::{Fx, Geometry, Shape, Vec3, fx, vec3};
use png::{BitDepth, ColorType};

use crate::{file, named};

fn load(name: &str, shape: &str) -> Result<Scene, String> {
    let text = format!(r#"{{ "objects": [{{ "name": "it", "shape": {shape} }}] }}"#);
    Scene::load(file(&format!("materials/{name}.json"), text)).map_err(|error| error.to_string())
}

/// It must also come back from a saved scene.
fn shape(name: &str, text: &str) -> Shape {
    let world = load(name, text).unwrap().world();
    assert_eq!(named(&crate::scene(&scene::to_json(&world)).world(), "it"), named(&world, "it"));
    named(&world, "it").shape
}

fn names(shape: &Shape, pieces: u32) -> Vec<&str> {
    (0..pieces).map(|piece| shape.material(piece).and_then(|it| it.name.as_deref()).unwrap_or("")).collect()
}

fn image(name: &str, (colour, depth): (ColorType, BitDepth), pixels: &[u8]) {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 2);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == ColorType::Indexed {
        encoder.set_palette(&[255, 255, 255, 0, 0, 0, 51, 51, 51][..]);
    }
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    file(&format!("materials/{name}.png"), bytes);
}

#[test]
fn usemtl_picks_by_name_and_a_name_that_it_never_picks_is_warned_of() {
    let obj =
        "v 0 0 0\nv 0 0 1\nv 1 0 1\nv 1 0 0\nf 1 2 3\nusemtl black ice\nf 1 1 2\nf 1 2 3 4\nusemtl grass\nf 1 3 4\n";
    file("materials/yard.obj", obj);
    let text = r#"{ "type": "mesh", "file": "yard.obj", "materials": [{ "name": "mud" }, { "name": "black ice", "friction": 0 }] }"#;
    assert_eq!(names(&shape("yard", text), 4), ["", "black ice", "black ice", ""]);
    let warnings = Vec::from_iter(load("yard", text).unwrap().warnings().iter().map(ToString::to_string));
    assert!(warnings.len() == 1 && warnings[0].contains("no `usemtl`"), "{warnings:?}");
}

#[test]
fn cells_may_be_listed_flat_or_by_row_and_null_is_a_hole() {
    let field = |cells: &str| {
        let grid = r#""type": "heightfield", "size": [2, 2], "heights": [[0, 0, 0], [0, 0, 0], [0, 0, 0]]"#;
        format!(r#"{{ {grid}, "materials": [{{ "name": "a" }}, {{ "name": "b" }}], "material_of": {cells} }}"#)
    };
    let flat = shape("cells", &field("[1, null, 0, 1]"));
    assert_eq!(names(&flat, 8), ["b", "b", "", "", "a", "a", "b", "b"]);
    assert_eq!(shape("cells", &field("[[1, null], [0, 1]]")), flat);
    assert!(load("cells", &field("[1, 0, 1]")).unwrap_err().contains("each triangle or cell: 4, not 3"));
    assert!(load("cells", &field("[1, 0, 1, 2]")).unwrap_err().contains("there is no material 2"));
}

#[test]
fn a_part_has_its_own_keys() {
    let parts = |keys| {
        format!(r#"{{ "type": "compound", "parts": [{{ "shape": {{ "type": "box", "size": [1, 1, 1] }}, {keys} }}] }}"#)
    };
    let whole = shape("parts", &parts(r#""name": "head", "friction": 0.25, "restitution": 1, "density": 7800"#));
    let right = lockjoint_sim::Material::named("head").friction(fx!(0.25)).restitution(fx!(1)).density(fx!(7800));
    assert_eq!(whole.material(0), Some(&right));
    assert!(load("parts", &parts(r#""density": 0"#)).unwrap_err().contains("must be above 0"));
}

#[test]
fn a_file_gives_a_hull_and_a_scale_stretches_or_mirrors() {
    file("materials/wedge.obj", "v 0 0 0\nv 0 0 1\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let stretched = Shape::hull(&[Vec3::ZERO, vec3!(2, 0, 0), vec3!(0, 3, 0), vec3!(0, 0, 4)]).unwrap();
    assert_eq!(shape("wedge", r#"{ "type": "hull", "file": "wedge.obj", "scale": [2, 3, 4] }"#), stretched);
    let mirrored = Shape::mesh([Vec3::ZERO, vec3!(0, 0, 1), vec3!(-1, 0, 0), vec3!(0, 1, 0)], [[0, 2, 1]]).unwrap();
    assert_eq!(shape("wedge", r#"{ "type": "mesh", "file": "wedge.obj", "scale": [-1, 1, 1] }"#), mirrored);
    assert!(
        load("wedge", r#"{ "type": "mesh", "file": "wedge.obj", "scale": 0 }"#).unwrap_err().contains("must not be 0")
    );
}

#[test]
fn a_grey_image_gives_the_same_heights_however_it_was_saved() {
    let text = |name| format!(r#"{{ "type": "heightfield", "file": "{name}.png", "height": 10, "size": [4, 4] }}"#);
    let saved: [(_, &[u8]); 4] = [
        ((ColorType::Grayscale, BitDepth::Eight), &[0, 51, 255, 0]),
        ((ColorType::Grayscale, BitDepth::Sixteen), &[0, 0, 51, 51, 255, 255, 0, 0]),
        ((ColorType::Rgba, BitDepth::Eight), &[0, 0, 0, 255, 51, 51, 51, 255, 255, 255, 255, 255, 0, 0, 0, 255]),
        ((ColorType::Indexed, BitDepth::Eight), &[1, 2, 0, 1]),
    ];
    for (form, pixels) in saved {
        image("hill", form, pixels);
        let Geometry::Heightfield(field) = shape("hill", &text("hill")).geometry() else { panic!("{form:?}") };
        assert_eq!(field.heights(), [0, 2, 10, 0].map(Fx::from_int), "{form:?}");
    }
    image("photo", (ColorType::Rgb, BitDepth::Eight), &[9, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    assert!(load("photo", &text("photo")).unwrap_err().contains("must be grey"));
    file("materials/text.png", "this is private, and no image");
    assert!(load("text", &text("text")).unwrap_err().contains("not a whole PNG"));
}
