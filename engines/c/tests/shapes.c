// Each kind of shape, and the queries.

#include "check.h"

static const LjVec3 WEDGE[] = {LJ_VEC3(0, 0, 0), LJ_VEC3(1, 0, 0), LJ_VEC3(0, 2, 0), LJ_VEC3(0, 0, 3)};

static LjHit look_down(LjWorldId world, double x, double z) {
    return GET(LjHit, lj_world_cast_ray, world, V(x, 10, z), V(0, -1, 0), LJ_FX(100), lj_default_filter());
}

TEST(a_solid_weighs_its_volume_times_its_density) {
    LjPart parts[] = {
        {.shape = box(V(1, 1, 1)), .pose = POSE(-1, 0, 0)},
        {.shape = box(V(1, 1, 1)), .pose = POSE(1, 0, 0), .material.density = SOME(3000)},
    };
    const struct {
        LjShapeKind kind;
        LjShapeId shape;
        double tonnes;
    } solids[] = {
        {LJ_SHAPE_KIND_BOX, box(V(1, 2, 3)), 6},
        {LJ_SHAPE_KIND_SPHERE, sphere(1), 4 * M_PI / 3},
        {LJ_SHAPE_KIND_CAPSULE, GET(LjShapeId, lj_shape_capsule, LJ_FX(1), LJ_FX(5)), 3 * M_PI + 4 * M_PI / 3},
        {LJ_SHAPE_KIND_CYLINDER, GET(LjShapeId, lj_shape_cylinder, LJ_FX(1), LJ_FX(5)), 5 * M_PI},
        {LJ_SHAPE_KIND_HULL, GET(LjShapeId, lj_shape_hull, WEDGE, 4), 1},
        {LJ_SHAPE_KIND_COMPOUND, GET(LjShapeId, lj_shape_compound, parts, 2), 4},
    };
    LjWorldId world = world_with(V(0, 0, 0));
    LjObjectId it = spawn(world, body(sphere(0.1), V(0, 0, 0), 1));
    OK(lj_object_set_mass(world, it, (LjOptionalFx){0}));
    for (size_t i = 0; i < COUNT(solids); i++) {
        OK(lj_object_set_shape(world, it, solids[i].shape));
        OK(lj_shape_destroy(solids[i].shape));
        NEAR(GET(LjFx, lj_object_measure_mass, world, it), 1000 * solids[i].tonnes, 0.01);
        LjShapeId shape = GET(LjShapeId, lj_object_get_shape, world, it);
        CHECK(GET(LjShapeInfo, lj_shape_get_info, shape).kind == solids[i].kind);
        OK(lj_shape_destroy(shape));
    }
    NEAR(GET(LjVec3, lj_object_measure_centre, world, it).x, 0.5, 1e-6);
    OK(lj_shape_destroy(parts[0].shape));
    OK(lj_shape_destroy(parts[1].shape));
    OK(lj_world_destroy(world));
}

TEST(a_shape_is_read_back_for_drawing) {
    LjPart part = {.shape = GET(LjShapeId, lj_shape_hull, WEDGE, 4), .pose = POSE(0, 7, 0)};
    LjShapeId compound = GET(LjShapeId, lj_shape_compound, &part, 1);
    LjShapeInfo whole = GET(LjShapeInfo, lj_shape_get_info, compound);
    CHECK(whole.parts_count == 1 && whole.parts[0].position.y == LJ_FX(7));
    FAILS(NOT_FOUND, "no part 1", lj_shape_get_part(compound, 1, &(LjShapeId){0}));

    // Triangles that face outward enclose the volume.
    LjShapeId wedge = GET(LjShapeId, lj_shape_get_part, compound, 0);
    LjShapeInfo info = GET(LjShapeInfo, lj_shape_get_info, wedge);
    LjFx volume = 0;
    CHECK(info.vertices_count == 4 && info.indices_count == 12);
    for (const uint32_t *at = info.indices; at < info.indices + 12; at += 3) {
        volume += lj_vec3_dot(info.vertices[at[0]], lj_vec3_cross(info.vertices[at[1]], info.vertices[at[2]])) / 6;
    }
    NEAR(volume, 1, 1e-6);
    OK(lj_shape_destroy(wedge));
    OK(lj_shape_destroy(compound));
    OK(lj_shape_destroy(part.shape));
}

TEST(a_mesh_bears_a_ball_and_names_its_materials) {
    const LjVec3 corners[] = {LJ_VEC3(-5, 1, -5), LJ_VEC3(-5, 1, 5), LJ_VEC3(5, 1, 5), LJ_VEC3(5, 1, -5)};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    const LjMaterial materials[] = {{.name = "grass"}, {.name = "ice", .friction = SOME(0.01)}};
    LjSurface surface = {materials, 2, (const uint16_t[]){0, 1}, 2};
    LjShapeId mesh = GET(LjShapeId, lj_shape_mesh, corners, 4, indices, 6, &surface);
    CHECK(GET(LjShapeInfo, lj_shape_get_info, mesh).indices[5] == 3);

    LjWorldId world = world_with(V(0, -G, 0));
    LjObjectId ground = spawn(world, body(mesh, V(0, 0, 0), 0)), ball = spawn(world, body(sphere(0.5), V(0, 2, 0), 1));
    step(world, 60);
    NEAR(position(world, ball).y, 1.5, 0.005);
    SAME(GET(LjMaterial, lj_object_get_material, world, ground, look_down(world, -3, 3).piece).name, "grass");
    NEAR(GET(LjMaterial, lj_object_get_material, world, ground, look_down(world, 3, -3).piece).friction.value, 0.01,
         1e-9);
    CHECK(GET(LjMaterial, lj_object_get_material, world, ball, 0).name == NULL);
    FAILS(INVALID, "three", lj_shape_mesh(corners, 4, indices, 5, NULL, &mesh));
    FAILS(INVALID, "", lj_shape_mesh(corners, 3, indices, 6, NULL, &mesh));
    OK(lj_world_destroy(world));
}

