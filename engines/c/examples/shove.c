// Shove: each player rolls a pawn about, and scores by hitting the ball. The rules are those of engines/proof, so this
// can share a session with the game in any other language.
//
//   shove INVITE REPLAY [PLANT]
//
// It joins, records a replay, serves once, and prints the last hash. At the tick PLANT its rules go wrong on purpose.

#include <inttypes.h>
#include <lockjoint.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>
#include <time.h>

// An input is one byte: this bit, and a heading in steps of 3°.
enum { JUMP = 128 };
// The one command.
static const uint8_t SERVE = 1;

typedef struct Key {
    char text[16];
} Key;

static Key key(const char *name, uint8_t player) {
    Key made;
    snprintf(made.text, sizeof made.text, "%s.%d", name, player);
    return made;
}

static LjStatus score(LjStateId state, uint8_t player) {
    LjValue points;
    LJ_TRY(lj_state_get(state, key("score", player).text, &points));
    return lj_state_set(state, key("score", player).text, lj_value_integer(points.integer + 1));
}

static LjStatus enter(const LjTick *tick, uint8_t player) {
    LjObjectDef def = lj_default_object_def();
    def.name = "pawn";
    def.kind = LJ_BODY_KIND_DYNAMIC;
    def.mass = (LjOptionalFx)LJ_SOME(LJ_FX(80));
    def.position = (LjVec3){lj_fx_from_int(2 * (player % 4) - 3), LJ_FX(1), LJ_FX(-2)};
    LjObjectId pawn;
    LJ_TRY(lj_shape_sphere(LJ_FX(0.5), &def.shape));
    LJ_TRY(lj_world_spawn_for(tick->world, player, &def, &pawn));
    LJ_TRY(lj_shape_destroy(def.shape));
    LJ_TRY(lj_state_set(tick->state, key("pawn", player).text, lj_value_object(pawn)));
    LJ_TRY(lj_state_set(tick->state, key("score", player).text, lj_value_integer(0)));
    return lj_state_set(tick->state, key("distance", player).text, lj_value_number(0));
}

static LjStatus leave(const LjTick *tick, uint8_t player) {
    LjObjectId pawn;
    LJ_TRY(lj_state_get_object(tick->state, key("pawn", player).text, &pawn));
    LJ_TRY(lj_object_remove(tick->world, pawn));
    return lj_state_set(tick->state, key("pawn", player).text, lj_value_none());
}

static LjStatus jump(const LjTick *tick, uint8_t player, LjObjectId pawn) {
    LjVec3 position;
    LjHit ground;
    LjFilter others = lj_default_filter();
    others.except = pawn;
    LJ_TRY(lj_object_get_position(tick->world, pawn, &position));
    LJ_TRY(lj_world_cast_ray(tick->world, position, (LjVec3)LJ_VEC3(0, -1, 0), LJ_FX(0.625), others, &ground));
    if (ground.object == 0) {
        return LJ_STATUS_OK;
    }
    LJ_TRY(lj_object_apply_impulse(tick->world, pawn, (LjVec3)LJ_VEC3(0, 300, 0)));
    return lj_tick_emit(tick->id, "jump", lj_value_integer(player));
}

static LjStatus roll(const LjTick *tick, uint8_t player, uint8_t input, LjObjectId ball) {
    LjObjectId pawn;
    LjVec3 velocity;
    LJ_TRY(lj_state_get_object(tick->state, key("pawn", player).text, &pawn));
    LJ_TRY(lj_object_get_velocity(tick->world, pawn, &velocity));

    LjFx heading = lj_fx_to_radians(lj_fx_from_int((input & ~JUMP) * 3));
    LjVec3 push = lj_vec3_scale((LjVec3){lj_fx_cos(heading), 0, lj_fx_sin(heading)}, LJ_FX(900));
    LJ_TRY(lj_object_apply_force(tick->world, pawn, lj_vec3_sub(push, lj_vec3_scale(velocity, LJ_FX(120)))));
    if (input & JUMP) {
        LJ_TRY(jump(tick, player, pawn));
    }

    LjFx distance;
    LJ_TRY(lj_state_get_number(tick->state, key("distance", player).text, &distance));
    distance = lj_fx_add(distance, lj_fx_div(lj_vec3_length(velocity), LJ_FX(60)));
    LJ_TRY(lj_state_set(tick->state, key("distance", player).text, lj_value_number(distance)));

    for (size_t i = 0; i < tick->touches_count; i++) {
        LjTouch touch = tick->touches[i];
        bool is_hit = (touch.a == ball && touch.b == pawn) || (touch.a == pawn && touch.b == ball);
        if (is_hit && touch.kind == LJ_TOUCH_KIND_BEGAN) {
            LJ_TRY(score(tick->state, player));
        }
    }
    return LJ_STATUS_OK;
}

