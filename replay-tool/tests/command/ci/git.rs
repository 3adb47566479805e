//! Replays that are kept in Git.

use crate::desk::Desk;

const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n";

#[test]
fn every_command_names_an_lfs_pointer_and_converted_line_endings() {
    let desk = Desk::new();
    desk.ok("run playground.json --ticks 200 --record a.ljr --save a.ljs");
    let readers = |ending| match ending {
        "ljr" => vec!["inspect bad", "diff a.ljr bad", "verify bad", "accept bad", "view bad --out page.html"],
        _ => vec!["inspect bad", "diff a.ljs bad", "run drift.json --ticks 1 --from bad"],
    };
    for ending in ["ljr", "ljs"] {
        let mut good = desk.read(&format!("a.{ending}"));
        if ending == "ljs" {
            // A name makes sure that the snapshot holds a CRLF to lose.
            desk.write("lines.json", crate::desk::DRIFT.replace("ball", r"a\r\nb"));
            desk.ok("run lines.json --ticks 1 --save a.ljs");
            good = desk.read("a.ljs");
        }
        let with = |end: &[u8]| {
            let lines = good.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
            Vec::from_iter(lines).join(end)
        };
        for (bytes, words) in [(POINTER.into(), "git lfs pull"), (with(b"\n"), "-text"), (with(b"\r\n"), "-text")] {
            desk.write("bad", bytes);
            for reader in readers(ending) {
                let said = desk.exits(2, reader).err;
                assert!(said.contains(words) && said.contains("Git"), "{reader}: {said}");
            }
        }
    }
    let mut flipped = desk.read("a.ljs");
    flipped[4] ^= 1;
    desk.write("bad", flipped);
    assert!(!desk.exits(2, "inspect bad").err.contains("line endings"));
}

#[test]
#[cfg(unix)]
fn the_manuals_textconv_goes_on_past_what_cannot_be_read() {
    let desk = Desk::new();
    let shell = |script: &str| {
        let folder = std::path::Path::new(env!("CARGO_BIN_EXE_lockjoint")).parent().unwrap();
        let mut shell = desk.prepared(std::process::Command::new("sh"));
        // Neither the developer's settings nor the repository of a hook that runs these tests may reach it.
        shell.env_clear().env("HOME", desk.path(".")).env("GIT_CONFIG_NOSYSTEM", "1");
        shell.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
        let said = crate::desk::Said::by(shell.args(["-ec", script]));
        assert_eq!(said.code, 0, "{script}\n{}", said.err);
        said.out
    };
    let recipe = include_str!("../../../../docs/ci.md").split("```").find(|block| block.contains("git config diff."));
    shell("git init; git config user.name x; git config user.email x@example.org");
    shell(recipe.unwrap().strip_prefix("sh").unwrap());

    desk.ok("run drift.json --ticks 300 --record whole");
    let whole = desk.read("whole");
    for bytes in [&whole[..], POINTER.as_bytes(), &whole[..20], &whole[..21], &whole[..whole.len() / 2], &whole] {
        desk.write("-a match.ljr", bytes);
        shell("git add -- *.ljr; git commit -m replay");
    }
    let log = shell("git log -p");
    assert_eq!(log.matches("\n+++ ").count(), 6, "{log}");
    assert!(["Git LFS pointer", "cut short", "running hashes"].iter().all(|words| log.contains(words)), "{log}");
}
