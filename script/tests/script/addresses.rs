//! Nothing that a script can see depends on an address, or on when the collector ran.

use crate::rig::{Rig, panel, passes, patient};

/// `set` gets 40 keys of each kind that has an address, each with the next number as its value.
fn with_keys(set: &str, then: &str) {
    passes(&format!(
        "local t, n = setmetatable({{}}, {{ __metatable = false }}), 0
        for i = 1, 40 do
            for _, key in {{ {{}}, function() return i end, coroutine.create(print), vec(i, 0, 0) }} do
                n += 1
                {set}
            end
        end
        local seen = 0
        local function see(value) seen += 1 assert(value == seen, `{{value}} came as number {{seen}}`) end
        {then}
        assert(seen == 160)"
    ));
}

#[test]
fn every_way_to_walk_a_table_goes_in_the_order_that_its_keys_were_first_used() {
    for walk in [
        "for _, v in t do see(v) end",
        "for _, v in pairs(t) do see(v) end",
        "for _, v in next, t do see(v) end",
        "for k, v in(t)do see(v) t[k] = nil end",
        "for _, v in table.clone(setmetatable({}, nil)) and t -- do\ndo see(v) end",
        "local k, v = next(t) while k do see(v) next({ a = 1 }, 'a') k, v = next(t, k) end",
        "local k, v = next(t) while k do see(v) k, v = next(t, k) end",
        "while next(t) do local k, v = next(t) see(v) t[k] = nil end",
        "for _, v in setmetatable({}, { __iter = function() return pairs(t) end }) do see(v) end",
        "for _, v in (function() do end while false do end return t end)() do see(v) end",
        "for _ in function() do end for _, v in if t then t else {} do see(v) end end do end",
        "local _ = `\\u{41}\\{ {(function() for _, v in t do see(v) end return `}}{'`'}` end)()} do`",
        "local _ = { '\\'', \"--\", [==[ ]] ' ]==] } --[=[ ]] ' ]=] for _, v in t do see(v) end",
    ] {
        with_keys("t[key] = n", walk);
    }
}

#[test]
fn every_way_to_add_a_key_gives_it_its_place() {
    for set in [
        "t[ key ] --[[ ]] = n",
        "t[key], n = n, n",
        "rawset(t, key, n)",
        "t[({ key })[1]] = n",
        "local one: { [any]: number } = { [key] = n } t[next(one)] = n",
        "setmetatable({}, { __index = function() return 0 end, __newindex = t })[key] += n",
    ] {
        with_keys(set, "for _, v in t do see(v) end");
    }
}

#[test]
fn keys_go_by_kind_and_then_by_value_and_objects_by_id() {
    let mut rig = Rig::new(
        "local t, words, all = {}, {}, objects:named('crate')
        for _, key in { {}, all[3], all[1], all[2], true, false, 'b', 'a', 1.5, 0, -2, 7, 2, 1 } do t[key] = 0 end
        for key in t do table.insert(words, tostring(key)) end
        print(table.concat(words, ' '))",
    );
    (0..3).for_each(|_| drop(rig.world.spawn(panel("").named("crate"))));
    let wanted = "1 2 7 -2 0 1.5 a b false true object 3 object 4 object 5 table: 0x0000000000000001";
    assert_eq!(rig.play(1), [wanted]);
}

#[test]
fn a_value_is_shown_by_a_number_of_its_own() {
    let mut rig = Rig::new(
        "local t = {}
        print(tostring(t), `{print}`, string.format('%*', coroutine.create(print)), ('%*'):format(t), {}, vec(1, 2, 3))
        error(t)",
    );
    let texts: Vec<_> =
        rig.messages(1).into_iter().map(|message| message.text.replace("0x00000000000000", "")).collect();
    let shown = "table: 01\tfunction: 02\tthread: 03\ttable: 01\ttable: 04\tvec(1, 2, 3)";
    assert_eq!(texts, [shown, "it raised a table as its error"]);
}

#[test]
fn no_table_is_weak() {
    for weaken in ["mt.__mode = 'k'", "mt['__mo' .. 'de'] = 'k'", "rawset(mt, '__mode', 'k')"] {
        passes(&format!(
            "local mt = {{}} local t = setmetatable({{}}, mt) {weaken}
            for i = 1, 9 do t[{{}}] = i end
            for i = 1, 99 do table.create(2 ^ 16) end
            local count = 0 for _ in t do count += 1 end assert(count == 9)"
        ));
    }
}

#[test]
fn loops_and_strings_mean_what_they_did() {
    passes(
        "export type Queue = { number }
        local queue: Queue, sum = { 1 }, 0
        for _, n in queue do sum += n if n < 4 then table.insert(queue, n + 1) end end
        for _, n in ipairs({ 1, 2, nil, 9 }) do sum += n end
        for digit in ('12'):gmatch('.') do sum += digit end
        for n in coroutine.wrap(function() for _, n in { 1, 2 } do coroutine.yield(n) end end) do sum += n end
        for n in setmetatable({ 9 }, { __call = function(_, _, n) return if n then nil else 1 end }) do sum += n end
        assert(sum == 20 and select('#', ...) == 0 and select('#', next({})) == 1)
        assert(#'for k in t do t[k] = __mode' == 27 and #[[t[k], ]] == 6 and #`in {1} do` == 7)
        assert(select(2, pcall(function() for _ in 5 do end end)):find('attempt to iterate over a number'))
        assert(select(2, pcall(pairs, 5)):find('table expected'))",
    );
}

#[test]
fn the_sandbox_charges_no_steps_for_keeping_order() {
    let source = "local t = {} for i = 1, 1000 do t[-i] = tostring(i) end for _ in t do end print('done')";
    assert_eq!(Rig::new(source).limited(patient().steps(3100)).play(1), ["done"]);
}
