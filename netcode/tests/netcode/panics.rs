//! What is left when a game panics.

use std::panic::{AssertUnwindSafe, catch_unwind};

use lockjoint_netcode::replay::{Buffer, Ending, Recording};
use lockjoint_netcode::simulated::Plan;

use crate::games::{PLAYERS, bot, open, session};

#[test]
fn a_panic_leaves_the_hosts_and_the_clients_replays_whole() {
    let (mut session, files) = (session(Plan::new(1, 200)), [Buffer::new(), Buffer::new()]);
    session.host_mut().record(Recording::new(files[0].clone())).unwrap();
    session.record(PLAYERS[0], Recording::new(files[1].clone())).unwrap();
    let play = move || {
        session.run(|view| {
            assert!(view.tick < 80, "a bug");
            bot(view)
        })
    };
    assert!(catch_unwind(AssertUnwindSafe(play)).is_err());
    for replay in files.map(|file| open(&file.bytes())) {
        assert!(replay.summary().ending == Ending::Finished && replay.summary().ticks >= 75, "{:?}", replay.summary());
        assert!(replay.verify(|_| {}).unwrap().agrees());
    }
}
