// Sessions between machines: over the game's own transport, on a clock that the test turns, and over loopback.

#include "check.h"
#include <unistd.h>

// The host's number for the guest's connection.
enum { GUEST = 5 };

typedef struct Pair {
    Machine host, guest;
    int frames, datagrams;
} Pair;

// Every fifth datagram is lost.
static void carry(Pair *pair, Machine *from, Machine *to) {
    uint8_t bytes[LJ_MAX_PACKET];
    LjEnvelope packet;
    while ((packet = GET(LjEnvelope, lj_session_collect, from->session, bytes, sizeof bytes)).size > 0) {
        CHECK(packet.peer == (from == &pair->host ? GUEST : 0));
        if (packet.is_reliable || ++pair->datagrams % 5 != 0) {
            OK(lj_session_deliver(to->session, GUEST - packet.peer, packet.is_reliable, bytes, packet.size));
        }
    }
}

// Packets cross in every third frame, so each machine has to guess.
static void play(Pair *pair, int frames) {
    while (frames--) {
        update(&pair->host, 1);
        update(&pair->guest, 1);
        if (pair->frames++ % 3 == 0) {
            carry(pair, &pair->host, &pair->guest);
            carry(pair, &pair->guest, &pair->host);
        }
    }
}

static void meet(Pair *pair, bool is_ready) {
    LjSessionDef host = session_def(LJ_MODE_HOST_OVER, NULL), guest = session_def(LJ_MODE_JOIN_OVER, NULL);
    host.players = 2;
    guest.name = "Ada";
    guest.is_ready = is_ready;
    start(&pair->host, host);
    start(&pair->guest, guest);
    play(pair, 90);
}

static uint64_t confirmed_hash(const Machine *machine) {
    LjSnapshotId confirmed = GET(LjSnapshotId, lj_session_save_confirmed, machine->session);
    uint64_t found = GET(uint64_t, lj_snapshot_get_hash, confirmed);
    OK(lj_snapshot_destroy(confirmed));
    return found;
}

static void agree(const Machine *host, const Machine *guest) {
    CHECK(guest->frame.phase == LJ_PHASE_ENDED && guest->told[LJ_EVENT_KIND_ENDED] == 1);
    CHECK(confirmed_hash(host) == confirmed_hash(guest) && integer(host, "pushed") == integer(guest, "pushed"));
    NEAR(velocity(guest->world, 1).x, (double)integer(host, "pushed") / 60, 1e-5);
}

static void part(Pair *pair) {
    OK(lj_session_destroy(pair->host.session));
    OK(lj_session_destroy(pair->guest.session));
}

static void finish(Pair *pair) {
    CHECK(GET(bool, lj_session_is_serving, pair->host.session));
    OK(lj_session_finish(pair->host.session));
    play(pair, 60);
    CHECK(!GET(bool, lj_session_is_serving, pair->host.session));
    agree(&pair->host, &pair->guest);
}

TEST(wrong_guesses_are_rolled_back_and_their_effects_cancelled) {
    Pair pair = {0};
    meet(&pair, true);
    for (int i = 0; i < 120; i++) {
        pair.host.puck.held = i % 20 < 10 ? 7 : 0;
        pair.guest.puck.held = (uint8_t)(i % 3);
        play(&pair, 1);
    }
    play(&pair, 30);
    LjStatistics statistics = GET(LjStatistics, lj_session_get_statistics, pair.guest.session);
    CHECK(statistics.rollbacks > 0 && statistics.repairs == 0 && statistics.round_trip_seconds > FRAME);
    const int *told = pair.guest.told;
    CHECK(pair.guest.puck.guesses > 0 && told[LJ_EVENT_KIND_CANCELLED] > 0);
    CHECK(told[LJ_EVENT_KIND_EFFECT] - told[LJ_EVENT_KIND_CANCELLED] == 60);
    finish(&pair);
    part(&pair);
}

TEST(a_desync_is_named_by_its_key_and_repaired) {
    Pair pair = {.host.puck.held = 1};
    meet(&pair, true);
    pair.guest.puck.plant = tick_of(&pair.guest) + 10;
    play(&pair, 120);
    CHECK(strstr(pair.guest.last_text[LJ_EVENT_KIND_DESYNC], "pushed") != NULL);
    CHECK(GET(LjStatistics, lj_session_get_statistics, pair.guest.session).repairs == 1);
    finish(&pair);
    part(&pair);
}

