//! Collision filters as layers. The first layer is for colliders in no system, and each system takes the next free one.

use std::collections::HashMap;

use crate::diagnostic::Reason;
use crate::gltf::physics::{Dialect, Whole};
use crate::gltf::{Document, item};
use crate::limits;

const NO_SYSTEM: u32 = 1;

#[derive(Default)]
pub struct Filters {
    systems: Vec<String>,
    known: HashMap<(Dialect, Whole), [u32; 2]>,
}

impl Filters {
    pub fn layers_and_mask(&mut self, document: &Document, filter: Option<(Dialect, Whole)>) -> Reason<[u32; 2]> {
        let Some(key @ (dialect, index)) = filter else { return Ok([NO_SYSTEM, u32::MAX]) };
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        let filter = item(&document.extensions.bodies(dialect).collision_filters, index, "collision filter")?;
        let layers = self.bits(&filter.collision_systems)?.max(NO_SYSTEM);
        let wanted = filter.collide_with_systems.as_ref().map_or(Ok(u32::MAX), |systems| self.bits(systems))?;
        let both = [layers, NO_SYSTEM | wanted & !self.bits(&filter.not_collide_with_systems)?];
        self.known.insert(key, both);
        Ok(both)
    }

    fn bits(&mut self, systems: &[String]) -> Reason<u32> {
        systems.iter().try_fold(0, |bits, system| {
            let place = self.systems.iter().position(|known| known == system).unwrap_or_else(|| {
                self.systems.push(system.clone());
                self.systems.len() - 1
            });
            match place < limits::COLLISION_SYSTEMS {
                true => Ok(bits | 2 << place),
                false => Err(format!("a level may have at most {} collision systems", limits::COLLISION_SYSTEMS)),
            }
        })
    }
}
