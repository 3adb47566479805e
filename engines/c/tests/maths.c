// Fixed-point arithmetic, against Rust's bits and against libm.

#include "check.h"
#include <stdlib.h>

typedef struct Numbers {
    LjFx at[8];
    size_t count;
} Numbers;

static Numbers one(LjFx a) {
    return (Numbers){{a}, 1};
}

static Numbers three(LjVec3 a) {
    return (Numbers){{a.x, a.y, a.z}, 3};
}

static Numbers four(LjQuat a) {
    return (Numbers){{a.x, a.y, a.z, a.w}, 4};
}

// An operation that C lacks gives no numbers.
static Numbers work_out(const char *name, const LjFx *n) {
    LjVec3 u = {n[0], n[1], n[2]}, v = {n[3], n[4], n[5]};
    LjQuat p = {n[0], n[1], n[2], n[3]}, q = {n[4], n[5], n[6], n[7]};
    const struct {
        const char *name;
        Numbers result;
    } all[] = {
        {"add", one(lj_fx_add(n[0], n[1]))},
        {"sub", one(lj_fx_sub(n[0], n[1]))},
        {"mul", one(lj_fx_mul(n[0], n[1]))},
        {"div", one(lj_fx_div(n[0], n[1]))},
        {"atan2", one(lj_fx_atan2(n[0], n[1]))},
        {"neg", one(lj_fx_neg(n[0]))},
        {"abs", one(lj_fx_abs(n[0]))},
        {"floor", one(lj_fx_floor(n[0]))},
        {"ceil", one(lj_fx_ceil(n[0]))},
        {"round", one(lj_fx_round(n[0]))},
        {"sqrt", one(lj_fx_sqrt(n[0]))},
        {"sin", one(lj_fx_sin(n[0]))},
        {"cos", one(lj_fx_cos(n[0]))},
        {"asin", one(lj_fx_asin(n[0]))},
        {"acos", one(lj_fx_acos(n[0]))},
        {"to_radians", one(lj_fx_to_radians(n[0]))},
        {"to_degrees", one(lj_fx_to_degrees(n[0]))},
        {"dot", one(lj_vec3_dot(u, v))},
        {"cross", three(lj_vec3_cross(u, v))},
        {"scale", three(lj_vec3_scale(u, n[3]))},
        {"length", one(lj_vec3_length(u))},
        {"normalize", three(lj_vec3_normalize(u))},
        {"from_axis_angle", four(lj_quat_from_axis_angle(u, n[3]))},
        {"from_euler", four(lj_quat_from_euler(u))},
        {"quat_mul", four(lj_quat_mul(p, q))},
        {"rotate", three(lj_quat_rotate(p, (LjVec3){n[4], n[5], n[6]}))},
    };
    for (size_t i = 0; i < COUNT(all); i++) {
        if (strcmp(all[i].name, name) == 0) {
            return all[i].result;
        }
    }
    return (Numbers){0};
}

static Numbers read_numbers(const char *text) {
    Numbers numbers = {0};
    for (char *end = NULL; numbers.count < COUNT(numbers.at); text = end) {
        numbers.at[numbers.count] = strtoll(text, &end, 10);
        if (end == text) {
            break;
        }
        numbers.count++;
    }
    return numbers;
}

// vectors.txt is what `shove vectors` prints.
TEST(arithmetic_has_the_bits_that_it_has_in_rust) {
    FILE *file = fopen("vectors.txt", "r");
    CHECK(file != NULL);
    int lines = 0;
    for (char line[512], name[32]; fgets(line, sizeof line, file); lines++) {
        check(sscanf(line, "%31s", name) == 1 && strchr(line, '='), line);
        Numbers expected = read_numbers(strchr(line, '=') + 1);
        Numbers given = read_numbers(line + strlen(name)), result = work_out(name, given.at);
        check(expected.count > 0 && memcmp(&result, &expected, sizeof result) == 0, line);
    }
    fclose(file);
    CHECK(lines > 10000);
}

