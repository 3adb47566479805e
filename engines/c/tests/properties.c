// The accessors that are generated from the table of properties.

#include "check.h"

// A setter changes the world. Its getter, and the field of the same name in a definition, then give the new value.
#define ROW(name, type, part, ...)                                                                                     \
    do {                                                                                                               \
        type value = __VA_ARGS__;                                                                                      \
        uint64_t before = hash(world);                                                                                 \
        OK(lj_object_set_##name(world, it, value));                                                                    \
        LjObjectDef def = GET(LjObjectDef, lj_object_get_def, world, it);                                              \
        CHECK(hash(world) != before);                                                                                  \
        CHECK(GET(type, lj_object_get_##name, world, it) part == value part);                                          \
        CHECK(def.name part == value part);                                                                            \
        OK(lj_shape_destroy(def.shape));                                                                               \
    } while (0)

TEST(each_accessor_reaches_its_own_property) {
    LjWorldId world = floored();
    LjObjectId it = spawn(world, body(GET(LjShapeId, lj_shape_capsule, LJ_FX(1), LJ_FX(3)), V(0, 5, 0), 1));
    ROW(position, LjVec3, .x, V(1, 2, 3));
    ROW(rotation, LjQuat, .y, {.y = LJ_FX(1)});
    ROW(velocity, LjVec3, .x, V(2, 0, 0));
    ROW(angular_velocity, LjVec3, .x, V(45, 0, 0));
    ROW(mass, LjOptionalFx, .value, SOME(4));
    ROW(density, LjFx, , LJ_FX(5));
    ROW(friction, LjFx, , LJ_FX(0.1));
    ROW(restitution, LjFx, , LJ_FX(0.2));
    ROW(linear_damping, LjFx, , LJ_FX(0.3));
    ROW(angular_damping, LjFx, , LJ_FX(0.4));
    ROW(gravity_scale, LjFx, , LJ_FX(0.6));
    ROW(rolling_resistance, LjFx, , LJ_FX(0.7));
    ROW(layers, uint32_t, , 6);
    ROW(mask, uint32_t, , 7);
    ROW(collide, bool, , false);
    ROW(can_sleep, bool, , false);
    ROW(continuous, bool, , true);
    ROW(mounted, bool, , true);
    ROW(locked_position, LjAxes, .x, {.x = true});
    ROW(locked_rotation, LjAxes, .y, {.y = true});
    ROW(centre_of_mass, LjOptionalVec3, .value.y, LJ_SOME(V(0, 0.8, 0)));
    ROW(inertia, LjOptionalVec3, .value.y, LJ_SOME(V(8, 9, 10)));
    ROW(surface_velocity, LjVec3, .z, V(0, 0, 11));
    ROW(one_way, LjOptionalVec3, .value.y, LJ_SOME(V(0, 1, 0)));
    ROW(controls, LjControls, .steer, {.steer = LJ_FX(12)});
    ROW(vehicle, LjOptionalVehicle, .value.wheels_count, LJ_SOME({(LjWheel[]){lj_default_wheel()}, 1}));
    ROW(vehicle, LjOptionalVehicle, .is_set, {false, lj_default_vehicle()});
    ROW(script, const char *, [0], "-- nothing");
    ROW(character, LjOptionalCharacter, .value.strength, LJ_SOME(lj_default_character()));
    ROW(character, LjOptionalCharacter, .is_set, {0});
    ROW(sensor, bool, , true);
    ROW(kind, LjBodyKind, , LJ_BODY_KIND_KINEMATIC);
    OK(lj_world_destroy(world));
}
