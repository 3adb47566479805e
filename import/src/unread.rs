//! Names the custom properties that are meant for physics, and stand where nothing reads them or have the wrong case.

use std::collections::HashSet;

use crate::gltf::{Document, Extras};
use crate::level::Level;
use crate::plan::{Plan, Role};

const MASS: &str = "mass";
const PROPERTIES: [&str; 3] = [MASS, "friction", "restitution"];

pub fn warn_of_properties(document: &Document, plan: &Plan, level: &mut Level) {
    let (mut weighed, mut surfaced) = (HashSet::new(), HashSet::new());
    for body in &plan.bodies {
        weighed.extend(matches!(body.role, Role::Solid(_)).then_some(body.node));
        surfaced.extend(body.colliders.iter().flat_map(|collider| [collider.node, body.node]));
    }
    let (mut meshes, mut materials) = (HashSet::new(), HashSet::new());
    for (index, node) in document.nodes.iter().enumerate().filter(|&(index, _)| plan.scopes[index].is_some()) {
        let mut reasons = unread("its", &node.extras, |property| match property {
            MASS => (!weighed.contains(&index)).then_some("it is not a solid body itself"),
            _ => (!surfaced.contains(&index)).then_some("it is neither a body nor a collider"),
        });
        if let Some(mesh) = node.mesh.filter(|&mesh| meshes.insert(mesh)).and_then(|mesh| document.meshes.get(mesh.0)) {
            reasons.extend(unread("its mesh's", &mesh.extras, |_| Some("it belongs on the object")));
            let used = mesh.primitives.iter().filter_map(|it| it.material).filter(|&it| materials.insert(it));
            for material in used.filter_map(|it| document.materials.get(it.0)) {
                let objection = |property| (property == MASS).then_some("it belongs on the object");
                reasons.extend(unread("its material's", &material.extras, objection));
            }
        }
        level.warn(&document.node(index), reasons);
    }
}

/// `objection` says why a property has no effect here, if it has none.
fn unread(owner: &str, extras: &Extras, objection: impl Fn(&'static str) -> Option<&'static str>) -> Vec<String> {
    let reason = |key: String| {
        let property = PROPERTIES.into_iter().find(|property| property.eq_ignore_ascii_case(&key))?;
        let why = objection(property).or((key != property).then_some("its name must be in lower case"))?;
        Some(format!("{owner} custom property `{key}` is left out, because {why}"))
    };
    extras.entries().into_keys().filter_map(reason).collect()
}