TEST(numbers_convert_to_nearest) {
    CHECK(LJ_FX(1) == 1LL << 32 && LJ_FX(0.1) == 429496730 && LJ_FX(-0.1) == -429496730);
    CHECK(GET(LjFx, lj_fx_parse, "-9.81") == LJ_FX(-9.81) && lj_fx_from_double(-9.81) == LJ_FX(-9.81));
    CHECK(lj_fx_from_ratio(2, 3) == 2863311531 && lj_fx_from_ratio(-1, 0) == INT64_MIN);
    CHECK(lj_fx_from_int(-3) == LJ_FX(-3) && lj_fx_to_int(LJ_FX(-2.9)) == -2 && lj_fx_to_double(LJ_FX(2.25)) == 2.25);
    CHECK(lj_fx_from_double(NAN) == 0 && lj_fx_from_double(INFINITY) == INT64_MAX);
    FAILS(INVALID, "", lj_fx_parse("one", &(LjFx){0}));
}

TEST(random_numbers_are_even_over_their_range) {
    LjFx sum = 0, squares = 0;
    for (uint64_t seed = 0; seed < 4000; seed++) {
        LjFx number = lj_fx_random(seed, LJ_FX(2), LJ_FX(4));
        CHECK(number >= LJ_FX(2) && number < LJ_FX(4) && number == lj_fx_random(seed, LJ_FX(2), LJ_FX(4)));
        sum += number;
        squares += lj_fx_mul(number - LJ_FX(3), number - LJ_FX(3));
    }
    NEAR(sum / 4000, 3, 0.04);
    NEAR(squares / 4000, 1.0 / 3, 0.02);
}

TEST(a_pose_takes_points_there_and_back) {
    LjPose pose = {V(10, 0, 0), lj_quat_from_axis_angle(V(0, 0, 5), LJ_FX(30))};
    LjVec3 there = lj_pose_transform(pose, V(2, 0, 0));
    NEAR(there.x, 10 + sqrt(3), 1e-7);
    NEAR(there.y, 1, 1e-7);
    NEAR(lj_vec3_length(lj_vec3_sub(lj_pose_untransform(pose, there), V(2, 0, 0))), 0, 1e-7);
    NEAR(lj_quat_rotate(lj_quat_conjugate(pose.rotation), V(2, 0, 0)).y, -1, 1e-7);
    NEAR(lj_quat_normalize((LjQuat){LJ_FX(3), 0, 0, LJ_FX(4)}).w, 0.8, 1e-8);
    CHECK(lj_vec3_add(V(1, 2, 3), V(4, 5, 6)).z == LJ_FX(9) && lj_quat_normalize((LjQuat){0}).w == LJ_FX(1));
}

// These have no status, so a panic in one would end the process.
TEST(arithmetic_takes_any_numbers) {
    const LjFx edges[] = {INT64_MIN, 0, INT64_MAX};
    for (int choice = 0; choice < 3 * 3 * 3 * 3 * 3 * 3 * 3 * 3; choice++) {
        LjFx n[8];
        for (int i = 0, rest = choice; i < 8; i++, rest /= 3) {
            n[i] = edges[rest % 3];
        }
        LjPose pose = {{n[4], n[5], n[6]}, {n[0], n[1], n[2], n[3]}};
        CHECK(work_out("quat_mul", n).count == 4);
        lj_pose_untransform(pose, lj_pose_transform(pose, (LjVec3){n[7], n[7], n[0]}));
        lj_fx_random((uint64_t)n[0], lj_fx_from_ratio(n[1], n[2]), n[3]);
        LjQuat unit = lj_quat_normalize(lj_quat_conjugate(pose.rotation));
        NEAR(lj_vec3_length(lj_quat_rotate(unit, V(1, 0, 0))), 1, 1e-6);
    }
}
