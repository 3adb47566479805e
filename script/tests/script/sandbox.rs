//! What a script cannot do.

use std::time::Duration;

use lockjoint_script::MessageKind;

use crate::rig::{Rig, panel, passes, patient};

#[test]
fn there_are_no_files_no_os_and_no_way_to_load_code() {
    passes(
        "for _, name in { 'io', 'os', 'debug', 'package', 'dofile', 'loadfile', 'load', 'loadstring', 'getfenv', 'setfenv' } do
            assert(_G[name] == nil and not pcall(require, name), name)
        end
        assert(not pcall(require, './Cargo'))",
    );
}

#[test]
fn scripts_share_no_globals() {
    let mut rig = Rig::new("secret = 1 string.rep = nil");
    rig.world.spawn(panel("print(secret, ('a'):rep(2))")).unwrap();
    assert_eq!(rig.play(1), ["nil\taa"]);
}

#[test]
fn random_numbers_repeat_from_run_to_run_and_differ_between_objects() {
    let draw = || {
        let mut rig = Rig::new("print(math.random())");
        rig.world.spawn(panel("print(math.random())")).unwrap();
        rig.play(1)
    };
    let first = draw();
    assert!(first == draw() && first[0] != first[1]);
}

#[test]
fn nothing_gets_round_the_limit_on_steps() {
    for source in [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "local function f() while true do xpcall(f, f) end end f()",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "pcall(coroutine.wrap(function() while true do end end)) me:set_data('escaped', true)",
        "error(setmetatable({}, { __tostring = function() while true do end end }))",
        "local text = ('a'):rep(60) text:find(('a*'):rep(20) .. 'b')",
        "table.sort(table.create(100000, 'a'))",
        "me:on_tick(function() while true do end end)",
    ] {
        let mut rig = Rig::new(&format!("\n{source}")).limited(patient().steps(20_000));
        let failure = rig.failure();
        assert_eq!((failure.line, &*failure.text), (Some(2), "it took more than 20000 steps in one tick"), "{source}");
        assert!(rig.edits.is_empty());
    }
}

#[test]
fn the_allowance_of_steps_is_new_each_tick() {
    let rig = Rig::new("me:on_tick(function() for i = 1, 600 do end print() end)");
    assert_eq!(rig.limited(patient().steps(1000)).play(5).len(), 5);
}

#[test]
fn slow_steps_and_work_between_steps_meet_the_limit_on_time() {
    let big = "local a = ('x'):rep(2e6) local b = a .. 'y' local c";
    for source in [format!("{big} while true do c = a < b end"), format!("{big} {}", "c = a < b ".repeat(20_000))] {
        let mut rig = Rig::new(&source).limited(patient().steps(u64::MAX).time(Duration::from_millis(20)));
        assert_eq!(rig.failure().text, "it took more than 20ms in one tick");
    }
}

#[test]
fn a_library_call_that_could_run_for_minutes_is_refused() {
    passes(
        "local text = ('a'):rep(1e6)
        for _, name in { 'find', 'gmatch', 'gsub', 'match', 'split' } do
            assert(select(2, pcall(text[name], text, text:sub(5e5) .. 'b', 1)):find('too long'), name)
        end
        for _, range in { { 1, 2e9 }, { '1', '2e9' }, { 2 ^ 32 + 1, 2e9 }, { 0/0, 5 } } do
            assert(select(2, pcall(table.move, {}, range[1], range[2], 5)):find('too many'))
        end
        local list = table.move({ 2, 3, 1 }, 1, 3, 1, {})
        table.sort(list) assert(table.concat(list) == '123')
        table.sort(list, function(a, b) return a > b end) assert(table.concat(list) == '321')
        assert(text:find('b') == nil and ('a,b'):split()[2] == 'b' and ('ab'):gsub('a', 'c') == 'cb')",
    );
}

#[test]
fn memory_is_limited_even_if_the_script_catches_the_error() {
    for source in ["local t = {} for i = 1, 1e12 do t[i] = ('x'):rep(1e6) .. i end", "local s = ('x'):rep(1e9)"] {
        let failure = Rig::new(&format!("\n{source}")).failure();
        assert_eq!(failure.line, Some(2));
        assert_eq!(failure.text, "it needs more than the 16384 KiB of memory that it may use");
    }
    passes(
        "local t = {}
        for i = 1, 99 do pcall(function() table.insert(t, string.rep(string.char(i), 2 ^ 20)) end) end
        assert(#t > 4 and #t < 16)",
    );
    let hoarder = "t = {} for i = 1, 40 do pcall(function() t[i] = string.rep(string.char(i), 2 ^ 20) end) end";
    assert!(Rig::new(hoarder).failure().text.contains("16384 KiB"));
}

#[test]
fn a_script_may_hold_nearly_all_its_memory_and_still_make_garbage() {
    let churn = "for i = 1, 300 do local garbage = table.create(2 ^ 12) end";
    for hoard in [
        "local t = {} for i = 1, 150 do t[i] = ('x'):rep(1e5) .. i end",
        "local t = {} for i = 1, 9e4 do t[i] = { i, i, i, i, i } end",
        "local t = table.concat(table.create(150, ('x'):rep(1e5)))",
    ] {
        passes(&format!("{hoard} {churn} coroutine.wrap(function() {churn} end)() assert(#t >= 150)"));
    }
}

#[test]
fn all_scripts_together_have_a_limit_on_memory_and_a_finished_one_gives_its_share_back() {
    let failures = |source: &str| {
        let mut rig = Rig::new("").limited(patient().total_memory_bytes(10 << 20));
        (0..8).for_each(|_| drop(rig.world.spawn(panel(source))));
        rig.messages(1).iter().filter(|message| message.kind == MessageKind::Failed).count()
    };
    assert_eq!(failures("hoard = table.create(2 ^ 18) me:on_touch(print)"), 6);
    assert_eq!(failures("hoard = table.create(2 ^ 18)"), 0);
}

#[test]
fn deep_recursion_and_deep_source_fail_cleanly() {
    for source in [
        "local function f() return 1 + f() end f()".into(),
        "local function f() ('a'):gsub('a', f) end f()".into(),
        format!("local x = {}1{}", "(".repeat(100_000), ")".repeat(100_000)),
        format!("local x = me{}", " + me".repeat(100_000)),
        format!("local x = me{}", ".a".repeat(300_000)),
    ] {
        let failure = Rig::new(&source).failure();
        assert!(failure.text.contains("stack overflow") || failure.text.contains("recursion"), "{failure}");
    }
}

#[test]
fn edits_data_and_output_cannot_flood_the_host() {
    let rig = passes("for i = 1, 1024 do assert(me:set_data('n', i)) end refused('1024 changes', me:set_data('n', 0))");
    assert_eq!(rig.edits.len(), 1024);
    passes(
        "local text, wide = ('x'):rep(6e5), {}
        for depth = 1, 6 do wide = table.create(1000, wide) end
        refused('1 MiB in one tick', me:set_data('wide', wide))
        assert(me:set_data('a', text)) refused('1 MiB in one tick', me:set_data('a', text))",
    );
    let hoarder = "me:on_tick(function(tick) print(me:set_data(tostring(tick), ('x'):rep(6e5))) end)";
    assert_eq!(Rig::new(hoarder).play(2), ["true", "nil\ta script may keep at most 1 MiB of text in `data`"]);
    let printed = Rig::new("for i = 1, 500 do print(('é'):rep(5000)) end").play(1);
    assert_eq!((printed.len(), printed[0].len()), (100, 1003));
}
