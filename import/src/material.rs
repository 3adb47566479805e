//! Materials, from the physics extensions and from custom properties. Each is read once.

use std::collections::{HashMap, HashSet};

use lockjoint_sim::{Fx, Material};

use crate::diagnostic::{Reason, label};
use crate::gltf::physics::{Dialect, Whole};
use crate::gltf::{Document, Extras, item};
use crate::limits;

/// What the extensions give a material that leaves it out.
const DEFAULT_FRICTION: f64 = 0.6;

#[derive(Default)]
pub struct Palette {
    drawn: HashMap<Whole, Material>,
    of_nodes: HashMap<usize, Material>,
    warned_of: HashSet<(Dialect, Whole)>,
}

impl Palette {
    /// The one that triangles are drawn with: its name and custom properties.
    pub fn drawn(&mut self, document: &Document, index: Option<Whole>) -> Reason<Material> {
        let Some(index) = index else { return Ok(Material::default()) };
        if let Some(known) = self.drawn.get(&index) {
            return Ok(known.clone());
        }
        let it = item(&document.materials, index, "material")?;
        let about = |reason| format!("material {}: {reason}", label(index.0, it.name.as_deref()));
        let mut material = custom(&it.extras).map_err(about)?;
        material.name = name(it.name.as_ref()).map_err(about)?;
        Ok(self.drawn.entry(index).or_insert(material).clone())
    }

    /// A node's custom properties.
    pub fn of_node(&mut self, document: &Document, node: usize) -> Reason<Material> {
        let material = self.of_nodes.get(&node).cloned().map_or_else(|| custom(&document.nodes[node].extras), Ok)?;
        Ok(self.of_nodes.entry(node).or_insert(material).clone())
    }

    pub fn physical(
        &mut self,
        document: &Document,
        key: Option<(Dialect, Whole)>,
        warnings: &mut Vec<String>,
    ) -> Reason<Material> {
        let Some(key @ (dialect, index)) = key else { return Ok(Material::default()) };
        let it = item(&document.extensions.bodies(dialect).physics_materials, index, "physics material")?;
        let friction = it.dynamic_friction.unwrap_or(DEFAULT_FRICTION);
        if self.warned_of.insert(key) {
            if it.static_friction.is_some_and(|other| other != friction) {
                warnings.push("its material's static friction is left out, and the dynamic one serves for both".into());
            }
            if it.friction_combine.is_some() || it.restitution_combine.as_ref().is_some_and(|rule| rule != "maximum") {
                warnings.push("its material's ways to combine are left out".into());
            }
        }
        let mut material =
            Material::default().friction(Fx::from_f64(friction)).restitution(Fx::from_f64(it.restitution));
        material.name = name(it.name.as_ref())?;
        Ok(material)
    }
}

fn custom(extras: &Extras) -> Reason<Material> {
    let mut material = Material::default();
    [material.friction, material.restitution] =
        extras.numbers(["friction", "restitution"])?.map(|it| it.map(Fx::from_f64));
    Ok(material)
}

fn name(name: Option<&String>) -> Reason<Option<String>> {
    match name {
        Some(name) if name.len() > limits::NAME_BYTES => {
            Err(format!("a material's name may have at most {} bytes", limits::NAME_BYTES))
        }
        name => Ok(name.cloned()),
    }
}

/// Each value from the first of `layers` that has it.
pub fn merged(layers: &[Material]) -> Material {
    let mut material = Material::default();
    material.name = layers.iter().find_map(|it| it.name.clone());
    material.friction = layers.iter().find_map(|it| it.friction);
    material.restitution = layers.iter().find_map(|it| it.restitution);
    material
}
