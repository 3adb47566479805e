// Worlds, objects, their properties, and edits.

#include "check.h"

TEST(a_body_falls_by_half_g_t_squared) {
    LjWorldId world = world_with(lj_default_settings().gravity);
    LjObjectId ball = spawn(world, body(sphere(0.5), V(0, 100, 0), 1));
    step(world, 120);
    CHECK(GET(uint64_t, lj_world_get_tick, world) == 120 && lj_simulation_version() > 0);
    NEAR(velocity(world, ball).y, -2 * G, 1e-5);
    NEAR(position(world, ball).y, 100 - 2 * G, 0.05);

    LjSettings moon = GET(LjSettings, lj_world_get_settings, world);
    CHECK(moon.tick_rate == 60 && moon.sleep);
    moon.tick_rate = 120;
    moon.gravity = V(0, -1.62, 0);
    OK(lj_world_set_settings(world, &moon));
    step(world, 120);
    NEAR(velocity(world, ball).y, -2 * G - 1.62, 1e-5);
    OK(lj_world_destroy(world));
}

TEST(pushes_change_momentum_as_newton_says) {
    LjWorldId world = world_with(V(0, 0, 0));
    LjObjectId balls[6];
    for (size_t i = 0; i < COUNT(balls); i++) {
        // Its moment of inertia is 2/5 m r², which is 2.
        balls[i] = spawn(world, body(sphere(1), V(0, 0, 10 * (double)i), 5));
    }
    OK(lj_object_apply_impulse(world, balls[0], V(10, 0, 0)));
    OK(lj_object_apply_impulse_at(world, balls[1], V(10, 0, 0), V(0, -0.2, 10)));
    OK(lj_object_apply_angular_impulse(world, balls[2], V(0, 0, 2)));
    OK(lj_object_apply_force(world, balls[3], V(600, 0, 0)));
    OK(lj_object_apply_force_at(world, balls[4], V(600, 0, 0), V(0, -0.2, 40)));
    OK(lj_object_apply_torque(world, balls[5], V(0, 0, 120)));
    step(world, 3);
    for (size_t i = 0; i < COUNT(balls); i++) {
        NEAR(velocity(world, balls[i]).x, i % 3 == 2 ? 0 : 2, 1e-4);
        NEAR(GET(LjVec3, lj_object_get_angular_velocity, world, balls[i]).z, i % 3 == 0 ? 0 : 180 / M_PI, 0.01);
    }
    OK(lj_world_destroy(world));
}

TEST(a_box_slides_for_v_squared_over_two_mu_g_and_sleeps) {
    LjWorldId world = floored();
    LjObjectId crate = spawn(world, body(box(V(1, 0.2, 1)), V(0, 0.1, 0), 10));
    // The geometric mean of this and the floor's 0.5 is 0.25.
    OK(lj_object_set_friction(world, crate, LJ_FX(0.125)));
    OK(lj_object_set_velocity(world, crate, V(4, 0, 0)));
    step(world, 30);
    CHECK(!GET(bool, lj_object_is_asleep, world, crate));

    LjContact contacts[8];
    size_t count = GET(size_t, lj_world_get_contacts, world, contacts, COUNT(contacts));
    LjFx borne = 0;
    CHECK(count == 4);
    for (size_t i = 0; i < count; i++) {
        CHECK(contacts[i].a == 1 && contacts[i].b == crate);
        NEAR(contacts[i].normal.y, 1, 1e-4);
        borne += contacts[i].impulse;
    }
    NEAR(borne, 10 * G / 60, 0.01);

    step(world, 200);
    NEAR(position(world, crate).x, 16 / (2 * 0.25 * G), 0.03);
    CHECK(GET(bool, lj_object_is_asleep, world, crate));
    OK(lj_world_destroy(world));
}

TEST(a_mounted_sensor_is_moved_and_removed_with_its_body) {
    LjWorldId world = world_with(V(0, 0, 0));
    LjObjectDef def = body(sphere(2), V(1, 0, 0), 0.001);
    def.sensor = def.mounted = true;
    LjObjectId ship = spawn(world, body(sphere(1), V(0, 0, 0), 5)), radar = spawn(world, def);
    LjJointDef weld = lj_default_joint_def();
    weld.kind = LJ_JOINT_KIND_WELD;
    weld.to = ship;
    OK(lj_object_set_joint(world, radar, &weld, NULL));
    OK(lj_object_set_position(world, ship, V(50, 0, 0)));
    step(world, 1);
    NEAR(position(world, radar).x, 51, 1e-6);
    CHECK(GET(size_t, lj_object_get_sensed, world, radar, NULL, 0) == 0);
    OK(lj_object_remove(world, ship));
    CHECK(!GET(bool, lj_object_exists, world, radar));
    OK(lj_world_destroy(world));
}

