// The worlds and the game that the tests share.

#include "check.h"

double real(LjFx number) {
    return (double)number / 4294967296.0;
}

LjWorldId world_with(LjVec3 gravity) {
    LjSettings settings = lj_default_settings();
    settings.gravity = gravity;
    return GET(LjWorldId, lj_world_create, &settings);
}

LjWorldId floored(void) {
    LjWorldId world = world_with(lj_default_settings().gravity);
    CHECK(spawn(world, body(box(V(200, 1, 200)), V(0, -0.5, 0), 0)) == 1);
    return world;
}

LjShapeId sphere(double radius) {
    return GET(LjShapeId, lj_shape_sphere, LJ_FX(radius));
}

LjShapeId box(LjVec3 size) {
    return GET(LjShapeId, lj_shape_box, size);
}

LjObjectDef body(LjShapeId shape, LjVec3 at, double mass) {
    LjObjectDef def = lj_default_object_def();
    def.shape = shape;
    def.position = at;
    if (mass > 0) {
        def.kind = LJ_BODY_KIND_DYNAMIC;
        def.mass = SOME(mass);
    }
    return def;
}

LjObjectId spawn(LjWorldId world, LjObjectDef def) {
    LjObjectId object = GET(LjObjectId, lj_world_spawn, world, &def);
    OK(lj_shape_destroy(def.shape));
    return object;
}

void step(LjWorldId world, int ticks) {
    while (ticks--) {
        OK(lj_world_step(world));
    }
}

LjVec3 position(LjWorldId world, LjObjectId object) {
    return GET(LjVec3, lj_object_get_position, world, object);
}

LjVec3 velocity(LjWorldId world, LjObjectId object) {
    return GET(LjVec3, lj_object_get_velocity, world, object);
}

uint64_t hash(LjWorldId world) {
    return GET(uint64_t, lj_world_get_hash, world);
}

static LjStatus add(LjStateId state, const char *key, int64_t amount) {
    LjValue sum;
    LJ_TRY(lj_state_get(state, key, &sum));
    return lj_state_set(state, key, lj_value_integer(sum.integer + amount));
}

static bool says(const uint8_t *bytes, size_t size, const char *text) {
    return size == strlen(text) && memcmp(bytes, text, size) == 0;
}

static LjStatus obey(const LjTick *tick, size_t index) {
    LjCommand command = tick->commands[index];
    if (says(command.bytes, command.bytes_count, "fail")) {
        return lj_tick_fail_command(tick->id, index, "it cannot be done");
    }
    LJ_TRY(lj_state_set(tick->state, "said.at", lj_value_integer((int64_t)tick->number)));
    LJ_TRY(lj_state_set(tick->state, "said.by", lj_value_integer(command.player)));
    if (says(command.bytes, command.bytes_count, "later")) {
        return lj_tick_defer(tick->id, 10, command.bytes, command.bytes_count);
    }
    return lj_state_set(tick->state, "said", lj_value_bytes(command.bytes, command.bytes_count));
}

static LjStatus play(void *context, const LjTick *tick) {
    Puck *puck = context;
    LJ_TRY(add(tick->state, "players", (int64_t)tick->joined_count - (int64_t)tick->left_count));
    LJ_TRY(add(tick->state, "pushed", puck->plant && puck->plant == tick->number));
    for (size_t i = 0; i < tick->inputs_count; i++) {
        int force = tick->inputs[i].input.bytes[0];
        LJ_TRY(lj_object_apply_force(tick->world, 1, V(force, 0, 0)));
        LJ_TRY(add(tick->state, "pushed", force));
        if (force == 7) {
            LJ_TRY(lj_tick_emit(tick->id, "seven", lj_value_integer((int64_t)tick->number)));
        }
    }
    for (size_t i = 0; i < tick->commands_count; i++) {
        LJ_TRY(obey(tick, i));
    }
    if (tick->deferred_count == 1 && says(tick->deferred[0].bytes, tick->deferred[0].bytes_count, "later")) {
        LJ_TRY(lj_state_set(tick->state, "came.at", lj_value_integer((int64_t)tick->number)));
    }
    return puck->outside ? lj_state_set(tick->state, "calls", lj_value_integer(++*puck->outside)) : LJ_STATUS_OK;
}

static LjStatus hold(void *context, const LjView *view, LjInput *input) {
    CHECK(input->size == 0 && GET(bool, lj_object_exists, view->world, 1));
    input->bytes[input->size++] = ((Puck *)context)->held;
    return LJ_STATUS_OK;
}

static LjStatus repeat(void *context, LjInput *input) {
    CHECK(input->size <= 1);
    ((Puck *)context)->guesses++;
    return LJ_STATUS_OK;
}

static LjStatus judge(void *context, const LjView *view, const uint8_t *command, size_t size, const char **reason) {
    (void)context;
    FAILS(WRONG_CALLBACK, "only `tick`", lj_object_remove(view->world, 1));
    *reason = says(command, size, "bad") ? "that is bad" : NULL;
    return LJ_STATUS_OK;
}

LjRules puck_rules(Puck *puck) {
    return (LjRules){"puck", 1, puck, play, hold, repeat, judge};
}

LjWorldId puck_world(void) {
    LjWorldId world = world_with(V(0, 0, 0));
    spawn(world, body(sphere(0.5), V(0, 0, 0), 1));
    return world;
}

LjSessionDef session_def(LjMode mode, const char *target) {
    LjSessionDef def = lj_default_session_def();
    def.mode = mode;
    def.target = target;
    def.record_desyncs = false;
    def.timeout_seconds = (LjOptionalF64)LJ_SOME(60);
    def.countdown_seconds = (LjOptionalF64)LJ_SOME(0.3);
    return def;
}

void start(Machine *machine, LjSessionDef def) {
    LjRules rules = puck_rules(&machine->puck);
    def.world = puck_world();
    machine->session = GET(LjSessionId, lj_session_create, &rules, &def);
    machine->world = GET(LjWorldId, lj_session_get_world, machine->session);
    machine->state = GET(LjStateId, lj_session_get_state, machine->session);
    OK(lj_world_destroy(def.world));
}

void update(Machine *machine, int frames) {
    while (frames--) {
        OK(lj_session_update(machine->session, FRAME, &machine->frame));
        for (size_t i = 0; i < machine->frame.events_count; i++) {
            const LjSessionEvent *event = &machine->frame.events[i];
            machine->told[event->kind]++;
            snprintf(machine->last_text[event->kind], sizeof machine->last_text[0], "%s", event->text);
        }
    }
}

uint64_t send_text(Machine *machine, const char *command) {
    return GET(uint64_t, lj_session_send, machine->session, (const uint8_t *)command, strlen(command));
}

uint64_t tick_of(const Machine *machine) {
    return GET(uint64_t, lj_world_get_tick, machine->world);
}

int64_t integer(const Machine *machine, const char *key) {
    return GET(int64_t, lj_state_get_integer, machine->state, key);
}
