//! The materials of a mesh, a heightfield or a compound's part, read from a scene file and written to one.

use std::collections::{BTreeMap, BTreeSet};
use std::format;
use std::prelude::rust_2024::*;

use super::diagnostic::Result;
use super::json::{Fields, Node};
use super::obj::Model;
use super::object::Reader;
use super::table::json;
use super::write::{Map, list};
use crate::table::{Datum, Range, Typed};
use crate::{Material, Materials};

const INDICES: &str = "a list of indices of `materials`, with null for a hole";

impl Reader<'_> {
    /// From those of its keys that `fields` has.
    pub fn material(&mut self, fields: Fields) -> Result<Material> {
        let material = Material {
            name: fields.optional("name", Node::text)?.map(String::from),
            friction: fields.optional("friction", Node::number)?,
            restitution: fields.optional("restitution", Node::number)?,
            density: fields.optional("density", Node::number)?,
        };
        material.check("material", &Range::ANY).map_err(|error| fields.node.refused(&error))?;
        Ok(material)
    }

    /// The key `materials`.
    pub fn material_list(&mut self, fields: Fields) -> Result<Vec<Material>> {
        let Some(node) = fields.get("materials") else { return Ok(Vec::new()) };
        let items = node.items(r#"a list, [{ "name": "ice", "friction": 0 }, ...]"#)?;
        if items.len() > Materials::MAX as usize {
            return Err(node.fault(format!("a shape may have at most {} materials", Materials::MAX)));
        }
        items.map(|item| self.material(item.fields("a material", &["name", "friction", "restitution"])?)).collect()
    }

    /// The keys `materials` and `material_of`, for so many triangles or cells. A lone material needs no indices, and holes need
    /// no materials.
    pub fn materials(&mut self, fields: Fields, pieces: usize) -> Result<Materials> {
        let mut materials = self.material_list(fields)?;
        let node = match (fields.get("material_of"), materials.len()) {
            (None, 0) => return Ok(Materials::default()),
            (None, 1) => return Ok(Materials::new(materials, std::vec![0; pieces])),
            _ => fields.required("material_of", "[0, 0, 1, 1]")?,
        };
        if materials.is_empty() {
            materials.push(Material::default());
        }
        let mut indices = Vec::new();
        let mut add = |item: Node| {
            let index = item.present().map(Node::integer::<u32>).transpose()?;
            if let Some(index) = index.filter(|&index| index as usize >= materials.len()) {
                return Err(item.fault(format!("there is no material {index}: {} are listed, from 0", materials.len())));
            }
            indices.push(index.map_or(Materials::HOLE, |index| index as u16));
            Ok(())
        };
        for item in node.items(INDICES)? {
            if item.is_list() { item.items(INDICES)?.try_for_each(&mut add)? } else { add(item)? }
        }
        Ok(Materials::new(materials, indices))
    }

    /// The key `materials`, which a model picks from by name. Its other faces have one more, which changes nothing.
    pub fn picked_materials(&mut self, fields: Fields, model: &Model) -> Result<Materials> {
        let (mut materials, Some(node)) = (self.material_list(fields)?, fields.get("materials")) else {
            return Ok(Materials::default());
        };
        let places =
            BTreeMap::from_iter(materials.iter().zip(0..).filter_map(|(it, at)| Some((it.name.as_deref()?, at))));
        let (plain, mut used) = (materials.len() as u16, BTreeSet::new());
        let (mut indices, mut index) = (Vec::new(), plain);
        for (name, start) in &model.materials {
            indices.resize(*start, index);
            index = places.get(name.as_str()).copied().unwrap_or(plain);
            used.insert(index);
        }
        indices.resize(model.triangles.len(), index);
        for (item, _) in node.items("a list")?.zip(0..).filter(|(_, at)| !used.contains(at)) {
            self.warn(item.fault("no `usemtl` in the file has this material's name, so no face has it"));
        }
        materials.extend(indices.contains(&plain).then(Material::default));
        Ok(Materials::new(materials, indices))
    }
}

/// Adds the keys of a part's or a list's material.
pub(super) fn with_material(map: Map, material: &Material) -> Map {
    let Datum::Record(fields) = material.to_datum() else { return map };
    fields
        .iter()
        .filter(|(_, value)| *value != Datum::Nothing)
        .fold(map, |map, (key, value)| map.with(key, json(value)))
}

/// Adds the keys of a mesh's or heightfield's.
pub(super) fn with_materials(map: Map, materials: Option<&Materials>) -> Map {
    let Some(materials) = materials else { return map };
    let listed = |it: &Material| with_material(Map::default(), &Material { density: None, ..it.clone() });
    let index = |&index: &u16| if index == Materials::HOLE { "null".into() } else { index.to_string() };
    map.with("materials", list(materials.list().iter().map(listed)))
        .with("material_of", list(materials.indices().iter().map(index)))
}
