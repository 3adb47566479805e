//! Saving and restoring worlds.

use lockjoint_sim::Snapshot;

use crate::pointer::{In, Out};
use crate::registry::Registry;
use crate::status::{Result, Status, give, give_list, run};
use crate::world::WorldId;

/// A world's whole state at one tick. It never changes, and shares its memory with the world.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SnapshotId {
    pub bits: u64,
}

static SNAPSHOTS: Registry<Snapshot> = Registry::new("snapshot");

impl SnapshotId {
    pub fn new(snapshot: Snapshot) -> Self {
        Self { bits: SNAPSHOTS.add(snapshot) }
    }

    fn get(self) -> Result<Snapshot> {
        SNAPSHOTS.read(self.bits, |snapshot| Ok(snapshot.clone()))
    }
}

/// Saves a world's state.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_save(world: WorldId, out: Out<SnapshotId>) -> Status {
    give(out, || world.read(|world| Ok(SnapshotId::new(world.save()))))
}

/// Puts a world of the caller's own into a state that was saved from any world.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_restore(world: WorldId, snapshot: SnapshotId) -> Status {
    run(|| snapshot.get().and_then(|snapshot| world.control(|world| world.restore(&snapshot))))
}

/// Frees a snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn lj_snapshot_destroy(snapshot: SnapshotId) -> Status {
    run(|| SNAPSHOTS.remove(snapshot.bits).map(drop))
}

/// The tick that it was saved at.
#[unsafe(no_mangle)]
pub extern "C" fn lj_snapshot_get_tick(snapshot: SnapshotId, out: Out<u64>) -> Status {
    give(out, || Ok(snapshot.get()?.tick()))
}

/// The hash that its world had.
#[unsafe(no_mangle)]
pub extern "C" fn lj_snapshot_get_hash(snapshot: SnapshotId, out: Out<u64>) -> Status {
    give(out, || Ok(snapshot.get()?.hash()))
}

/// Lists its bytes, for a file or a network.
#[unsafe(no_mangle)]
pub extern "C" fn lj_snapshot_to_bytes(
    snapshot: SnapshotId,
    items: Out<u8>,
    capacity: usize,
    count: Out<usize>,
) -> Status {
    give_list(items, capacity, count, || Ok(snapshot.get()?.try_to_bytes()?))
}

/// Reads such bytes, and refuses any that are damaged.
#[unsafe(no_mangle)]
pub extern "C" fn lj_snapshot_from_bytes(bytes: In<u8>, bytes_count: usize, out: Out<SnapshotId>) -> Status {
    give(out, || Ok(SnapshotId::new(Snapshot::from_bytes(bytes.list(bytes_count, "bytes")?)?)))
}
