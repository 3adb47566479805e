//! Meshes from Wavefront OBJ files.

use lockjoint_sim::scene::{Diagnostic, Scene};
use lockjoint_sim::{Fx, Geometry, Mesh, Vec3, fx};

use crate::{file, named};

/// Loads a scene in which two objects name the file.
fn meshes(name: &str, obj: impl AsRef<[u8]>) -> Result<[Mesh; 2], Diagnostic> {
    file(&format!("obj/models/{name}.obj"), obj);
    let text = r#"{ "objects": [{ "name": "a", "shape": { "type": "mesh", "file": "models/NAME.obj" } },
                                { "name": "b", "shape": { "type": "mesh", "file": ".\\models\\NAME.obj" } }] }"#;
    let world = Scene::load(file(&format!("obj/{name}.json"), text.replace("NAME", name)))?.world();
    Ok(["a", "b"].map(|name| match named(&world, name).shape.geometry() {
        Geometry::Mesh(mesh) => mesh,
        other => panic!("{other:?}"),
    }))
}

const EXPORTED: &str = "# Blender\nmtllib missing.mtl\no Floor\nv 0 0 0\nv 0 0 1\nv 1.000000 -0.000000 1\nv 1 0 0 1 0.5 0\n\
    vn 0 1 0\nvt 0 0\nusemtl Stone\ns off\nf 1/1/1 2/1/1 3/1/1 4/1/1\nf 1 1 2\nf 1 1 1 1\nl 1 2\n\n\
    o Wall\ng back\nv\t0 12345.123456789 1e-1 # high\nf -1//1 1/1 \\\n -2\n";

#[test]
fn an_exported_file_gives_one_mesh_with_exact_vertices() {
    let [mesh, _] = meshes("exported", EXPORTED).unwrap();
    assert_eq!(mesh.triangles(), [[0, 1, 2], [0, 2, 3], [4, 0, 3]]);
    let high = Fx::from_bits((((12_345_123_456_789_i128 << 32) + 500_000_000) / 1_000_000_000) as i64);
    assert_eq!(mesh.vertices()[4], Vec3::new(Fx::ZERO, high, fx!(0.1)));
}

#[test]
fn encodings_and_line_ends_make_no_difference() {
    let plain = meshes("plain", EXPORTED).unwrap();
    let marked = format!("\u{feff}{}", &EXPORTED[EXPORTED.find("v 0").unwrap()..]).replace('\n', "\r\n");
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let unspaced = EXPORTED.replace(" \\\n ", "\\\n").into_bytes();
    for bytes in [marked.into_bytes(), utf16, unspaced, [b"o T\xfcr\n", EXPORTED.as_bytes()].concat()] {
        assert_eq!(meshes("encoded", bytes).unwrap(), plain);
    }
}

#[test]
fn objects_that_name_one_file_share_its_mesh() {
    let [a, b] = meshes("shared", EXPORTED).unwrap();
    assert!(std::ptr::eq(a.vertices(), b.vertices()));
}

#[test]
fn a_concave_face_is_covered_once_from_any_corner_in_any_plane() {
    let dart = [[0, 0], [2, 1], [4, 0], [2, 3]];
    let comb = [[0, 0], [2, 0], [5, 0], [5, 3], [4, 3], [4, 1], [3, 1], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]];
    let ell = [[0, 0], [2, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]];
    let window = [[0, 0], [3, 0], [3, 3], [0, 3], [0, 0], [1, 1], [1, 2], [2, 2], [2, 1], [1, 1]];
    let planes = [(Vec3::X, Vec3::Y), (Vec3::X, Vec3::Z), (Vec3::Y, Vec3::Z), (Vec3::Z, Vec3::Y + Vec3::X)];
    for (outline, area) in [(&dart[..], 4), (&comb, 11), (&ell, 3), (&window, 8)] {
        for (start, (u, v)) in (0..outline.len()).flat_map(|start| planes.map(|plane| (start, plane))) {
            let points = outline.iter().map(|&[a, b]: &[i32; 2]| u * a + v * b);
            let vertices: String = points.map(|at| format!("v {} {} {}\n", at.x, at.y, at.z)).collect();
            let face: String = (0..outline.len()).map(|at| format!(" {}", (start + at) % outline.len() + 1)).collect();
            let [mesh, _] = meshes("concave", format!("{vertices}f{face}")).unwrap();
            let (normal, mut covered) = (u.cross(v), Fx::ZERO);
            for triangle in mesh.triangles() {
                let [a, b, c] = triangle.map(|corner| mesh.vertices()[corner as usize]);
                let doubled = (b - a).cross(c - a).dot(normal);
                assert!(doubled > Fx::ZERO, "{outline:?} from {start}");
                covered += doubled;
            }
            assert_eq!(covered, normal.dot(normal) * (2 * area), "{outline:?} from {start}");
        }
    }
}

#[test]
fn a_face_that_crosses_itself_still_loads() {
    let [mesh, _] = meshes("crossed", "v 0 0 0\nv 1 1 0\nv 1 0 0\nv 0 1 0\nf 1 2 3 4").unwrap();
    assert_eq!(mesh.triangles().len(), 2);
}

#[test]
fn a_wrong_file_is_refused_at_its_own_line() {
    let long = format!("f{}", " 1".repeat(70_000));
    let cases = [
        ("v 1 2", ":3:1: a vertex needs three numbers"),
        ("v 1 2,5 3", ":3:5: this is not a coordinate"),
        ("v nan 0 0", ":3:3: this is not a coordinate"),
        ("v 0 0 -2e9", ":3:7: a shape's points must be within"),
        ("f 1 2", ":3:1: a face needs at least three corners"),
        ("f 1 2 3", ":3:7: there is no such vertex"),
        ("f 0 1 2", ":3:3: there is no such vertex"),
        ("f 1 2 -3", ":3:7: there is no such vertex"),
        ("f 1 2 /1", ":3:7: this is not a vertex's number"),
        (&long, ":3:1: a line may have at most 65536 values"),
        ("f 1 2 2", ": a mesh needs at least one triangle with area"),
        ("", ": the file has no faces"),
    ];
    for (line, reason) in cases {
        let error = meshes("wrong", format!("v 0 0 0\r\nv 1 0 0\r\n{line}")).unwrap_err();
        assert!(error.reason().contains(&format!("wrong.obj{reason}")), "{error}");
    }
}
