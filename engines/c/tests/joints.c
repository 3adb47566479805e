// Each kind of joint, against its mechanics. Every body is a ball of 2 kg and 0.1 m.

#include "check.h"

#define WEIGHT (2 * G)

static LjJointDef joint(LjJointKind kind, LjVec3 anchor) {
    LjJointDef def = lj_default_joint_def();
    def.kind = kind;
    def.anchor = anchor;
    return def;
}

static LjObjectId hang(LjWorldId world, LjVec3 at, LjJointDef def) {
    LjObjectId bob = spawn(world, body(sphere(0.1), at, 2));
    OK(lj_object_set_joint(world, bob, &def, NULL));
    return bob;
}

static LjJointReading reading(LjWorldId world, LjObjectId object) {
    return GET(LjJointReading, lj_object_read_joint, world, object, NULL);
}

// The seconds between the first two times that an object passes a level on its way up.
static LjFx period(LjWorldId world, LjObjectId bob, LjVec3 axis, double level) {
    double first = 0, before = real(lj_vec3_dot(position(world, bob), axis)) - level;
    for (int tick = 1; tick < 600; tick++) {
        step(world, 1);
        double now = real(lj_vec3_dot(position(world, bob), axis)) - level;
        if (before < 0 && now >= 0) {
            double time = (tick - now / (now - before)) / 60;
            if (first > 0) {
                return LJ_FX(time - first);
            }
            first = time;
        }
        before = now;
    }
    return 0;
}

TEST(a_pendulum_on_a_hinge_or_a_ball_keeps_its_period) {
    for (int is_hinge = 0; is_hinge < 2; is_hinge++) {
        LjWorldId world = world_with(V(0, -G, 0));
        LjJointDef def = joint(is_hinge ? LJ_JOINT_KIND_HINGE : LJ_JOINT_KIND_BALL, V(0, 1, 0));
        def.axis = (LjOptionalVec3)LJ_SOME(LJ_VEC3(0, 0, 1));
        LjObjectId bob = hang(world, V(0, -1, 0), def);
        OK(lj_object_set_velocity(world, bob, V(0.3, 0, 0)));
        NEAR(period(world, bob, V(1, 0, 0), 0), 2 * M_PI * sqrt((1 + 0.4 * 0.1 * 0.1) / G), 0.005);

        // Only the ball gives sideways.
        OK(lj_object_apply_impulse(world, bob, V(0, 0, 1)));
        step(world, 30);
        NEAR(position(world, bob).z, is_hinge ? 0 : 0.5 / sqrt(G), 0.005);
        OK(lj_world_destroy(world));
    }
}

TEST(a_spring_swings_about_mg_over_k) {
    LjWorldId world = world_with(V(0, -G, 0));
    LjJointDef def = joint(LJ_JOINT_KIND_SPRING, V(0, 0, 0));
    def.to_anchor = (LjOptionalVec3)LJ_SOME(LJ_VEC3(0, 0, 0));
    def.length = SOME(2);
    def.stiffness = SOME(32);
    def.damping = SOME(0);
    LjObjectId bob = hang(world, V(0, -2, 0), def);
    NEAR(period(world, bob, V(0, 1, 0), -2 - WEIGHT / 32), 2 * M_PI / 4, 0.005);
    def.damping = SOME(16);
    OK(lj_object_update_joint(world, bob, &def, NULL));
    step(world, 180);
    NEAR(position(world, bob).y, -2 - WEIGHT / 32, 0.005);
    OK(lj_world_destroy(world));
}

TEST(a_rope_catches_at_its_length_and_breaks_past_its_load) {
    LjWorldId world = world_with(V(0, -G, 0));
    LjObjectId bob = spawn(world, body(sphere(0.1), V(0, 0, 0), 2));
    LjJointDef def = joint(LJ_JOINT_KIND_ROPE, V(0, 0, 0));
    def.length = SOME(1.5);
    OK(lj_object_set_joint(world, bob, &def, "cord"));
    step(world, 60);
    NEAR(position(world, bob).y, -1.5, 0.002);
    CHECK(GET(bool, lj_object_has_joint, world, bob, "cord") && !GET(bool, lj_object_has_joint, world, bob, NULL));

    def.break_force = SOME(WEIGHT - 1);
    OK(lj_object_update_joint(world, bob, &def, "cord"));
    step(world, 1);
    LjBrokenJoints broken = GET(LjBrokenJoints, lj_world_get_broken_joints, world);
    CHECK(broken.joints_count == 1 && broken.joints[0].object == bob);
    SAME(broken.joints[0].name, "cord");
    CHECK(!GET(bool, lj_object_has_joint, world, bob, "cord"));
    OK(lj_world_destroy(world));
}

TEST(a_slider_stops_at_its_limit_and_a_motor_lifts_it) {
    LjWorldId world = world_with(V(0, -G, 0));
    LjJointDef def = joint(LJ_JOINT_KIND_SLIDER, V(0, 0, 0));
    def.min = SOME(-1);
    def.max = SOME(3);
    def.force = SOME(100);
    LjObjectId lift = hang(world, V(0, 0, 0), def);
    step(world, 60);
    NEAR(reading(world, lift).position.value, -1, 0.002);
    OK(lj_object_set_motor(world, lift, &(LjMotor){.kind = LJ_MOTOR_KIND_TARGET, .value = LJ_FX(2)}, NULL));
    step(world, 180);
    NEAR(position(world, lift).y, 2, 0.005);
    NEAR(reading(world, lift).force.y, WEIGHT, 0.05);

    LjJointDef read = GET(LjJointDef, lj_object_get_joint, world, lift, NULL);
    CHECK(read.kind == LJ_JOINT_KIND_SLIDER && read.max.value == LJ_FX(3) && read.zero.is_set && !read.length.is_set);
    CHECK(read.motor.kind == LJ_MOTOR_KIND_TARGET && read.motor.value == LJ_FX(2));
    OK(lj_world_destroy(world));
}

