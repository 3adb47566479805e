// Sessions on one machine, and their replays.

#include "check.h"

TEST(alone_each_input_acts_once) {
    Machine it = {0};
    start(&it, session_def(LJ_MODE_ALONE, NULL));
    update(&it, 30);
    uint64_t from = tick_of(&it);
    it.puck.held = 7;
    update(&it, 60);
    it.puck.held = 0;
    update(&it, 60);
    CHECK(it.frame.phase == LJ_PHASE_PLAYING && tick_of(&it) == from + 120 && integer(&it, "players") == 1);
    CHECK(integer(&it, "pushed") == 420 && it.told[LJ_EVENT_KIND_EFFECT] == 60);
    SAME(it.last_text[LJ_EVENT_KIND_EFFECT], "seven");
    NEAR(velocity(it.world, 1).x, 7, 1e-5);

    // What is drawn is within a tick of the world.
    CHECK(it.frame.poses_count == 1 && it.frame.poses[0].object == 1);
    LjFx drawn = it.frame.poses[0].pose.position.x;
    NEAR(position(it.world, 1).x - drawn, 3.5 / 60, 3.51 / 60);
    CHECK(GET(LjPose, lj_session_get_pose, it.session, 1).position.x == drawn);
    FAILS(NOT_FOUND, "2", lj_session_get_pose(it.session, 2, &(LjPose){0}));
    OK(lj_session_destroy(it.session));
}

static LjStatus drop_a_ball(void *context, const LjTick *tick) {
    (void)context;
    if (tick->number == 5) {
        LjFx height = GET(LjFx, lj_state_get_number, tick->config, "height");
        LjObjectId ball = spawn(tick->world, body(sphere(0.5), (LjVec3){0, height, 0}, 1));
        return lj_state_set(tick->state, "ball", lj_value_object(ball));
    }
    if (tick->touches_count > 0 && tick->touches[0].kind == LJ_TOUCH_KIND_BEGAN) {
        LJ_TRY(lj_state_set(tick->state, "landed", lj_value_integer((int64_t)tick->number)));
        LJ_TRY(lj_object_set_friction(tick->world, 1, 0));
    }
    return tick->number == 80 ? lj_object_remove(tick->world, GET(LjObjectId, lj_state_get_object, tick->state, "ball"))
                              : LJ_STATUS_OK;
}

TEST(frames_tell_what_was_spawned_touched_edited_and_removed) {
    LjRules rules = {.name = "drop", .tick = drop_a_ball};
    LjSessionDef def = session_def(LJ_MODE_ALONE, NULL);
    def.world = floored();
    OK(lj_state_create(&def.config));
    OK(lj_state_set(def.config, "height", lj_value_number(LJ_FX(0.5 + G / 2))));
    def.state = def.config;
    LjSessionId session = GET(LjSessionId, lj_session_create, &rules, &def);
    OK(lj_world_destroy(def.world));
    OK(lj_state_destroy(def.config));

    char story[128] = "";
    for (int i = 0; i < 120; i++) {
        LjFrame frame = GET(LjFrame, lj_session_update, session, FRAME);
        size_t used = strlen(story);
        snprintf(story + used, sizeof story - used, "%.*s%.*s%.*s%.*s", (int)frame.spawned_count, "ss",
                 (int)frame.edited_count, "ee", (int)frame.removed_count, "rr", (int)frame.touches_count, "tt");
    }
    SAME(story, "sstert");
    LjStateId state = GET(LjStateId, lj_session_get_state, session);
    NEAR(LJ_FX(1) * GET(int64_t, lj_state_get_integer, state, "landed"), 5 + 60, 1);
    NEAR(GET(LjFx, lj_state_get_number, state, "height"), 0.5 + G / 2, 1e-9);
    LjStateId config = GET(LjStateId, lj_session_get_config, session);
    CHECK(GET(size_t, lj_state_count_keys, config) == 1);
    OK(lj_session_destroy(session));
}

