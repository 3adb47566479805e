//! Scripts as each command runs them.

use crate::desk::Desk;

#[test]
#[cfg(not(feature = "lua"))]
fn a_build_without_lua_warns_that_it_runs_no_scripts_and_still_verifies_their_replays() {
    let desk = Desk::new();
    assert!(desk.ok("run door.json --ticks 5").err.contains("does not run them"));
    assert_eq!(desk.ok("run gate.json --ticks 5").err, "");
    desk.write("door.ljr", std::fs::read(crate::desk::fixtures_folder().join("replays/door.ljr")).unwrap());
    desk.ok("verify door.ljr");
}

#[cfg(feature = "lua")]
mod with_lua {
    use serde_json::json;

    use super::Desk;
    use crate::desk::{assert_near, joint_positions, named, number};

    /// Writes `it.json`: a panel with this script, a floor, and a ball that rolls into the panel.
    fn desk_with(source: &str) -> Desk {
        let objects = json!([
            { "name": "it", "shape": { "type": "box", "size": [1, 2, 0.1] }, "position": [0, 1.1, 0], "dynamic": false,
              "mass": 20, "script": source },
            { "shape": { "type": "box", "size": [40, 1, 40] }, "position": [0, -0.5, 0] },
            { "shape": { "type": "sphere", "radius": 0.2 }, "position": [-0.2, 0.2, 2], "dynamic": true, "mass": 1,
              "velocity": [0, 0, -3] },
        ]);
        let desk = Desk::new();
        desk.write("it.json", json!({ "objects": objects }).to_string());
        desk
    }

    #[test]
    fn a_script_opens_a_gate_on_touch_and_its_replay_needs_no_script() {
        let desk = desk_with(
            r#"local me, v = require("self"), require("vec")
            assert(me:set_joint{ type = "hinge", anchor = v(0.5, 0, 0), min = -80, max = 0, motor = { target = 0 } })
            me:on_touch(function() print("touched") me:set_motor{ target = -80 } end)"#,
        );
        let run = desk.ok("run it.json --ticks 300 --every 20 --record it.ljr --json");
        assert_near(number(&named(&run.lines()[0], "it")["joint_position"]), 0.0, 0.5);
        assert_near(number(&named(&run.last(), "it")["joint_position"]), -80.0, 0.5);
        assert!(run.err.contains("line 3, printed at tick"), "{}", run.err);
        assert_eq!(desk.ok("verify it.ljr").err, "");
        assert_eq!(desk.json("inspect it.ljr --tick 300")["hash"], run.last()["hash"]);
    }

    #[test]
    fn a_runaway_script_is_stopped_and_named_and_nothing_is_written() {
        let greedy = "local t = {} for i = 1, 1e12 do t[i] = ('x'):rep(1e6) .. i end";
        for (source, reason) in [("while true do end", "steps"), (greedy, "memory"), ("io.open('x', 'w')", "nil")] {
            let desk = desk_with(&format!("\n{source}"));
            for words in ["run it.json --ticks 5 --save end.ljs", "synctest it.json --ticks 5", "bench it.json"] {
                let said = desk.exits(2, words).err;
                assert!(said.contains("error: the script of object 1 (`it`), line 2, failed at tick 0"), "{said}");
                assert!(said.contains(reason), "{said}");
            }
            assert!(!desk.path("end.ljs").exists() && !desk.path("x").exists());
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_pause_of_the_process_is_not_blamed_on_a_script() {
        use std::io::{BufRead, BufReader};
        use std::process::{Command, Stdio};

        let desk = desk_with("require('self'):on_tick(function() print() for i = 1, 200000 do end end)");
        let mut command = Command::new(env!("CARGO_BIN_EXE_lockjoint"));
        command.arg("run").arg(desk.path("it.json")).args(["--ticks", "10"]);
        let mut run = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut said = BufReader::new(run.stderr.take().unwrap()).lines().map(Result::unwrap);
        said.next().unwrap();
        let pause = format!("kill -STOP {0}; sleep 1.2; kill -CONT {0}", run.id());
        Command::new("sh").args(["-c", &pause]).status().unwrap();
        let last = said.last();
        assert!(run.wait().unwrap().success(), "{last:?}");
    }

    #[test]
    fn the_automatic_door_opens_on_a_touch_lets_the_visitor_by_and_shuts() {
        let desk = Desk::new();
        let offsets = joint_positions(&desk.track("door.json", 330, "door"));
        // The visitor has 1 m to go at 2 m/s, so it arrives at tick 30.
        assert_near(offsets[27], 0.0, 0.001);
        assert!(offsets[39] > 0.1);
        assert_near(offsets[175], 1.2, 0.005);
        assert!(offsets[190] < 1.1);
        assert_near(offsets[329], 0.0, 0.005);
        assert!(number(&named(&desk.json("run door.json --ticks 330"), "visitor")["position"][2]) < -5.0);
    }

    #[test]
    fn the_door_saved_at_any_point_resumes_to_the_same_bits() {
        let desk = Desk::new();
        let straight = desk.json("run door.json --ticks 240");
        for saved_at in [0, 1, 29, 30, 31, 32, 50, 150, 200] {
            desk.ok(&format!("run door.json --ticks {saved_at} --save part.ljs"));
            let resumed = desk.json(&format!("run door.json --from part.ljs --ticks {}", 240 - saved_at));
            assert_eq!(resumed["hash"], straight["hash"], "saved at tick {saved_at}");
        }
    }

    #[test]
    fn the_door_saved_open_as_a_scene_is_still_open_and_shuts_where_it_did() {
        let desk = Desk::new();
        desk.ok("run door.json --ticks 170 --save open.json");
        let track = desk.track("open.json", 330, "door");
        assert_near(joint_positions(&track)[0], 1.2, 0.005);
        assert_near(number(&track[329]["position"][0]), 0.0, 0.005);
    }

    #[test]
    fn synctest_rolls_back_across_the_edits_of_scripts_and_ends_where_run_does() {
        let desk = Desk::new();
        assert_eq!(desk.json("synctest door.json --ticks 200")["hash"], desk.json("run door.json --ticks 200")["hash"]);
    }

    #[test]
    fn bench_measures_the_world_that_scripts_have_edited() {
        let bytes = |source| number(&desk_with(source).json("bench it.json")["snapshot_bytes"]);
        assert!(bytes("require('self'):set_data('note', ('x'):rep(5000))") > bytes("") + 5000.0);
    }

    #[test]
    fn a_host_runs_each_script_once_stops_one_that_fails_and_plays_on() {
        let desk = desk_with(
            r#"local me = require("self")
            print("started") me:set_joint{ type = "slider", motor = { target = 5 } }
            me:on_tick(function(tick) assert(tick < 20, "oops") end)"#,
        );
        let said = desk.ok("netsim it.json --ticks 180 --players 2 --rtt 120 --loss 5 --out s").err;
        assert_eq!(said.lines().count(), 2, "{said}");
        assert!(said.contains("warning: the script of object 1 (`it`), line 3, failed at tick 20: oops"), "{said}");
        desk.ok("verify s");
        let end = desk.json("inspect s/player-1.ljr --tick 180");
        assert_near(number(&named(&end, "it")["joint_position"]), 5.0, 0.005);
    }
}