TEST(a_falling_ball_enters_a_sensor_leaves_it_and_lands) {
    LjWorldId world = floored();
    LjObjectDef def = body(box(V(2, 1, 2)), V(0, 3, 0), 0);
    def.sensor = true;
    LjObjectId gate = spawn(world, def), ball = spawn(world, body(sphere(0.5), V(0, 5.5, 0), 2));
    const struct {
        LjTouchKind kind;
        double fall;
    } expected[] = {{LJ_TOUCH_KIND_ENTERED, 1.5}, {LJ_TOUCH_KIND_LEFT, 3.5}, {LJ_TOUCH_KIND_BEGAN, 5}};
    size_t seen = 0;
    for (int tick = 1; tick < 90 && seen < 3; tick++) {
        step(world, 1);
        LjTouch touch;
        LjObjectId inside = 0;
        if (GET(size_t, lj_world_get_touches, world, &touch, 1) == 0) {
            continue;
        }
        CHECK(touch.kind == expected[seen].kind && touch.a == (seen < 2 ? gate : 1) && touch.b == ball);
        NEAR(lj_fx_from_int(tick), 60 * sqrt(2 * expected[seen].fall / G), 2);
        CHECK(GET(size_t, lj_object_get_sensed, world, gate, &inside, 1) == (seen == 0));
        CHECK(inside == (seen == 0 ? ball : 0));
        seen++;
    }
    CHECK(seen == 3);
    OK(lj_object_remove(world, ball));
    step(world, 1);
    LjTouch parted;
    CHECK(GET(size_t, lj_world_get_touches, world, &parted, 1) == 1 && parted.kind == LJ_TOUCH_KIND_ENDED);
    OK(lj_world_destroy(world));
}

TEST(a_list_fills_what_room_there_is_and_counts_all) {
    LjWorldId world = floored();
    LjObjectDef def = body(sphere(1), V(3, 4, 5), 0);
    def.name = "moon";
    LjObjectId players = GET(LjObjectId, lj_world_spawn_for, world, 3, &def), moon = spawn(world, def);
    LjObjectPose poses[2];
    CHECK(GET(size_t, lj_world_get_poses, world, NULL, 0) == 3);
    CHECK(GET(size_t, lj_world_get_poses, world, poses, 2) == 3 && players > moon);
    CHECK(poses[0].object == 1 && poses[1].object == moon && poses[1].pose.position.z == LJ_FX(5));
    CHECK(GET(LjObjectId, lj_world_find, world, "moon") == moon && GET(LjObjectId, lj_world_find, world, "sun") == 0);
    OK(lj_world_destroy(world));
}

TEST(a_property_of_each_form_is_read_as_it_was_set) {
    LjWorldId world = floored(), copy = floored();
    LjObjectId it = spawn(world, body(box(V(1, 2, 3)), V(0, 5, 0), 0));
    OK(lj_object_set_name(world, it, "caisse à outils"));
    OK(lj_object_set_kind(world, it, LJ_BODY_KIND_KINEMATIC));
    CHECK(GET(LjBodyKind, lj_object_get_kind, world, it) == LJ_BODY_KIND_KINEMATIC);
    OK(lj_object_set_kind(world, it, LJ_BODY_KIND_DYNAMIC));
    OK(lj_object_set_density(world, it, LJ_FX(10)));
    OK(lj_object_set_layers(world, it, 0x80000001));
    OK(lj_object_set_can_sleep(world, it, false));
    OK(lj_object_set_locked_rotation(world, it, (LjAxes){true, false, true}));
    OK(lj_object_set_rotation(world, it, (LjQuat){0, 0, LJ_FX(1), 0}));
    OK(lj_object_set_centre_of_mass(world, it, (LjOptionalVec3)LJ_SOME(LJ_VEC3(0, -0.5, 0))));

    SAME(GET(const char *, lj_object_get_name, world, it), "caisse à outils");
    CHECK(GET(const char *, lj_object_get_script, world, it) == NULL);
    CHECK(!GET(LjOptionalFx, lj_object_get_mass, world, it).is_set);
    CHECK(GET(uint32_t, lj_object_get_layers, world, it) == 0x80000001);
    CHECK(!GET(bool, lj_object_get_can_sleep, world, it));
    CHECK(GET(LjPose, lj_object_get_pose, world, it).rotation.z == LJ_FX(1));
    LjAxes locked = GET(LjAxes, lj_object_get_locked_rotation, world, it);
    CHECK(locked.x && !locked.y && locked.z);
    NEAR(GET(LjFx, lj_object_measure_mass, world, it), 60, 1e-6);
    NEAR(GET(LjVec3, lj_object_measure_centre, world, it).y, 5.5, 1e-6);

    spawn(copy, GET(LjObjectDef, lj_object_get_def, world, it));
    SAME(GET(const char *, lj_world_to_json, copy), GET(const char *, lj_world_to_json, world));
    OK(lj_object_set_name(world, it, NULL));
    CHECK(GET(const char *, lj_object_get_name, world, it) == NULL);
    OK(lj_world_destroy(world));
    OK(lj_world_destroy(copy));
}