TEST(a_weld_bears_a_moment_and_is_carried_along) {
    LjWorldId world = world_with(V(0, -G, 0));
    LjObjectId arm = hang(world, V(1, 0, 0), joint(LJ_JOINT_KIND_WELD, V(-1, 0, 0)));
    step(world, 20);
    NEAR(reading(world, arm).torque.z, WEIGHT, 0.05);
    LjJointDef def = joint(LJ_JOINT_KIND_WELD, V(0, 0, 0));
    def.to = arm;
    LjObjectId hand = hang(world, V(2, 0, 0), def);
    OK(lj_object_carry_mechanism(world, arm, POSE(1, 5, 0)));
    NEAR(position(world, hand).y, 5, 0.002);
    OK(lj_object_clear_joint(world, hand, NULL));
    OK(lj_object_carry(world, arm, POSE(1, 9, 0)));
    step(world, 60);
    NEAR(position(world, arm).y, 9, 0.002);
    NEAR(velocity(world, hand).y, -G, 0.01);
    OK(lj_world_destroy(world));
}

TEST(a_gear_turns_by_its_ratio) {
    LjWorldId world = world_with(V(0, 0, 0));
    LjJointDef axle = lj_default_joint_def(), gear = joint(LJ_JOINT_KIND_GEAR, V(0, 0, 0));
    LjObjectId driven = hang(world, V(1, 0, 0), axle);
    axle.motor = (LjMotor){.kind = LJ_MOTOR_KIND_SPEED, .value = LJ_FX(90)};
    gear.to = hang(world, V(0, 0, 0), axle);
    gear.ratio = SOME(-3);
    OK(lj_object_set_joint(world, driven, &gear, "teeth"));
    step(world, 120);
    NEAR(reading(world, driven).speed.value, -270, 0.1);
    NEAR(reading(world, driven).position.value, -540, 3);
    OK(lj_world_destroy(world));
}

TEST(a_ball_motor_spins_and_then_holds_a_rotation) {
    LjWorldId world = world_with(V(0, 0, 0));
    LjJointDef def = joint(LJ_JOINT_KIND_BALL, V(0, 0, 0));
    def.motor = (LjMotor){.kind = LJ_MOTOR_KIND_SPIN, .spin = V(0, 45, 0)};
    LjObjectId head = hang(world, V(0, 0, 0), def);
    step(world, 30);
    NEAR(GET(LjVec3, lj_object_get_angular_velocity, world, head).y, 45, 0.05);
    def.motor = (LjMotor){.kind = LJ_MOTOR_KIND_ROTATION, .rotation = lj_quat_from_euler(V(60, 0, 0))};
    OK(lj_object_set_motor(world, head, &def.motor, NULL));
    step(world, 120);
    NEAR(GET(LjQuat, lj_object_get_rotation, world, head).x, 0.5, 0.002);
    OK(lj_world_destroy(world));
}

TEST(a_six_dof_joint_moves_only_on_its_free_axes) {
    LjWorldId world = world_with(V(3, -G, 3));
    LjJointDef def = joint(LJ_JOINT_KIND_SIX_DOF, V(0, 0, 0));
    def.y = (LjJointAxisDef){.is_free = true, .min = SOME(-0.5), .max = SOME(0.5)};
    def.rz = (LjJointAxisDef){.is_free = true, .motor = {.kind = LJ_MOTOR_KIND_TARGET, .value = LJ_FX(30)}};
    LjObjectId turret = hang(world, V(0, 0, 0), def);
    step(world, 120);
    NEAR(lj_vec3_length(lj_vec3_sub(position(world, turret), V(0, -0.5, 0))), 0, 0.002);
    NEAR(reading(world, turret).offsets.y, -0.5, 0.002);
    NEAR(reading(world, turret).angles.z, 30, 0.1);
    LjJointDef read = GET(LjJointDef, lj_object_get_joint, world, turret, NULL);
    CHECK(!read.x.is_free && read.y.min.value == LJ_FX(-0.5) && read.rz.motor.value == LJ_FX(30));
    OK(lj_world_destroy(world));
}

TEST(a_joint_that_is_refused_changes_nothing) {
    LjWorldId world = floored();
    LjObjectId door = spawn(world, body(sphere(0.1), V(0, 1, 0), 2));
    uint64_t before = hash(world);
    FAILS(INVALID, "length", lj_object_set_joint(world, door, &(LjJointDef){.length = SOME(1)}, NULL));
    FAILS(INVALID, "min", lj_object_set_joint(world, door, &(LjJointDef){.min = SOME(2), .max = SOME(1)}, NULL));
    FAILS(INVALID, "8 is no LjJointKind", lj_object_set_joint(world, door, &(LjJointDef){.kind = 8}, NULL));
    FAILS(INVALID, "9 is no LjMotorKind", lj_object_set_joint(world, door, &(LjJointDef){.motor.kind = 9}, NULL));
    FAILS(NOT_FOUND, "99", lj_object_set_joint(world, door, &(LjJointDef){.to = 99}, NULL));
    FAILS(NOT_FOUND, "joint", lj_object_set_motor(world, door, &(LjMotor){0}, NULL));
    FAILS(NOT_FOUND, "joint", lj_object_read_joint(world, door, "latch", &(LjJointReading){0}));
    CHECK(hash(world) == before);
    OK(lj_world_destroy(world));
}