TEST(the_lobby_waits_until_all_are_ready) {
    Pair pair = {0};
    meet(&pair, false);
    LjLobby lobby = GET(LjLobby, lj_session_get_lobby, pair.host.session);
    CHECK(pair.guest.frame.phase == LJ_PHASE_LOBBY && lobby.members_count == 2);
    CHECK(lobby.members[0].is_ready && lobby.members[1].is_present && !lobby.members[1].is_ready);
    SAME(lobby.members[1].name, "Ada");

    OK(lj_session_set_name(pair.guest.session, 1, "Grace"));
    OK(lj_session_choose(pair.guest.session, 1, (const uint8_t *)"red", 3));
    OK(lj_session_set_input_delay(pair.guest.session, 4));
    play(&pair, 30);
    lobby = GET(LjLobby, lj_session_get_lobby, pair.host.session);
    SAME(lobby.members[1].name, "Grace");
    CHECK(lobby.members[1].choice_count == 3 && lobby.members[1].choice[0] == 'r');

    OK(lj_session_set_ready(pair.guest.session, true));
    play(&pair, 90);
    CHECK(pair.guest.frame.phase == LJ_PHASE_PLAYING && integer(&pair.host, "said.by") == 1);
    CHECK(GET(LjStatistics, lj_session_get_statistics, pair.guest.session).input_delay == 4);
    part(&pair);
}

TEST(a_host_starts_early_and_removes_a_player) {
    Pair pair = {0};
    meet(&pair, false);
    OK(lj_session_start(pair.host.session));
    OK(lj_session_set_ready(pair.guest.session, true));
    play(&pair, 120);
    CHECK(integer(&pair.host, "players") == 2);
    FAILS(NOT_FOUND, "player 9", lj_session_kick(pair.host.session, 9, "who?"));
    OK(lj_session_kick(pair.host.session, 1, "go home"));
    play(&pair, 60);
    CHECK(strstr(pair.guest.last_text[LJ_EVENT_KIND_ABORTED], "go home") != NULL &&
          integer(&pair.host, "players") == 1);
    part(&pair);
}

TEST(another_round_brings_another_world) {
    Pair pair = {.host.puck.held = 1};
    meet(&pair, true);
    LjWorldId next = puck_world();
    spawn(next, body(sphere(1), V(0, 9, 0), 0));
    OK(lj_session_next_round(pair.host.session, next, (LjStateId){0}));
    OK(lj_world_destroy(next));
    int new_worlds = 0;
    for (int i = 0; i < 120; i++) {
        play(&pair, 1);
        new_worlds += pair.guest.frame.is_new_world;
    }
    CHECK(new_worlds == 1 && position(pair.guest.world, 2).y == LJ_FX(9));
    finish(&pair);
    part(&pair);
}

TEST(a_packet_that_does_not_fit_stays_and_a_damaged_one_is_dropped) {
    Pair pair = {0};
    meet(&pair, true);
    update(&pair.guest, 2);
    uint8_t bytes[LJ_MAX_PACKET] = {0};
    FAILS(INVALID, "needs room", lj_session_collect(pair.guest.session, bytes, 1, &(LjEnvelope){0}));
    LjEnvelope packet = GET(LjEnvelope, lj_session_collect, pair.guest.session, bytes, sizeof bytes);
    CHECK(packet.size > 1 && !packet.is_reliable);
    bytes[packet.size / 2] ^= 0xff;
    OK(lj_session_deliver(pair.host.session, GUEST, false, bytes, packet.size));
    play(&pair, 30);
    finish(&pair);
    part(&pair);
}

TEST(a_player_and_a_spectator_join_a_host_by_its_invite) {
    Machine all[3] = {{.puck.held = 1}, {.puck.held = 2}, {.puck.held = 100}};
    LjSessionDef def = session_def(LJ_MODE_HOST, "127.0.0.1:0");
    def.players = 2;
    def.ticks = (LjOptionalU64)LJ_SOME(60);
    def.is_ready = false;
    start(&all[0], def);
    const char *invite = GET(const char *, lj_session_get_invite, all[0].session);
    start(&all[1], session_def(LJ_MODE_JOIN, invite));
    start(&all[2], session_def(LJ_MODE_SPECTATE, invite));

    // Each session ends by itself, if only by its timeout.
    bool is_ready = false;
    for (int ended = 0; ended < 3; usleep(4000)) {
        ended = 0;
        for (int i = 0; i < 3; i++) {
            update(&all[i], 1);
            check(all[i].told[LJ_EVENT_KIND_ABORTED] == 0, all[i].last_text[LJ_EVENT_KIND_ABORTED]);
            ended += all[i].frame.phase == LJ_PHASE_ENDED;
        }
        if (!is_ready && all[2].frame.phase != LJ_PHASE_CONNECTING) {
            OK(lj_session_set_ready(all[0].session, is_ready = true));
        }
    }
    agree(&all[0], &all[1]);
    agree(&all[0], &all[2]);
    CHECK(integer(&all[2], "players") == 2 && GET(size_t, lj_session_get_players, all[2].session, NULL, 0) == 0);
    CHECK(integer(&all[2], "pushed") > 0 && integer(&all[2], "pushed") <= 180);
    for (int i = 2; i >= 0; i--) {
        OK(lj_session_destroy(all[i].session));
    }
}
