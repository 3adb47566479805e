// Each way to misuse the library.

#include "check.h"
#include <pthread.h>

TEST(a_null_is_an_error_that_names_it) {
    LjWorldId world = floored();
    LjObjectDef def = lj_default_object_def();
    LjObjectId object = 77;
    FAILS(NULL, "`settings`", lj_world_create(NULL, &world));
    FAILS(NULL, "world", lj_world_step((LjWorldId){0}));
    FAILS(NULL, "`def`", lj_world_spawn(world, NULL, &object));
    FAILS(NULL, "shape", lj_world_spawn(world, &def, &object));
    FAILS(NULL, "`name`", lj_world_find(world, NULL, &object));
    FAILS(NULL, "`items`", lj_world_get_poses(world, NULL, 1, &(size_t){0}));
    FAILS(NULL, "`vertices`", lj_shape_hull(NULL, 4, &def.shape));
    FAILS(NULL, "null", lj_tick_emit((LjTickId){0}, "bang", lj_value_none()));
    FAILS(NULL, "session", lj_session_destroy((LjSessionId){0}));
    CHECK(object == 77);

    // With nowhere for the id to go, nothing is spawned.
    def.shape = sphere(1);
    FAILS(NULL, "`out`", lj_world_spawn(world, &def, NULL));
    CHECK(spawn(world, def) == 2);
    OK(lj_world_destroy(world));
}

TEST(a_stale_id_never_names_something_new) {
    LjWorldId old = floored();
    LjShapeId shape = sphere(1);
    LjSnapshotId snapshot = GET(LjSnapshotId, lj_world_save, old);
    OK(lj_world_destroy(old));
    OK(lj_shape_destroy(shape));
    OK(lj_snapshot_destroy(snapshot));
    LjWorldId world = floored();
    FAILS(STALE_ID, "world", lj_world_step(old));
    FAILS(STALE_ID, "world", lj_world_destroy(old));
    FAILS(STALE_ID, "shape", lj_object_set_shape(world, 1, shape));
    FAILS(STALE_ID, "snapshot", lj_world_restore(world, snapshot));
    FAILS(STALE_ID, "state", lj_state_destroy((LjStateId){world.bits}));
    FAILS(STALE_ID, "", lj_world_step((LjWorldId){UINT64_MAX}));

    OK(lj_object_remove(world, 1));
    CHECK(spawn(world, body(sphere(1), V(0, 0, 0), 1)) != 1 && !GET(bool, lj_object_exists, world, 1));
    FAILS(NOT_FOUND, "1", lj_object_get_position(world, 1, &(LjVec3){0}));
    FAILS(NOT_FOUND, "1", lj_object_apply_impulse(world, 1, V(1, 0, 0)));
    FAILS(NOT_FOUND, "0", lj_object_remove(world, 0));
    OK(lj_world_destroy(world));
}

TEST(a_bad_value_is_refused_and_changes_nothing) {
    LjWorldId world = floored();
    uint64_t before = hash(world);
    LjObjectDef def = body(sphere(-1), V(0, 0, 0), 1);
    FAILS(INVALID, "radius", lj_world_spawn(world, &def, &(LjObjectId){0}));
    FAILS(INVALID, "tick_rate", lj_world_create(&(LjSettings){0}, &world));
    FAILS(INVALID, "friction", lj_object_set_friction(world, 1, LJ_FX(-1)));
    FAILS(INVALID, "position", lj_object_set_position(world, 1, (LjVec3){INT64_MAX, 0, 0}));
    FAILS(INVALID, "3 is no LjBodyKind", lj_object_set_kind(world, 1, 3));
    FAILS(INVALID, "UTF-8", lj_object_set_name(world, 1, "\xff"));
    FAILS(INVALID, "count", lj_shape_hull(&def.position, SIZE_MAX, &def.shape));
    CHECK(hash(world) == before);
    OK(lj_shape_destroy(def.shape));
    OK(lj_world_destroy(world));
}