TEST(an_object_keeps_the_games_own_data) {
    LjWorldId world = floored();
    OK(lj_object_set_data(world, 1, "team", lj_value_text("red")));
    OK(lj_object_set_data(world, 1, "health", lj_value_number(LJ_FX(0.5))));
    SAME(GET(LjValue, lj_object_get_data, world, 1, "team").text, "red");
    CHECK(GET(LjValue, lj_object_get_data, world, 1, "health").number == LJ_FX(0.5));
    OK(lj_object_set_data(world, 1, "team", lj_value_none()));
    CHECK(GET(LjValue, lj_object_get_data, world, 1, "team").kind == LJ_VALUE_KIND_NONE);
    FAILS(INVALID, "a bool, a number", lj_object_set_data(world, 1, "count", lj_value_integer(1)));
    OK(lj_world_destroy(world));
}

TEST(a_character_jumps_v_squared_over_two_g) {
    LjWorldId world = floored();
    LjObjectDef def = body(GET(LjShapeId, lj_shape_capsule, LJ_FX(0.3), LJ_FX(1.8)), V(0, 0.9, 0), 70);
    def.character = (LjOptionalCharacter)LJ_SOME(lj_default_character());
    def.controls.walk = V(3, 0, 0);
    LjObjectId hero = spawn(world, def);
    step(world, 30);
    NEAR(velocity(world, hero).x, 3, 0.01);
    CHECK(GET(bool, lj_object_is_grounded, world, hero) && !GET(bool, lj_object_is_squeezed, world, hero));
    OK(lj_object_set_controls(world, hero, (LjControls){.jump = LJ_FX(G / 2)}));
    step(world, 30);
    NEAR(position(world, hero).y, 0.9 + G / 8, 0.01);
    CHECK(!GET(bool, lj_object_is_grounded, world, hero));
    OK(lj_world_destroy(world));
}

TEST(a_car_shares_its_weight_and_gains_speed_by_its_torque) {
    LjWorldId world = floored();
    LjWheel wheels[4];
    for (int i = 0; i < 4; i++) {
        wheels[i] = lj_default_wheel();
        wheels[i].position = V(i % 2 ? 0.8 : -0.8, -0.4, i < 2 ? 1.3 : -1.3);
        wheels[i].driven = i >= 2;
    }
    LjObjectDef def = body(box(V(1.6, 0.4, 3.8)), V(0, 0.75, 0), 1200);
    def.vehicle = (LjOptionalVehicle)LJ_SOME({wheels, 4});
    LjObjectId car = spawn(world, def);
    step(world, 180);
    LjWheelReading readings[4];
    CHECK(GET(size_t, lj_object_read_wheels, world, car, readings, 4) == 4 && readings[3].ground == 1);
    NEAR(readings[3].load, 300 * G, 3);
    NEAR(readings[3].compression, 300 * G / 30000, 0.002);

    // Two wheels of 0.35 m make that 2,400 N.
    OK(lj_object_set_controls(world, car, (LjControls){.torque = LJ_FX(420)}));
    step(world, 120);
    NEAR(velocity(world, car).z, 4, 0.03);
    LjVehicle read = GET(LjOptionalVehicle, lj_object_get_vehicle, world, car).value;
    CHECK(read.wheels_count == 4 && !read.wheels[1].driven && read.wheels[2].driven);
    OK(lj_world_destroy(world));
}
