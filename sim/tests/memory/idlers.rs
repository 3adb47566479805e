//! Cost follows change, by measures that the engine does not keep itself: the bytes that a call allocates, and the
//! instructions that it runs. The same ball rolls among a few idle objects and among many.

use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use lockjoint_sim::{Property, World};

use crate::support::*;

const IDLERS: [u32; 2] = [64, 4096];
/// Whatever looks at every idler spends at least one byte or instruction on each. Deeper trees cost less than that.
const ALLOWED: u64 = (IDLERS[1] - IDLERS[0]) as u64;

const FREE: [&str; 5] = ["save", "step", "hash", "edit", "restore"];

/// Half of the idlers are static, and half sleep on the ground.
fn rolling_among(idlers: u32) -> World {
    let place = |at: u32| v(20 + at % 64 * 2, 0.5, at / 64 * 2);
    let idle = (0..idlers).map(|at| if at % 2 == 0 { cube(1) } else { block(1, 1, 1) }.at(place(at)));
    let mut world = world([ball(0.5).at(v(0, 0.5, 0)).velocity(v(1, 0, 0)), ground()].into_iter().chain(idle));
    let asleep = world.run(40).objects().filter(|object| object.is_asleep()).count();
    assert!(asleep == idlers as usize / 2 && !world.body(IT).asleep, "{asleep} are asleep");
    world
}

/// Hands `count` each of the calls in [`FREE`], and then `control`, which is known to look at every object.
fn frame(world: &mut World, control: fn(&World), mut count: impl FnMut(&mut dyn FnMut())) {
    let mut saved = None;
    count(&mut || saved = Some(world.save()));
    count(&mut || world.step());
    count(&mut || _ = black_box(world.hash()));
    // This changes the map that the idlers are in, which the snapshot shares.
    count(&mut || world.set(IT, Property::Friction(n(0.9))).unwrap());
    count(&mut || world.restore(saved.as_ref().unwrap()));
    count(&mut || control(world));
}

/// One frame in each world, after some in which buffers grow.
fn frames(control: fn(&World), mut count: impl FnMut(&mut dyn FnMut())) {
    for mut world in IDLERS.map(rolling_among) {
        for _ in 0..10 {
            frame(&mut world, |_| {}, |call| call());
            world.step();
        }
        frame(&mut world, control, &mut count);
    }
}

#[track_caller]
fn assert_only_the_control_grows(counts: &[u64], unit: &str) {
    assert_eq!(counts.len(), 2 * (FREE.len() + 1));
    let (few, many) = counts.split_at(FREE.len() + 1);
    let grew = |at: &usize| many[*at] >= few[*at] + ALLOWED;
    let growing = Vec::from_iter((0..few.len()).filter(grew).map(|at| *FREE.get(at).unwrap_or(&"control")));
    let table = format!("{unit} of {FREE:?} and the control: {few:?} among few idlers, and {many:?} among many");
    println!("{table}");
    assert_eq!(growing, ["control"], "{table}");
}

#[test]
fn no_call_allocates_for_static_and_sleeping_objects() {
    let mut bytes = Vec::new();
    frames(
        |world| drop(black_box(world.save().to_bytes())),
        |call| bytes.push(allocation_counter::measure(call).bytes_total),
    );
    assert_only_the_control_grows(&bytes, "bytes");
}

/// Callgrind knows it by name, and writes a file each time that it returns.
#[inline(never)]
fn counted_by_callgrind(call: &mut dyn FnMut()) {
    black_box(call)();
    // This keeps the call above from becoming a jump.
    black_box(());
}

/// It starts itself again under Callgrind.
#[test]
#[ignore = "needs Valgrind"]
fn no_call_runs_instructions_for_static_and_sleeping_objects() {
    const INSIDE: &str = "LOCKJOINT_TEST_UNDER_CALLGRIND";
    if env::var_os(INSIDE).is_some() {
        return frames(|world| _ = black_box(world.hash_from_scratch()), counted_by_callgrind);
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("callgrind-{}", std::process::id()));
    fs::create_dir_all(&folder).unwrap();
    let output = Command::new("valgrind")
        .args(["--tool=callgrind", "--callgrind-out-file=count"])
        .args(
            ["--toggle-collect", "--dump-after"].map(|flag| format!("{flag}={}::counted_by_callgrind", module_path!())),
        )
        .arg(env::current_exe().unwrap())
        .args(["--ignored", "--exact", std::thread::current().name().unwrap()])
        .env(INSIDE, "1")
        .current_dir(&folder)
        .output()
        .expect("valgrind is not installed");
    let dumps = Vec::from_iter((1..).map_while(|call| fs::read_to_string(folder.join(format!("count.{call}"))).ok()));
    fs::remove_dir_all(&folder).unwrap();
    assert!(output.status.success(), "{output:?}");

    let total = |dump: &String| dump.lines().find_map(|line| line.strip_prefix("totals: ")?.parse().ok()).unwrap();
    assert_only_the_control_grows(&Vec::from_iter(dumps.iter().map(total)), "instructions");
}
