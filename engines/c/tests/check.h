// The tests' harness, and what several of them build. The first failure ends the run.
#ifndef CHECK_H
#define CHECK_H

#include <lockjoint.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define QUOTE(text) #text
#define QUOTED(text) QUOTE(text)
#define AT(what) __FILE__ ":" QUOTED(__LINE__) ": " what

#define TEST(name)                                                                                                     \
    static void name(void);                                                                                            \
    __attribute__((constructor)) static void add_##name(void) {                                                        \
        add_test(#name, name);                                                                                         \
    }                                                                                                                  \
    static void name(void)

#define CHECK(holds) check(holds, AT(#holds))
#define OK(call) check_status(call, LJ_STATUS_OK, "", AT(#call))
// The call gives this status, and a message with these words in it.
#define FAILS(status, words, call) check_status(call, LJ_STATUS_##status, words, AT(#call))
#define NEAR(number, expected, tolerance) check_near(real(number), expected, tolerance, AT(#number))
#define SAME(text, expected) check_text(text, expected, AT(#text))
// The result of a call that must succeed.
#define GET(type, function, ...)                                                                                       \
    __extension__({                                                                                                    \
        type got;                                                                                                      \
        check_status(function(__VA_ARGS__, &got), LJ_STATUS_OK, "", AT(#function));                                    \
        got;                                                                                                           \
    })

#define V(x, y, z) ((LjVec3)LJ_VEC3(x, y, z))
#define POSE(x, y, z) ((LjPose)LJ_POSE_AT(x, y, z))
#define SOME(x) ((LjOptionalFx)LJ_SOME(LJ_FX(x)))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define G 9.81
#define FRAME (1.0 / 60)

void add_test(const char *name, void (*run)(void));
void check(bool holds, const char *where);
void check_status(LjStatus status, LjStatus expected, const char *words, const char *where);
void check_near(double value, double expected, double tolerance, const char *where);
void check_text(const char *text, const char *expected, const char *where);
double real(LjFx number);

// With the default settings, but for gravity.
LjWorldId world_with(LjVec3 gravity);
// With gravity, and a wide floor at y = 0, which is object 1.
LjWorldId floored(void);
LjShapeId sphere(double radius);
LjShapeId box(LjVec3 size);
// A dynamic object of this mass, or with 0 a static one.
LjObjectDef body(LjShapeId shape, LjVec3 position, double mass);
// It destroys the definition's shape.
LjObjectId spawn(LjWorldId world, LjObjectDef def);
void step(LjWorldId world, int ticks);
LjVec3 position(LjWorldId world, LjObjectId object);
LjVec3 velocity(LjWorldId world, LjObjectId object);
uint64_t hash(LjWorldId world);

// The game Puck. A player's input is a force in newtons on a puck of 1 kg, object 1, which floats in empty space.
// The state's `pushed` sums those forces, so the puck's speed is `pushed` / 60. An input of 7 emits `seven`.
// The command "bad" is vetoed, "fail" fails, "later" is deferred, and any other is stored as `said`.
typedef struct Puck {
    uint8_t held;
    // The tick in which this machine alone adds to `pushed`, or 0.
    uint64_t plant;
    // If set, each call of `tick` is counted here and stored in the state, which is a fault.
    int64_t *outside;
    int guesses;
} Puck;

// A session, and all that its frames have told.
typedef struct Machine {
    Puck puck;
    LjSessionId session;
    LjWorldId world;
    LjStateId state;
    LjFrame frame;
    int told[LJ_EVENT_KIND_ABORTED + 1];
    char last_text[LJ_EVENT_KIND_ABORTED + 1][512];
} Machine;

LjRules puck_rules(Puck *puck);
LjWorldId puck_world(void);
LjSessionDef session_def(LjMode mode, const char *target);
// Starts Puck, in its own world.
void start(Machine *machine, LjSessionDef def);
void update(Machine *machine, int frames);
uint64_t send_text(Machine *machine, const char *command);
uint64_t tick_of(const Machine *machine);
int64_t integer(const Machine *machine, const char *key);

#endif
