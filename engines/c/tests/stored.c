// Snapshots, scenes and keyed values.

#include "check.h"
#include <stdlib.h>

TEST(a_restored_world_has_the_same_hash_on_every_later_tick) {
    LjWorldId world = floored(), other = world_with(V(0, 0, 0));
    for (int i = 0; i < 6; i++) {
        spawn(world, body(box(V(1, 1, 1)), V(0.3 * i, 0.6 + 1.1 * i, 0), 5));
    }
    step(world, 20);
    LjSnapshotId saved = GET(LjSnapshotId, lj_world_save, world);
    CHECK(GET(uint64_t, lj_snapshot_get_tick, saved) == 20 &&
          GET(uint64_t, lj_snapshot_get_hash, saved) == hash(world));
    uint64_t hashes[40];
    for (size_t i = 0; i < COUNT(hashes); i++) {
        step(world, 1);
        hashes[i] = hash(world);
    }
    CHECK(hashes[0] != hashes[1]);

    size_t size = GET(size_t, lj_snapshot_to_bytes, saved, NULL, 0);
    uint8_t *bytes = malloc(size);
    CHECK(GET(size_t, lj_snapshot_to_bytes, saved, bytes, size) == size);
    LjSnapshotId loaded = GET(LjSnapshotId, lj_snapshot_from_bytes, bytes, size);
    FAILS(IO, "", lj_snapshot_from_bytes(bytes, size - 1, &loaded));
    bytes[size / 2] ^= 1;
    FAILS(IO, "", lj_snapshot_from_bytes(bytes, size, &loaded));
    free(bytes);

    OK(lj_object_remove(world, 3));
    OK(lj_world_restore(world, saved));
    OK(lj_world_restore(other, loaded));
    OK(lj_snapshot_destroy(saved));
    OK(lj_snapshot_destroy(loaded));
    for (size_t i = 0; i < COUNT(hashes); i++) {
        step(world, 1);
        step(other, 1);
        CHECK(hash(world) == hashes[i] && hash(other) == hashes[i]);
    }
    OK(lj_world_destroy(world));
    OK(lj_world_destroy(other));
}

TEST(a_scene_file_gives_a_world_and_times_its_edits) {
    FILE *file = fopen("kick.json", "w");
    CHECK(file != NULL);
    fputs("{\"world\": {\"gravity\": [0, 0, 0]},\n"
          " \"objects\": [{\"name\": \"ball\", \"shape\": {\"type\": \"sphere\", \"radius\": 1},\n"
          "                \"dynamic\": true, \"mass\": 4}],\n"
          " \"events\": [{\"tick\": 30, \"object\": \"ball\", \"impulse\": [8, 0, 0]}]}",
          file);
    fclose(file);
    LjSceneId scene = GET(LjSceneId, lj_scene_load, "kick.json");
    SAME(GET(const char *, lj_scene_get_warnings, scene), "");
    LjWorldId world = GET(LjWorldId, lj_scene_create_world, scene);
    LjObjectId ball = GET(LjObjectId, lj_world_find, world, "ball");
    for (int tick = 0; tick < 90; tick++) {
        OK(lj_scene_apply_events(scene, world));
        step(world, 1);
    }
    NEAR(position(world, ball).x, 2, 1e-5);

    const char *json = GET(const char *, lj_world_to_json, world);
    LjSceneId written = GET(LjSceneId, lj_scene_parse, json);
    LjWorldId again = GET(LjWorldId, lj_scene_create_world, written);
    CHECK(position(again, ball).x == position(world, ball).x && velocity(again, ball).x == velocity(world, ball).x);
    OK(lj_object_remove(again, ball));
    step(again, 30);
    FAILS(NOT_FOUND, "object", lj_scene_apply_events(scene, again));
    OK(lj_scene_destroy(scene));
    OK(lj_scene_destroy(written));
    OK(lj_world_destroy(world));
    OK(lj_world_destroy(again));
}

TEST(a_bad_scene_is_refused_with_its_place) {
    FAILS(IO, "absent.json", lj_scene_load("absent.json", &(LjSceneId){0}));
    FAILS(IO, ":2:", lj_scene_parse("{\n\"objects\": [{\"shape\": {\"type\": \"blob\"}}]}", &(LjSceneId){0}));
}

TEST(a_state_holds_each_kind_of_value_in_the_order_of_its_keys) {
    LjStateId state;
    OK(lj_state_create(&state));
    OK(lj_state_set(state, "g", lj_value_bytes((const uint8_t[]){1, 0, 2}, 3)));
    OK(lj_state_set(state, "f", lj_value_object(12)));
    OK(lj_state_set(state, "e", lj_value_text("five")));
    OK(lj_state_set(state, "d", lj_value_vector(V(1, 2, 3))));
    OK(lj_state_set(state, "c", lj_value_number(LJ_FX(1.5))));
    OK(lj_state_set(state, "b", lj_value_integer(INT64_MIN)));
    OK(lj_state_set(state, "a", lj_value_boolean(true)));
    CHECK(GET(size_t, lj_state_count_keys, state) == 7);
    for (size_t i = 0; i < 7; i++) {
        const char *key = GET(const char *, lj_state_get_key, state, i);
        CHECK(GET(LjValue, lj_state_get, state, key).kind == LJ_VALUE_KIND_BOOLEAN + i);
        CHECK(key[0] == "abcdefg"[i]);
    }
    CHECK(GET(bool, lj_state_get_boolean, state, "a") && GET(int64_t, lj_state_get_integer, state, "b") == INT64_MIN);
    CHECK(GET(LjFx, lj_state_get_number, state, "c") == LJ_FX(1.5));
    CHECK(GET(LjVec3, lj_state_get_vector, state, "d").z == LJ_FX(3));
    SAME(GET(LjValue, lj_state_get, state, "e").text, "five");
    CHECK(GET(LjObjectId, lj_state_get_object, state, "f") == 12);
    LjValue bytes = GET(LjValue, lj_state_get, state, "g");
    CHECK(bytes.bytes_count == 3 && bytes.bytes[2] == 2);

    FAILS(INVALID, "`c` is not an integer", lj_state_get_integer(state, "c", &(int64_t){0}));
    FAILS(INVALID, "8 is no LjValueKind", lj_state_set(state, "c", (LjValue){.kind = 8}));
    OK(lj_state_set(state, "c", lj_value_none()));
    FAILS(NOT_FOUND, "`c`", lj_state_get_number(state, "c", &(LjFx){0}));
    FAILS(NOT_FOUND, "6", lj_state_get_key(state, 6, &(const char *){NULL}));
    OK(lj_state_destroy(state));
}

TEST(a_result_outlives_its_source_and_the_next_seven) {
    LjWorldId world = floored();
    const char *names[8];
    for (size_t i = 0; i < COUNT(names); i++) {
        OK(lj_object_set_name(world, 1, &"12345678"[i]));
        names[i] = GET(const char *, lj_object_get_name, world, 1);
    }
    OK(lj_world_destroy(world));
    for (size_t i = 0; i < COUNT(names); i++) {
        SAME(names[i], &"12345678"[i]);
    }
}
