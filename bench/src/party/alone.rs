//! The party as a program of its own, which `party COMMIT` builds against that commit's crates. It prints the count of
//! rollbacks and the deepest, and then each frame's nanoseconds.

mod game;
#[path = "../ragdoll.rs"]
mod ragdoll;
#[expect(dead_code)]
mod session;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let played = session::play(session::TICKS)?;
    println!("{} {}", played.statistics.rollbacks, played.statistics.deepest_rollback);
    played.frames.iter().for_each(|frame| println!("{}", frame.as_nanos()));
    Ok(())
}
