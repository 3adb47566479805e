//! Names what a file uses and the importer does not know.

use std::collections::BTreeSet;

use super::document::Document;
use crate::diagnostic::{Diagnostic, label, quoted};

/// Compressed meshes are refused where one is needed, so that a level may compress what is only drawn.
const KNOWN: [&str; 10] = [
    "KHR_physics_rigid_bodies",
    "KHR_implicit_shapes",
    "OMI_physics_body",
    "OMI_physics_shape",
    "OMI_physics_joint",
    "EXT_mesh_gpu_instancing",
    "KHR_mesh_quantization",
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
];
/// An extension with one of these in its name has no bearing on physics.
const HARMLESS: [&str; 7] =
    ["_materials_", "_texture_", "_lights_", "_audio", "_xmp", "KHR_node_visibility", "GODOT_single_root"];

fn is_unknown(name: &str) -> bool {
    !KNOWN.contains(&name) && !HARMLESS.iter().any(|part| name.contains(part))
}

/// Returns the warnings.
pub fn check_support(document: &Document) -> Result<Vec<Diagnostic>, Diagnostic> {
    if let Some(name) = document.extensions_required.iter().find(|name| is_unknown(name)) {
        return Err(format!("it requires the extension {}, which cannot be imported", quoted(name)).into());
    }
    let left_out = |name| format!("the extension {} is not imported", quoted(name));
    let mut elsewhere = BTreeSet::from_iter(document.extensions_used.iter().filter(|name| is_unknown(name)));
    let mut warnings = Vec::new();
    for (index, node) in document.nodes.iter().enumerate() {
        for name in node.extensions.others.keys().filter(|name| is_unknown(name)) {
            elsewhere.remove(name);
            warnings.push(document.about(index, left_out(name)));
        }
    }
    warnings.extend(elsewhere.into_iter().map(|name| left_out(name).into()));
    for (index, animation) in document.animations.iter().enumerate() {
        warnings.push(format!("animation {} is not imported", label(index, animation.name.as_deref())).into());
    }
    let shown = document.scene.unwrap_or_default().0;
    for (index, scene) in document.scenes.iter().enumerate().filter(|&(index, _)| index != shown) {
        warnings.push(
            format!("scene {} is not imported: only the default one is", label(index, scene.name.as_deref())).into(),
        );
    }
    Ok(warnings)
}