static LjStatus play_tick(void *plant, const LjTick *tick) {
    LjObjectId ball;
    LJ_TRY(lj_state_get_object(tick->state, "ball", &ball));
    for (size_t i = 0; i < tick->joined_count; i++) {
        LJ_TRY(enter(tick, tick->joined[i]));
    }
    for (size_t i = 0; i < tick->left_count; i++) {
        LJ_TRY(leave(tick, tick->left[i]));
    }
    for (size_t i = 0; i < tick->inputs_count; i++) {
        LJ_TRY(roll(tick, tick->inputs[i].player, tick->inputs[i].input.bytes[0], ball));
    }
    for (size_t i = 0; i < tick->commands_count; i++) {
        LJ_TRY(lj_object_set_position(tick->world, ball, (LjVec3)LJ_VEC3(0, 3, 0)));
        LJ_TRY(lj_object_set_velocity(tick->world, ball, (LjVec3)LJ_VEC3(0, 0, 0)));
    }
    return plant && tick->number == *(uint64_t *)plant ? score(tick->state, 0) : LJ_STATUS_OK;
}

// A bot stands in for the keyboard.
static LjStatus read_input(void *context, const LjView *view, LjInput *input) {
    (void)context;
    uint64_t heading = (view->tick / 20 * 7 + (uint64_t)view->player * 13 + 10) % 120;
    input->bytes[0] = (uint8_t)(heading | (view->tick % 50 == 25 ? JUMP : 0));
    input->size = 1;
    return LJ_STATUS_OK;
}

// A player whose input is late keeps their heading, and does not jump again.
static LjStatus guess(void *context, LjInput *input) {
    (void)context;
    input->bytes[0] &= (uint8_t)~JUMP;
    input->size = input->size > 0 ? 1 : 0;
    return LJ_STATUS_OK;
}

static LjStatus veto(void *context, const LjView *view, const uint8_t *command, size_t size, const char **reason) {
    (void)context;
    (void)view;
    if (size != 1 || command[0] != SERVE) {
        *reason = "no such command";
    }
    return LJ_STATUS_OK;
}

// Sleeps until the next frame, and gives the seconds since the last.
static double next_frame(struct timespec *last) {
    struct timespec before = *last;
    thrd_sleep(&(struct timespec){.tv_nsec = 4000000}, NULL);
    timespec_get(last, TIME_UTC);
    double seconds = difftime(last->tv_sec, before.tv_sec) + (double)(last->tv_nsec - before.tv_nsec) / 1e9;
    return seconds > 0 ? seconds : 0;
}

static LjStatus play(LjSessionId session) {
    LjWorldId world;
    LJ_TRY(lj_session_get_world(session, &world));
    struct timespec last;
    timespec_get(&last, TIME_UTC);
    bool has_served = false;
    LjFrame frame;
    do {
        LJ_TRY(lj_session_update(session, next_frame(&last), &frame));
        for (size_t i = 0; i < frame.events_count; i++) {
            if (frame.events[i].kind == LJ_EVENT_KIND_DESYNC) {
                fprintf(stderr, "%s\n", frame.events[i].text);
            } else if (frame.events[i].kind == LJ_EVENT_KIND_ABORTED) {
                return lj_fail(frame.events[i].text);
            }
        }
        if (!has_served && frame.phase == LJ_PHASE_PLAYING) {
            uint64_t tick, command;
            LJ_TRY(lj_world_get_tick(world, &tick));
            has_served = tick >= 100 && lj_session_send(session, &SERVE, 1, &command) == LJ_STATUS_OK;
        }
    } while (frame.phase != LJ_PHASE_ENDED);
    return LJ_STATUS_OK;
}

static LjStatus report(LjSessionId session) {
    LjSnapshotId confirmed;
    LjStatistics statistics;
    uint64_t hash;
    LJ_TRY(lj_session_get_statistics(session, &statistics));
    LJ_TRY(lj_session_save_confirmed(session, &confirmed));
    LJ_TRY(lj_snapshot_get_hash(confirmed, &hash));
    printf("hash %016" PRIx64 "\nrepairs %" PRIu64 "\n", hash, statistics.repairs);
    return lj_snapshot_destroy(confirmed);
}

int main(int count, char **words) {
    char *rest = NULL;
    uint64_t plant = count == 4 ? strtoull(words[3], &rest, 10) : 0;
    if (count < 3 || count > 4 || (rest && (rest == words[3] || *rest))) {
        fprintf(stderr, "usage: shove INVITE REPLAY [PLANT], where PLANT is a tick\n");
        return 2;
    }
    LjRules rules = {
        .name = "shove", .version = 1, .tick = play_tick, .input = read_input, .guess = guess, .veto = veto};
    rules.context = count == 4 ? &plant : NULL;
    LjSessionDef def = lj_default_session_def();
    def.mode = LJ_MODE_JOIN;
    def.target = words[1];
    def.record = words[2];

    LjSessionId session = {0};
    bool has_failed =
        lj_session_create(&rules, &def, &session) || play(session) || report(session) || lj_session_close(session);
    if (has_failed) {
        fprintf(stderr, "shove: %s\n", lj_last_error());
    }
    lj_session_destroy(session);
    return has_failed;
}