TEST(a_session_that_cannot_start_says_why) {
    LjRules rules = lj_default_rules();
    LjSessionDef def = lj_default_session_def();
    LjSessionId session = {0};
    FAILS(NULL, "world", lj_session_create(&rules, &def, &session));
    def.world = puck_world();
    FAILS(NULL, "`name`", lj_session_create(&rules, &def, &session));
    rules.name = "none";
    def.record = "absent/match.ljr";
    FAILS(IO, "absent/match.ljr", lj_session_create(&rules, &def, &session));
    def.record = NULL;
    def.timeout_seconds = (LjOptionalF64)LJ_SOME(NAN);
    FAILS(INVALID, "timeout_seconds", lj_session_create(&rules, &def, &session));
    def.timeout_seconds.is_set = false;
    def.mode = 10;
    FAILS(INVALID, "10 is no LjMode", lj_session_create(&rules, &def, &session));
    def.mode = LJ_MODE_JOIN;
    FAILS(NULL, "`target`", lj_session_create(&rules, &def, &session));
    def.target = "nonsense";
    const LjMode modes[] = {LJ_MODE_JOIN, LJ_MODE_SPECTATE, LJ_MODE_ROOM, LJ_MODE_HOST_VIA, LJ_MODE_REPLAY};
    for (size_t i = 0; i < COUNT(modes); i++) {
        def.mode = modes[i];
        FAILS(IO, i < 3 ? "invite" : "", lj_session_create(&rules, &def, &session));
    }
    CHECK(session.bits == 0);
    OK(lj_world_destroy(def.world));
}

TEST(a_session_refuses_what_its_mode_or_stage_lacks) {
    Machine alone = {0}, guest = {0};
    start(&alone, session_def(LJ_MODE_ALONE, NULL));
    start(&guest, session_def(LJ_MODE_JOIN_OVER, NULL));
    update(&alone, 10);
    FAILS(WRONG_STATE, "invite", lj_session_get_invite(alone.session, &(const char *){NULL}));
    FAILS(WRONG_STATE, "replay", lj_session_seek(alone.session, 0));
    FAILS(WRONG_STATE, "transport", lj_session_deliver(alone.session, 0, true, NULL, 0));
    FAILS(WRONG_STATE, "host", lj_session_finish(guest.session));
    FAILS(WRONG_STATE, "not arrived", lj_world_get_tick(guest.world, &(uint64_t){0}));
    FAILS(INVALID, "seconds", lj_session_update(alone.session, -1, &alone.frame));
    FAILS(WRONG_CALLBACK, "`tick`", lj_object_remove(alone.world, 1));
    FAILS(WRONG_CALLBACK, "`tick`", lj_world_step(alone.world));
    FAILS(WRONG_CALLBACK, "`tick`", lj_world_destroy(alone.world));
    FAILS(WRONG_CALLBACK, "`tick`", lj_state_set(alone.state, "pushed", lj_value_none()));

    OK(lj_session_close(alone.session));
    FAILS(WRONG_STATE, "closed", lj_session_set_ready(alone.session, true));
    OK(lj_session_destroy(alone.session));
    OK(lj_session_destroy(guest.session));
    FAILS(STALE_ID, "session", lj_session_update(alone.session, FRAME, &alone.frame));
    FAILS(STALE_ID, "world", lj_world_get_tick(alone.world, &(uint64_t){0}));
}

typedef struct Misuse {
    LjSessionId session;
    LjWorldId shown;
    LjTick kept;
    int inputs;
} Misuse;

static void create(Misuse *misuse, LjRules rules) {
    LjSessionDef def = session_def(LJ_MODE_ALONE, NULL);
    def.world = puck_world();
    rules.name = "misuse";
    rules.context = misuse;
    misuse->session = GET(LjSessionId, lj_session_create, &rules, &def);
    misuse->shown = GET(LjWorldId, lj_session_get_world, misuse->session);
    OK(lj_world_destroy(def.world));
}

static void *intrude(void *context) {
    Misuse *misuse = context;
    SAME(lj_last_error(), "");
    FAILS(BUSY, "another thread", lj_session_update(misuse->session, FRAME, &(LjFrame){0}));
    FAILS(BUSY, "another thread", lj_session_destroy(misuse->session));
    FAILS(STALE_ID, "on its thread", lj_object_remove(misuse->kept.world, 1));
    return NULL;
}

static LjStatus overreach(void *context, const LjTick *tick) {
    Misuse *misuse = context;
    FAILS(STALE_ID, "only in that call", lj_object_remove(misuse->kept.world, 1));
    misuse->kept = *tick;
    LjSnapshotId saved = GET(LjSnapshotId, lj_world_save, tick->world);
    FAILS(WRONG_CALLBACK, "restore", lj_world_restore(tick->world, saved));
    FAILS(WRONG_CALLBACK, "step", lj_world_step(tick->world));
    FAILS(WRONG_CALLBACK, "destroy", lj_world_destroy(tick->world));
    FAILS(WRONG_CALLBACK, "config", lj_state_set(tick->config, "key", lj_value_none()));
    FAILS(WRONG_CALLBACK, "its session", lj_session_update(misuse->session, FRAME, &(LjFrame){0}));
    FAILS(WRONG_CALLBACK, "its session", lj_session_destroy(misuse->session));
    FAILS(WRONG_CALLBACK, "its session", lj_world_get_tick(misuse->shown, &(uint64_t){0}));
    FAILS(STALE_ID, "", lj_world_get_tick((LjWorldId){tick->state.bits}, &(uint64_t){0}));
    FAILS(NOT_FOUND, "no command 0", lj_tick_fail_command(tick->id, 0, "why"));
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, intrude, misuse) == 0 && pthread_join(thread, NULL) == 0);
    return lj_snapshot_destroy(saved);
}

