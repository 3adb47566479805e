//! The `lockjoint` command.

fn main() -> std::process::ExitCode {
    lockjoint_replay::run(std::env::args_os())
}
