//! What a step costs through the shared library, as a ratio to the same step in Rust. `cargo bench -p lockjoint-c` runs it.
//!
//! Each scene is played by both, tick by tick in turn, and several times over. A tick's cost is the least that it took, which
//! leaves out whatever else the machine was doing.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::error::Error;
use std::ffi::{CString, c_char};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use libloading::Library;
use lockjoint_sim::scene::Scene;

/// The empty world shows the cost of the call alone.
const SCENES: [&str; 6] = [
    "../../fixtures/machines/suspension-bridge.json",
    "../../fixtures/scenes/playground.json",
    "../../fixtures/machines/pinball.json",
    "../../fixtures/scenes/ragdoll.json",
    "../../fixtures/scenes/pendulum.json",
    "benches/empty.json",
];
const TICKS: usize = 240;
const ROUNDS: usize = 40;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The header's `LjWorldId` or `LjSceneId`.
#[repr(C)]
#[derive(Clone, Copy)]
struct Id(u64);

struct Functions {
    load: unsafe extern "C" fn(*const c_char, &mut Id) -> u32,
    create_world: extern "C" fn(Id, &mut Id) -> u32,
    apply_events: extern "C" fn(Id, Id) -> u32,
    step: extern "C" fn(Id) -> u32,
    hash: extern "C" fn(Id, &mut u64) -> u32,
    destroy: extern "C" fn(Id) -> u32,
}

impl Functions {
    /// Cargo builds no shared library for a benchmark, so this asks for it.
    fn build() -> Result<Self> {
        let mut cargo = Command::new(env!("CARGO"));
        // Build scripts watch these, and would all run again.
        for (name, _) in std::env::vars_os() {
            if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|start| name.to_string_lossy().starts_with(start)) {
                cargo.env_remove(name);
            }
        }
        if !cargo.args(["build", "--release", "-p", "lockjoint-c"]).status()?.success() {
            return Err("the library did not build".into());
        }
        let path = std::env::current_exe()?.with_file_name(format!("../{DLL_PREFIX}lockjoint{DLL_SUFFIX}"));
        // SAFETY: it is this crate's library, which is never unloaded, and each type is the one that its header declares.
        unsafe {
            let library = Box::leak(Box::new(Library::new(path)?));
            Ok(Self {
                load: *library.get(b"lj_scene_load")?,
                create_world: *library.get(b"lj_scene_create_world")?,
                apply_events: *library.get(b"lj_scene_apply_events")?,
                step: *library.get(b"lj_world_step")?,
                hash: *library.get(b"lj_world_get_hash")?,
                destroy: *library.get(b"lj_world_destroy")?,
            })
        }
    }
}

/// The mean cost of a tick in microseconds, in Rust and through C.
fn measure(c: &Functions, path: &Path) -> Result<[f64; 2]> {
    let (scene, mut their_scene) = (Scene::load(path)?, Id(0));
    let path = CString::new(path.as_os_str().as_encoded_bytes())?;
    // SAFETY: the path ends in a zero byte, and outlives the call.
    assert_eq!(unsafe { (c.load)(path.as_ptr(), &mut their_scene) }, 0);

    let mut least = [[Duration::MAX; 2]; TICKS];
    for round in 0..ROUNDS {
        let (mut world, mut theirs, mut hash) = (scene.world(), Id(0), 0);
        assert_eq!((c.create_world)(their_scene, &mut theirs), 0);
        for least in &mut least {
            for event in scene.events_at(world.tick()) {
                world.apply(event.edit())?;
            }
            assert_eq!((c.apply_events)(their_scene, theirs), 0);
            for side in [round % 2, 1 - round % 2] {
                let start = Instant::now();
                if side == 0 {
                    world.step()
                } else {
                    assert_eq!((c.step)(theirs), 0)
                }
                least[side] = least[side].min(start.elapsed());
            }
        }
        assert_eq!(((c.hash)(theirs, &mut hash), hash, (c.destroy)(theirs)), (0, world.hash(), 0));
    }
    Ok([0, 1].map(|side| least.iter().map(|tick| tick[side].as_secs_f64()).sum::<f64>() * 1e6 / TICKS as f64))
}

fn main() -> Result<()> {
    // `cargo test --all-targets` also runs this, without the flag.
    if !std::env::args().any(|word| word == "--bench") {
        return Ok(());
    }
    let c = Functions::build()?;
    println!("{:20}{:>10}{:>10}{:>8}", "µs a tick", "Rust", "C", "ratio");
    for path in SCENES.map(Path::new) {
        let ([rust, c], name) = (measure(&c, path)?, path.file_stem().unwrap_or_default().to_string_lossy());
        println!("{name:20}{rust:10.3}{c:10.3}{:8.3}", c / rust);
    }
    Ok(())
}
