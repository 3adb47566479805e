//! A scratch folder to run the command in, and ways to read what it prints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const FIXTURES: [&str; 15] = [
    "car",
    "crane",
    "drawer",
    "fair",
    "gate",
    "hollow",
    "lamp",
    "pendulum",
    "ragdoll",
    "rope-bridge",
    "side-on",
    "spring-platform",
    "targets",
    "windmill",
    "yard",
];

/// The fixture that needs Lua, and the files that scenes name.
const OTHER_FILES: [&str; 3] = ["door.json", "door.lua", "yard.obj"];

/// A weightless ball that drifts at a speed whose every position is exact.
pub const DRIFT: &str = r#"{
  "world": { "tick_rate": 64, "gravity": [0, 0, 0] },
  "objects": [
    { "name": "post", "shape": { "type": "box", "size": [1, 1, 1] }, "position": [0, -5, 0] },
    { "name": "ball", "shape": { "type": "sphere", "radius": 0.5 }, "dynamic": true, "mass": 2, "velocity": [2, 0, 0] },
    { "name": "drawer", "shape": { "type": "box", "size": [1, 1, 1] }, "position": [0, 5, 0], "joint": { "type": "slider" } }
  ],
  "events": []
}"#;

pub fn fixtures_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures")
}

/// Holds each fixture as `NAME.json`, `playground.json` and `drift.json`.
pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        for name in FIXTURES.map(|name| format!("{name}.json")).into_iter().chain(OTHER_FILES.map(String::from)) {
            fs::copy(fixtures_folder().join("scenes").join(&name), desk.path(&name)).unwrap();
        }
        desk.write("playground.json", include_str!("../../assets/playground.json"));
        desk.write("drift.json", DRIFT);
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Copies `NAME.frozen`, which simulation 1 wrote, to `file`.
    pub fn thaw(&self, name: &str, file: &str) {
        fs::copy(fixtures_folder().join(format!("simulation-1/{name}.frozen")), self.path(file)).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The names in a folder, sorted.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The command with these words as its arguments.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lockjoint"));
        command.args(words.split_whitespace());
        self.prepared(command)
    }

    /// Sets a command to run here, as on a developer's own machine.
    pub fn prepared(&self, mut command: Command) -> Command {
        for name in ["LOCKJOINT_SIMD", "CI", "GITHUB_ACTIONS", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION"] {
            command.env_remove(name);
        }
        command.env_remove("GITHUB_STEP_SUMMARY").current_dir(self.0.path());
        command
    }

    /// Runs the command, and checks its exit code.
    #[track_caller]
    pub fn exits(&self, code: i32, words: &str) -> Said {
        let said = Said::by(&mut self.command(words));
        assert_eq!(said.code, code, "lockjoint {words}\n{}{}", said.out, said.err);
        said
    }

    #[track_caller]
    pub fn ok(&self, words: &str) -> Said {
        self.exits(0, words)
    }

    /// The last JSON line of a command that succeeds.
    #[track_caller]
    pub fn json(&self, words: &str) -> Value {
        self.ok(&format!("{words} --json")).last()
    }

    /// One object in each state of a run: index 0 is state 1.
    pub fn track(&self, scene: &str, ticks: u64, name: &str) -> Vec<Value> {
        let states = self.ok(&format!("run {scene} --ticks {ticks} --every 1 --json")).lines();
        states.iter().map(|state| named(state, name).clone()).collect()
    }

    /// What a terminal would show of these commands, with hashes hidden: those are for the golden replays to pin.
    pub fn transcript(&self, commands: &[&str]) -> String {
        let entry = |words: &&str| {
            let Said { code, out, err } = Said::by(&mut self.command(words));
            let code = if code == 0 { String::new() } else { format!("[exit {code}]\n") };
            format!("$ lockjoint {words}\n{out}{err}{code}\n")
        };
        let is_hash = |word: &str| word.len() == 16 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        let text: String = commands.iter().map(entry).collect();
        let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| is_hash(word));
        words.fold(text.replace('\\', "/"), |text, hash| text.replace(hash, "################"))
    }
}

pub struct Said {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Said {
    pub fn by(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().expect("a signal ended it"), out, err }
    }

    pub fn lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }

    pub fn last(&self) -> Value {
        self.lines().pop().expect("it printed nothing")
    }
}

pub fn named<'a>(state: &'a Value, name: &str) -> &'a Value {
    state["objects"].as_array().unwrap().iter().find(|object| object["name"] == name).expect(name)
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().expect("a number")
}

/// The `joint_position` in each state of a track.
pub fn joint_positions(track: &[Value]) -> Vec<f64> {
    track.iter().map(|object| number(&object["joint_position"])).collect()
}

pub fn highest(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::MIN, f64::max)
}

/// That no terminal or CI runner would obey any of it.
#[track_caller]
pub fn assert_no_command(log: &str) {
    for line in log.split('\n') {
        let is_marked = ["##[", "##vso[", "##teamcity["].iter().any(|mark| line.contains(mark));
        assert!(!is_marked && !line.trim_start().starts_with("::") && !line.contains(char::is_control), "{line:?}");
    }
}

#[track_caller]
pub fn assert_near(got: f64, wanted: f64, within: f64) {
    assert!((got - wanted).abs() <= within, "got {got}, wanted {wanted} within {within}");
}