TEST(a_command_is_confirmed_vetoed_failed_or_deferred) {
    Machine it = {0};
    LjSessionDef def = session_def(LJ_MODE_SYNC_TEST, NULL);
    def.local_players = 2;
    start(&it, def);
    update(&it, 60);
    uint8_t players[2];
    CHECK(GET(size_t, lj_session_get_players, it.session, players, 2) == 2 && integer(&it, "players") == 2);
    uint64_t number = GET(uint64_t, lj_session_send_as, it.session, players[1], (const uint8_t *)"hi", 2);
    for (int i = 0; i < 60 && it.frame.events_count == 0; i++) {
        update(&it, 1);
    }
    CHECK(it.told[LJ_EVENT_KIND_COMMAND_CONFIRMED] == 1 && it.frame.events[0].command == number);
    CHECK(it.frame.events[0].tick == (uint64_t)integer(&it, "said.at") && integer(&it, "said.by") == players[1]);
    CHECK(GET(LjValue, lj_state_get, it.state, "said").bytes_count == 2);

    send_text(&it, "bad");
    send_text(&it, "fail");
    send_text(&it, "later");
    update(&it, 60);
    SAME(it.last_text[LJ_EVENT_KIND_COMMAND_VETOED], "that is bad");
    SAME(it.last_text[LJ_EVENT_KIND_COMMAND_FAILED], "it cannot be done");
    CHECK(integer(&it, "came.at") == integer(&it, "said.at") + 10);
    FAILS(INVALID, "", lj_session_send_as(it.session, 200, players, 1, &number));
    OK(lj_session_destroy(it.session));
}

TEST(a_sync_test_finds_state_that_is_kept_outside) {
    int64_t calls = 0;
    Machine sound = {.puck.held = 1}, faulty = {.puck.outside = &calls};
    start(&sound, session_def(LJ_MODE_SYNC_TEST, NULL));
    start(&faulty, session_def(LJ_MODE_SYNC_TEST, NULL));
    update(&sound, 90);
    update(&faulty, 90);
    CHECK(integer(&sound, "pushed") > 30 && sound.told[LJ_EVENT_KIND_DESYNC] + sound.told[LJ_EVENT_KIND_WARNING] == 0);
    CHECK(strstr(faulty.last_text[LJ_EVENT_KIND_DESYNC], "calls") != NULL);
    OK(lj_session_destroy(sound.session));
    OK(lj_session_destroy(faulty.session));
}

// Gives the hash at tick 60.
static uint64_t record(const char *path) {
    Machine it = {.puck.held = 3};
    LjSessionDef def = session_def(LJ_MODE_ALONE, NULL);
    def.record = path;
    start(&it, def);
    uint64_t at_sixty = 0;
    for (int i = 0; i < 120; i++) {
        update(&it, 1);
        at_sixty = tick_of(&it) == 60 ? hash(it.world) : at_sixty;
    }
    OK(lj_session_close(it.session));
    OK(lj_session_destroy(it.session));
    return at_sixty;
}

TEST(a_replay_seeks_pauses_and_plays_to_its_end) {
    uint64_t at_sixty = record("played.ljr");
    Machine it = {0};
    start(&it, session_def(LJ_MODE_REPLAY, "played.ljr"));
    LjReplayInfo info = GET(LjReplayInfo, lj_session_get_replay_info, it.session);
    CHECK(info.first_tick == 0 && info.last_tick > 100 && info.speed == 1);
    OK(lj_session_seek(it.session, 60));
    OK(lj_session_set_speed(it.session, 0));
    update(&it, 10);
    CHECK(hash(it.world) == at_sixty);
    OK(lj_session_set_speed(it.session, 2));
    update(&it, 10);
    CHECK(tick_of(&it) == 80);
    update(&it, 30);
    CHECK(it.frame.phase == LJ_PHASE_ENDED && it.told[LJ_EVENT_KIND_ENDED] == 1 && tick_of(&it) == info.last_tick);
    NEAR(velocity(it.world, 1).x, (double)integer(&it, "pushed") / 60, 1e-5);
    FAILS(INVALID, "speed", lj_session_set_speed(it.session, NAN));
    FAILS(WRONG_STATE, "replay", lj_session_send(it.session, NULL, 0, &(uint64_t){0}));
    OK(lj_session_destroy(it.session));
}

TEST(verifying_a_replay_finds_rules_that_have_changed) {
    record("verified.ljr");
    Puck puck = {0};
    LjRules rules = puck_rules(&puck);
    LjVerification found = GET(LjVerification, lj_replay_verify, "verified.ljr", NULL);
    CHECK(found.agrees && !found.rules_checked && found.last_tick > 100);
    found = GET(LjVerification, lj_replay_verify, "verified.ljr", &rules);
    CHECK(found.agrees && found.rules_checked);
    SAME(found.report, "");
    puck.plant = 40;
    found = GET(LjVerification, lj_replay_verify, "verified.ljr", &rules);
    CHECK(!found.agrees && found.last_tick == 40 && strstr(found.report, "pushed"));
    rules.name = "another";
    FAILS(IO, "another", lj_replay_verify("verified.ljr", &rules, &found));
    FAILS(IO, "absent.ljr", lj_replay_verify("absent.ljr", NULL, &found));
}
