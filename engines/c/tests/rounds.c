// New rounds and ends, with no network.

#include "check.h"

static void next_round(Machine *machine) {
    LjWorldId next = puck_world();
    spawn(next, body(sphere(1), V(0, 9, 0), 0));
    OK(lj_session_next_round(machine->session, next, (LjStateId){0}));
    OK(lj_world_destroy(next));
    int new_worlds = 0;
    for (int i = 0; i < 40; i++) {
        update(machine, 1);
        new_worlds += machine->frame.is_new_world;
    }
    CHECK(new_worlds == 1 && tick_of(machine) < 40 && position(machine->world, 2).y == LJ_FX(9));
}

TEST(alone_a_session_has_rounds_and_an_end) {
    for (int is_timed = 0; is_timed < 2; is_timed++) {
        Machine it = {.puck.held = 1};
        LjSessionDef def = session_def(LJ_MODE_ALONE, NULL);
        def.ticks = (LjOptionalU64){is_timed, 50};
        start(&it, def);
        update(&it, 45);
        next_round(&it);
        if (!is_timed) {
            OK(lj_session_finish(it.session));
        }
        update(&it, 30);
        CHECK(it.frame.phase == LJ_PHASE_ENDED && it.told[LJ_EVENT_KIND_ENDED] == 1);
        CHECK((tick_of(&it) == 50) == is_timed && integer(&it, "pushed") <= 50);
        FAILS(WRONG_STATE, "not running", lj_session_next_round(it.session, it.world, it.state));
        OK(lj_session_destroy(it.session));
    }
}

TEST(a_call_at_the_wrong_stage_is_told_from_a_wrong_value) {
    Machine it = {0};
    uint64_t number;
    start(&it, session_def(LJ_MODE_ALONE, NULL));
    FAILS(WRONG_STATE, "not running", lj_session_send(it.session, NULL, 0, &number));
    update(&it, 10);
    FAILS(INVALID, "", lj_session_set_input_delay(it.session, 100000));
    OK(lj_session_finish(it.session));
    update(&it, 10);
    FAILS(WRONG_STATE, "not running", lj_session_send(it.session, NULL, 0, &number));
    OK(lj_session_destroy(it.session));
}
