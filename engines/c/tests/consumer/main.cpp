// The installed library from C++, with a session that a global's destructor ends.

#include <cstdio>
#include <cstdlib>
#include <lockjoint.h>

namespace {

void require(bool holds) {
    if (!holds) {
        std::fprintf(stderr, "failed: %s\n", lj_last_error());
        std::_Exit(1);
    }
}

struct Game {
    LjSessionId session{};
    LjWorldId world{};

    // This runs after the main thread's own storage is gone.
    ~Game() {
        const char *json = nullptr;
        require(lj_world_to_json(world, &json) == LJ_STATUS_OK && json[0] == '{');
        require(lj_session_destroy(session) == LJ_STATUS_OK);
        require(lj_session_destroy(session) == LJ_STATUS_STALE_ID);
    }
} game;

LjStatus play() {
    LjSettings settings = lj_default_settings();
    settings.gravity = LJ_VEC3(0, -1.62, 0);
    LJ_TRY(lj_world_create(&settings, &game.world));
    const char *json = nullptr;
    LJ_TRY(lj_world_to_json(game.world, &json));

    LjRules rules = lj_default_rules();
    rules.name = "consumer";
    rules.tick = [](void *, const LjTick *tick) { return lj_state_set(tick->state, "played", lj_value_boolean(true)); };
    LjSessionDef def = lj_default_session_def();
    def.world = game.world;
    def.window = LJ_SOME(8);
    LJ_TRY(lj_session_create(&rules, &def, &game.session));

    LjFrame frame;
    LjStateId state;
    bool played = false;
    LJ_TRY(lj_session_update(game.session, 0.25, &frame));
    LJ_TRY(lj_session_get_state(game.session, &state));
    return lj_state_get_boolean(state, "played", &played);
}

} // namespace

int main() {
    require(play() == LJ_STATUS_OK);
}