static LjStatus meddle(void *context, const LjView *view, LjInput *input) {
    (void)input;
    ((Misuse *)context)->inputs++;
    FAILS(WRONG_CALLBACK, "only `tick`", lj_object_apply_force(view->world, 1, V(1, 0, 0)));
    FAILS(WRONG_CALLBACK, "only `tick`", lj_state_set(view->state, "key", lj_value_integer(1)));
    return LJ_STATUS_OK;
}

TEST(a_callback_may_do_only_what_is_its_to_do) {
    Misuse misuse = {.kept.world = {UINT64_MAX}};
    create(&misuse, (LjRules){.tick = overreach, .input = meddle});
    CHECK(GET(LjFrame, lj_session_update, misuse.session, 0.2).phase == LJ_PHASE_PLAYING);
    CHECK(misuse.kept.number > 0 && misuse.inputs > 0);
    FAILS(STALE_ID, "only in that call", lj_tick_emit(misuse.kept.id, "late", lj_value_none()));
    FAILS(STALE_ID, "only in that call", lj_state_set(misuse.kept.state, "late", lj_value_none()));
    OK(lj_session_destroy(misuse.session));
}

static LjStatus give_up(void *context, const LjTick *tick) {
    (void)context;
    return tick->number == 3 ? lj_fail("out of cheese") : LJ_STATUS_OK;
}

static LjStatus pass_on(void *context, const LjTick *tick) {
    (void)context;
    return lj_state_get_integer(tick->state, "lives", &(int64_t){0});
}

static LjStatus say_nothing(void *context, const LjTick *tick) {
    (void)context;
    (void)tick;
    return 42;
}

static LjStatus overfill(void *context, const LjView *view, LjInput *input) {
    (void)context;
    (void)view;
    input->size = LJ_MAX_INPUT + 1;
    return LJ_STATUS_OK;
}

TEST(a_callback_that_fails_ends_its_session_with_its_message) {
    const struct {
        LjRules rules;
        const char *words;
    } cases[] = {
        {{.tick = give_up}, "`tick` callback failed: out of cheese"},
        {{.tick = pass_on}, "there is no key `lives`"},
        {{.tick = say_nothing}, "it returned 42"},
        {{.input = overfill}, "`input` callback failed: an input holds at most 256"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        Misuse misuse = {0};
        create(&misuse, cases[i].rules);
        FAILS(CALLBACK_FAILED, cases[i].words, lj_session_update(misuse.session, 0.25, &(LjFrame){0}));
        FAILS(CALLBACK_FAILED, cases[i].words, lj_session_update(misuse.session, 0.25, &(LjFrame){0}));
        FAILS(CALLBACK_FAILED, cases[i].words, lj_world_get_tick(misuse.shown, &(uint64_t){0}));
        OK(lj_session_destroy(misuse.session));
    }
}

static LjStatus refuse(void *context, const LjView *view, const uint8_t *command, size_t size, const char **reason) {
    (void)context, (void)view, (void)command, (void)size;
    *reason = "\xff";
    return LJ_STATUS_OK;
}

TEST(a_session_that_a_callback_ends_leaves_a_whole_replay) {
    Machine it = {.puck.held = 1};
    LjRules rules = puck_rules(&it.puck);
    LjSessionDef def = session_def(LJ_MODE_SYNC_TEST, NULL);
    rules.veto = refuse;
    def.world = puck_world();
    def.record = "failed.ljr";
    it.session = GET(LjSessionId, lj_session_create, &rules, &def);
    update(&it, 90);
    send_text(&it, "anything");
    FAILS(CALLBACK_FAILED, "`veto` callback failed: `reason` is not UTF-8",
          lj_session_update(it.session, 0.25, &it.frame));
    LjVerification found = GET(LjVerification, lj_replay_verify, "failed.ljr", &rules);
    CHECK(found.agrees && found.last_tick > 30);
    OK(lj_session_destroy(it.session));
    OK(lj_world_destroy(def.world));
}