TEST(a_heightfield_slopes_between_its_heights_and_can_have_a_hole) {
    const LjFx heights[] = {0, LJ_FX(1), LJ_FX(2), 0, LJ_FX(1), LJ_FX(2)};
    LjMaterial plain = lj_default_material();
    LjSurface surface = {&plain, 1, (const uint16_t[]){0, UINT16_MAX}, 2};
    LjShapeId field = GET(LjShapeId, lj_shape_heightfield, heights, 6, 3, LJ_FX(4), LJ_FX(2), &surface);
    LjShapeInfo info = GET(LjShapeInfo, lj_shape_get_info, field);
    CHECK(info.columns == 3 && info.heights_count == 6 && info.size.x == LJ_FX(4) && info.size.z == LJ_FX(2));

    LjWorldId world = world_with(V(0, 0, 0));
    spawn(world, body(field, V(0, 0, 0), 0));
    NEAR(look_down(world, -1, 0.3).point.y, 0.5, 1e-4);
    NEAR(look_down(world, -1, 0.3).normal.x, -1 / sqrt(5), 1e-4);
    CHECK(look_down(world, 1, 0.3).object == 0);
    FAILS(INVALID, "", lj_shape_heightfield(heights, 5, 3, LJ_FX(4), LJ_FX(2), NULL, &field));
    FAILS(INVALID, "", lj_shape_heightfield(heights, 6, 0, LJ_FX(4), LJ_FX(2), NULL, &field));
    FAILS(INVALID, "", lj_shape_hull(WEDGE, 3, &field));
    FAILS(INVALID, "", lj_shape_compound(NULL, 0, &field));
    OK(lj_world_destroy(world));
}

TEST(queries_measure_what_geometry_does) {
    LjWorldId world = world_with(V(0, 0, 0));
    LjObjectId far = spawn(world, body(sphere(1), V(10, 0, 0), 0)), near = spawn(world, body(sphere(1), V(5, 0, 0), 0));
    LjShapeId probe = sphere(0.5);
    LjFilter all = lj_default_filter();
    LjVec3 along = V(2, 0, 0);
    LjFx reach = LJ_FX(100);
    LjHit hits[2], hit = GET(LjHit, lj_world_cast_ray, world, V(0, 0.6, 0), along, reach, all);
    CHECK(hit.object == near && !hit.inside);
    NEAR(hit.distance, 4.2, 1e-5);
    NEAR(hit.normal.y, 0.6, 1e-5);
    CHECK(GET(LjHit, lj_world_cast_ray, world, V(5, 0, 0), along, reach, all).inside);
    CHECK(GET(LjHit, lj_world_cast_ray, world, V(0, 0, 0), along, LJ_FX(3.9), all).object == 0);
    CHECK(GET(size_t, lj_world_cast_ray_all, world, V(0, 0, 0), along, reach, all, hits, 2) == 2);
    NEAR(hits[1].distance, 9, 1e-5);

    NEAR(GET(LjHit, lj_world_cast_shape, world, probe, POSE(0, 0, 0), along, reach, all).distance, 3.5, 1e-3);
    CHECK(GET(size_t, lj_world_cast_shape_all, world, probe, POSE(0, 0, 0), along, reach, all, hits, 2) == 2);
    NEAR(hits[1].distance, 8.5, 1e-3);
    NEAR(GET(LjHit, lj_world_sweep_shape, world, probe, POSE(0, 0, 0), V(9, 0, 0), LJ_FX(0.1), all).distance, 3.4,
         1e-3);
    NEAR(GET(LjHit, lj_world_closest_point, world, V(2, 4, 0), reach, all).distance, 4, 1e-4);
    CHECK(GET(size_t, lj_world_closest_point_all, world, V(2, 4, 0), reach, all, hits, 2) == 2);
    NEAR(hits[1].distance, sqrt(80) - 1, 1e-4);

    LjObjectId overlapped = 0;
    CHECK(GET(size_t, lj_world_overlap, world, probe, POSE(8.4, 0, 0), all, &overlapped, 1) == 0);
    CHECK(GET(size_t, lj_world_overlap, world, probe, POSE(8.6, 0, 0), all, &overlapped, 1) == 1 && overlapped == far);
    OK(lj_shape_destroy(probe));
    OK(lj_world_destroy(world));
}

TEST(a_filter_passes_over_layers_sensors_and_one_object) {
    LjWorldId world = floored();
    LjObjectId ball = spawn(world, body(sphere(1), V(0, 5, 0), 0));
    OK(lj_object_set_layers(world, ball, 2));
    OK(lj_object_set_sensor(world, ball, true));
    const LjFilter filters[] = {{3, true, 0}, {3, false, 0}, {1, true, 0}, {3, true, ball}, lj_default_filter()};
    for (size_t i = 0; i < COUNT(filters); i++) {
        LjHit hit = GET(LjHit, lj_world_cast_ray, world, V(0, 10, 0), V(0, -1, 0), LJ_FX(100), filters[i]);
        CHECK(hit.object == (i == 0 ? ball : 1));
    }
    OK(lj_world_destroy(world));
}
