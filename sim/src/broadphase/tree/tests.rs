use alloc::vec::Vec;

use super::Tree;
use crate::math::Aabb;
use crate::math::tests::{cases, vector_within};
use crate::math::{Fx, Rng, Vec3};
use crate::{fx, vec3};

fn any_bounds(rng: &mut Rng) -> Aabb {
    let size = [fx!(0), fx!(2), fx!(2), fx!(10), Fx::MAX][rng.below(5) as usize];
    Aabb::around(vector_within(rng, fx!(12)).map(Fx::round), vector_within(rng, size).abs().map(Fx::round))
}

#[test]
fn the_tree_finds_what_brute_force_does_as_leaves_come_and_go() {
    cases(20, |rng| {
        let (mut tree, mut held) = (Tree::default(), Vec::new());
        for item in 0..1_000 {
            // It grows for a while, and then shrinks to nothing.
            if held.is_empty() || rng.below(1_000) > u64::from(item) {
                let bounds = any_bounds(rng);
                held.push((item, bounds, tree.insert(bounds, item)));
            } else {
                tree.remove(held.remove(rng.below(held.len() as u64) as usize).2);
            }
            let (probe, mut found) = (any_bounds(rng), Vec::new());
            tree.query(&probe, |item| found.push(item));
            found.sort_unstable();
            let meets = |b: &Aabb| (0..3).all(|i| b.min[i].max(probe.min[i]) <= b.max[i].min(probe.max[i]));
            assert_eq!(found, held.iter().filter(|entry| meets(&entry.1)).map(|entry| entry.0).collect::<Vec<_>>());
        }
    });
}

#[test]
fn a_query_enters_few_nodes_whatever_the_order_of_insertion() {
    const SIDE: u32 = 128;
    let cell = |i: u32| Aabb::around(Vec3::X * (i % SIDE) as i32 + Vec3::Z * (i / SIDE) as i32, vec3!(0.4, 0.4, 0.4));
    // An odd stride visits every cell: row by row, or scattered.
    for stride in [1, 7_919] {
        let mut tree = Tree::default();
        tree.insert(Aabb::around(-Vec3::Y, vec3!(10000, 0.6, 10000)), u32::MAX);
        for index in (0..SIDE * SIDE).map(|i| i * stride % (SIDE * SIDE)) {
            tree.insert(cell(index), index);
        }
        let entered: u32 = (0..SIDE * SIDE).map(|index| tree.query(&cell(index), |_| ())).sum();
        // The two leaves that each query finds are about 14 levels down.
        assert!(entered / (SIDE * SIDE) < 40, "stride {stride}: {} nodes a query", entered / (SIDE * SIDE));
    }
}

#[test]
fn a_full_world_of_coincident_or_nested_boxes_stays_shallow() {
    for growth in [0, 1] {
        let mut tree = Tree::default();
        for item in 0..200_000 {
            tree.insert(Aabb::default().grown(Fx::from_int(item * growth)), item as u32);
        }
        let mut found = 0;
        tree.query(&Aabb::default(), |_| found += 1);
        assert_eq!(found, 200_000);
    }
}
