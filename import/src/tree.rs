//! The node hierarchy: checked to be a forest, and walked without recursion.

use glam::{DAffine3, DMat4};

use crate::diagnostic::{Diagnostic, Reason};
use crate::gltf::{Document, Node, item};
use crate::{limits, transform};

pub struct Tree {
    pub parents: Vec<Option<usize>>,
    /// Each node's transform to its parent, and to the world.
    pub local: Vec<DAffine3>,
    pub global: Vec<DAffine3>,
    /// The default scene's roots, or all roots if the file has no scene.
    pub roots: Vec<usize>,
}

impl Tree {
    pub fn of(document: &Document) -> Result<Self, Diagnostic> {
        let nodes = &document.nodes;
        if nodes.len() > limits::NODES {
            return Err(
                format!("a level may have at most {} nodes, and this has {}", limits::NODES, nodes.len()).into()
            );
        }
        let (mut parents, mut local) = (vec![None; nodes.len()], Vec::new());
        for (index, node) in nodes.iter().enumerate() {
            if node.name.as_ref().is_some_and(|name| name.len() > limits::NAME_BYTES) {
                return Err(document.about(index, format!("a name may have at most {} bytes", limits::NAME_BYTES)));
            }
            local.push(local_transform(node).map_err(|reason| document.about(index, reason))?);
            for &child in &node.children {
                item(nodes, child, "node").map_err(|reason| document.about(index, reason))?;
                if parents[child.0].replace(index).is_some() {
                    return Err(document.about(child.0, "it is listed as a child twice, and may have only one parent"));
                }
            }
        }
        let roots = Vec::from_iter((0..nodes.len()).filter(|&node| parents[node].is_none()));
        let (mut global, mut reached) = (local.clone(), vec![false; nodes.len()]);
        for node in descendants(document, &roots, |_| true) {
            global[node] = parents[node].map_or(local[node], |parent| global[parent] * local[node]);
            reached[node] = true;
            if !global[node].to_cols_array().iter().all(|&value| (value as f32).is_finite()) {
                return Err(document.about(node, "its transform is too large"));
            }
        }
        if let Some(stray) = reached.iter().position(|reached| !reached) {
            // It may only hang from the cycle. This many steps up must end within it.
            let within = (0..nodes.len()).fold(stray, |node, _| parents[node].unwrap_or(node));
            return Err(document.about(within, "it is its own ancestor: the nodes form a cycle"));
        }
        let roots = scene_roots(document, &parents)?.unwrap_or(roots);
        Ok(Self { parents, local, global, roots })
    }
}

fn local_transform(node: &Node) -> Reason<DAffine3> {
    match &node.matrix {
        Some(matrix) => Ok(DAffine3::from_mat4(DMat4::from_cols_array(matrix))),
        None => transform::compose(node.translation, node.rotation, node.scale),
    }
}

fn scene_roots(document: &Document, parents: &[Option<usize>]) -> Result<Option<Vec<usize>>, Diagnostic> {
    if document.scenes.is_empty() && document.scene.is_none() {
        return Ok(None);
    }
    let listed = &item(&document.scenes, document.scene.unwrap_or_default(), "scene")?.nodes;
    let mut is_listed = vec![false; parents.len()];
    for &root in listed {
        if item(parents, root, "node")?.is_some() || std::mem::replace(&mut is_listed[root.0], true) {
            return Err(document.about(root.0, "the scene has it twice, or as a root although it has a parent"));
        }
    }
    Ok(Some(listed.iter().map(|root| root.0).collect()))
}

/// `roots` and what is under them, parents first and in the file's order. Only nodes that `is_open` have their children visited.
pub fn descendants<'a>(
    document: &'a Document,
    roots: &[usize],
    is_open: impl Fn(usize) -> bool + 'a,
) -> impl Iterator<Item = usize> + 'a {
    let mut waiting = Vec::from_iter(roots.iter().rev().copied());
    std::iter::from_fn(move || {
        let node = waiting.pop()?;
        if is_open(node) {
            waiting.extend(document.nodes[node].children.iter().rev().map(|child| child.0));
        }
        Some(node)
    })
}
