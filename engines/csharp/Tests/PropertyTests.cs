namespace Lockjoint.Tests;

internal static class PropertyTests
{
    /// <summary>A value of each type that is no property's default.</summary>
    private static readonly Dictionary<Type, object> Samples = new()
    {
        [typeof(Fx)] = (Fx)0.375m,
        [typeof(Vec3)] = new Vec3(0.5m, 0.625m, 0.75m),
        [typeof(Quat)] = new Quat(0.5m, 0.5m, -0.5m, 0.5m),
        [typeof(uint)] = 0x8000_0102,
        [typeof(string)] = "Größe 🎱",
        [typeof(BodyKind)] = BodyKind.Kinematic,
        [typeof(Axes)] = new Axes { Y = true, Z = true },
        [typeof(Controls)] = new Controls { Torque = 1, Brake = 2, Steer = 3, Walk = new(4, 0, 5), Jump = 6 },
        [typeof(Character)] = new Character { MaxSlope = 30, Strength = 123 },
    };

    // A field at the wrong offset would show as another field that changes, or as one that does not.
    public static void Each_field_of_a_definition_is_a_property_and_changes_alone()
    {
        using var world = new World();
        using var capsule = Shape.Capsule(0.3m, 1.8m);
        var def = new ObjectDef { Shape = capsule, Kind = BodyKind.Dynamic };
        var fields = typeof(ObjectDef).GetFields().Where(field => field.Name is not ("Shape" or "Vehicle")).ToList();
        True(fields.Count >= 29, $"there are only {fields.Count}");
        foreach (var field in fields)
        {
            var property = typeof(WorldObject).GetProperty(field.Name)!;
            var type = Nullable.GetUnderlyingType(field.FieldType) ?? field.FieldType;
            var sample = type == typeof(bool) ? !(bool)field.GetValue(def)! : Samples[type];
            object wanted = def;
            field.SetValue(wanted, sample);

            var (edited, spawned) = (world[world.Spawn(def)], world[world.Spawn((ObjectDef)wanted)]);
            property.SetValue(edited, sample);
            foreach (var body in new[] { edited, spawned })
            {
                var read = body.GetDef();
                read.Shape!.Dispose();
                True(Alike(sample, property.GetValue(body)), $"{field.Name} is {property.GetValue(body)}");
                var wrong = fields.Find(other => !Alike(other.GetValue(wanted), other.GetValue(read)));
                True(wrong is null, $"setting {field.Name} left {wrong?.Name} wrong");
            }
        }
    }

    public static void Defaults_are_the_simulations()
    {
        var def = new ObjectDef();
        Equal((BodyKind.Static, Quat.Identity), (def.Kind, def.Rotation));
        Equal<(Fx, Fx)>((1000, 0.5m), (def.Density, def.Friction));
        True(def is { Shape: null, Mass: null, Vehicle: null, Collide: true, Sensor: false, Mask: uint.MaxValue });
        Equal(new Vec3(0, -9.81m, 0), new Settings().Gravity);
        True(new SessionDef() is { Mode: Mode.Alone, Seats: 8, IsReady: true, Ticks: null, Target: null, World: null });
    }

    public static void Null_clears_an_optional_property()
    {
        using var world = new World();
        var ball = world.AddBall(Vec3.Zero);
        ball.Mass = null;
        Equal(null, ball.Mass);
        Near(1000 * 4 * Math.PI / 3 / 8, ball.MeasureMass(), 1e-3);
    }

    public static void An_object_keeps_the_games_data()
    {
        using var world = new World();
        var ball = world.AddBall(Vec3.Zero);
        ball.SetData("team", "red");
        Equal("red", ball.GetData("team").Text);
        ball.SetData("team", Value.None);
        Equal(ValueKind.None, ball.GetData("team").Kind);
        Refused(Status.Invalid, () => ball.SetData("team", new byte[1]));
    }

    // The world keeps angular velocity in radians, so a vector may come back rounded.
    private static bool Alike(object? expected, object? found) =>
        (expected, found) is (Vec3 a, Vec3 b) ? (a - b).Length() < 1e-6m : Equals(expected, found);
}
