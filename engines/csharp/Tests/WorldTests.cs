namespace Lockjoint.Tests;

internal static class WorldTests
{
    public static void A_ball_falls_as_Galileo_says()
    {
        using var world = new World(new Settings { Gravity = new(0, -10, 0), TickRate = 100 });
        var ball = world.AddBall(Vec3.Zero);
        world.Step(100);
        Equal((100UL, 100U), (world.Tick, world.Settings.TickRate));
        Near(-10, ball.Velocity.Y, 1e-4);
        // A step of h seconds is off by up to g·t·h / 2.
        Near(-5, ball.Position.Y, 0.051);
    }

    public static void Impulses_and_forces_follow_Newton()
    {
        using var world = Weightless();
        var ball = world.AddBall(Vec3.Zero);
        ball.ApplyImpulse(new(6, 0, 0));
        ball.ApplyForce(new(0, 120, 0));
        // A solid ball's moment of inertia is 2/5·m·r², which is 0.2 kg·m².
        ball.ApplyAngularImpulse(new(0, 0, 0.2m));
        world.Step(2);
        Near(new Vec3(3, 1, 0), ball.Velocity, 1e-4);
        Near(180 / Math.PI, ball.AngularVelocity.Z, 0.01);
    }

    public static void Mass_follows_from_volume_and_density()
    {
        using var world = new World();
        using var cube = Shape.Box(new(1, 1, 1));
        Part[] parts =
        [
            new() { Shape = cube, Pose = Pose.Identity },
            new() { Shape = cube, Pose = new(new(4, 0, 0)), Material = new() { Name = "lead", Density = 3000 } },
        ];
        using var compound = Shape.Compound(parts);
        var body = world[world.Spawn(new() { Shape = compound, Kind = BodyKind.Dynamic })];
        Near(4000, body.MeasureMass(), 1e-3);
        Near(new Vec3(3, 0, 0), body.MeasureCentre(), 1e-5);
        Equal("lead", body.GetMaterial(1).Name);
        Sequence(parts.Select(part => part.Pose), compound.GetInfo().Parts);
        using var second = compound.GetPart(1);
        Equal(new Vec3(1, 1, 1), second.GetInfo().Size);
    }

    public static void A_pendulum_keeps_its_period()
    {
        using var world = new World();
        var bob = world.AddBall(Quat.FromAxisAngle(Vec3.UnitZ, 5) * new Vec3(0, -2, 0));
        bob.CanSleep = false;
        bob.SetJoint(new() { Kind = JointKind.Hinge, Anchor = -bob.Position, Axis = Vec3.UnitZ });
        // Half of T = 2π·√(I / m·g·L), with I = m·L² + 2/5·m·r².
        world.Step((int)Math.Round(60 * Math.PI * Math.Sqrt((4 + 0.1) / (9.81 * 2))));
        Near(-10, bob.ReadJoint().Position!.Value, 0.1);
    }

    public static void A_motor_turns_its_named_joint()
    {
        using var world = Weightless();
        var wheel = world.AddBall(Vec3.Zero);
        wheel.SetJoint(new() { Drag = 0.25m, Collide = true, BreakTorque = 5000 }, "axle");
        wheel.SetMotor(new() { Kind = MotorKind.Speed, Value = 90 }, "axle");
        world.Step(60);
        Near(90, wheel.ReadJoint("axle").Position!.Value, 1.5);
        var read = wheel.GetJoint("axle");
        True(read is { Collide: true, Min: null, Motor.Kind: MotorKind.Speed });
        Equal<(Fx?, Fx?)>((0.25m, 5000), (read.Drag, read.BreakTorque));
        True(wheel.HasJoint("axle") && !wheel.HasJoint());
        wheel.ClearJoint("axle");
        Refused(Status.NotFound, () => wheel.GetJoint("axle"));
    }

    public static void A_six_axis_joint_frees_only_the_axes_that_it_is_told_to()
    {
        using var world = new World();
        var ball = world.AddBall(Vec3.Zero);
        var drop = new JointAxisDef { IsFree = true, Min = -0.5m, Max = 0 };
        var motor = new Motor { Kind = MotorKind.Target, Value = 20 };
        var turn = new JointAxisDef { IsFree = true, Motor = motor, Force = 90 };
        ball.SetJoint(new() { Kind = JointKind.SixDof, Y = drop, Rz = turn });
        ball.ApplyImpulse(new(5, 0, 5));
        world.Step(90);
        Near(new Vec3(0, -0.5m, 0), ball.Position, 0.01);
        Near(new Vec3(0, 0, 20), ball.ReadJoint().Angles, 0.5);
        Equal(90, ball.GetJoint().Rz.Force);
    }

    public static void A_joint_breaks_under_more_than_its_limit()
    {
        using var world = new World();
        var (weak, strong) = (world.AddBall(Vec3.Zero), world.AddBall(new(5, 0, 0)));
        // Each weighs 19.62 N.
        weak.SetJoint(new() { Kind = JointKind.Weld, BreakForce = 10 }, "bolt");
        strong.SetJoint(new() { Kind = JointKind.Weld, BreakForce = 40 }, "bolt");
        var broken = new List<(ObjectId, string?)>();
        for (var tick = 0; tick < 10; tick++)
        {
            world.Step();
            broken.AddRange(world.GetBrokenJoints().Joints.Select(joint => (joint.Object, joint.Name)));
        }
        Sequence([(weak.Id, "bolt")], broken);
        Near(19.62, strong.ReadJoint("bolt").Force.Length(), 0.05);
    }

    public static void A_vehicles_wheels_share_its_weight()
    {
        using var world = new World();
        using var hull = Shape.Box(new(2, 0.4m, 4));
        var floor = world.AddFloor();
        int[] sides = [-1, 1];
        var wheels = (from x in sides from z in sides select new Wheel { Position = new(x, -0.4m, 2 * z) }).ToArray();
        var def = new ObjectDef { Shape = hull, Kind = BodyKind.Dynamic, Mass = 800, CanSleep = false };
        var car = world[world.Spawn(def with { Position = new(0, 0.8m, 0) })];
        car.Vehicle = new Vehicle { Wheels = wheels };
        world.Step(180);
        Sequence(wheels, car.Vehicle!.Value.Wheels);
        var readings = new WheelReading[4];
        Equal(4, car.ReadWheels(readings));
        foreach (var wheel in readings)
        {
            Equal(floor, wheel.Ground);
            Near(800 * 9.81 / 4, wheel.Load, 20);
        }
    }

    public static void A_character_walks_at_the_speed_that_it_wants()
    {
        using var world = new World();
        using var capsule = Shape.Capsule(0.3m, 1.8m);
        world.AddFloor();
        var def = new ObjectDef { Shape = capsule, Position = new(0, 0.92m, 0), Character = new Character() };
        var hero = world[world.Spawn(def)];
        hero.Controls = new() { Walk = new(2, 0, 0) };
        world.Step(60);
        True(hero.IsGrounded);
        Near(new Vec3(2, 0, 0), hero.Velocity, 0.01);
    }

    public static void A_restored_world_repeats_every_hash()
    {
        using var world = new World();
        world.AddFloor();
        Enumerable.Range(1, 4).ToList().ForEach(level => world.AddBall(new(level * 0.1m, level, 0)));
        world.Step(20);
        using var saved = world.Save();
        Equal((20UL, world.Hash), (saved.Tick, saved.Hash));
        static List<ulong> Hashes(World world) => Enumerable.Range(0, 30).Select(_ =>
        {
            world.Step();
            return world.Hash;
        }).ToList();
        var first = Hashes(world);
        Equal(30, first.Distinct().Count());

        var bytes = saved.ToBytes();
        using var read = Snapshot.FromBytes(bytes);
        using var other = new World();
        world.Restore(saved);
        other.Restore(read);
        Sequence(first, Hashes(world));
        Sequence(first, Hashes(other));
        Refused(Status.Io, () => Snapshot.FromBytes(bytes.AsSpan(0, bytes.Length / 2)));
    }

    public static void A_world_survives_a_scene_file()
    {
        using var world = new World();
        world.AddBall(new(1, 2.5m, 3));
        File.WriteAllText("scène.json", world.ToJson());
        using var scene = Scene.Load("scène.json");
        using var read = scene.CreateWorld();
        Equal(new Vec3(1, 2.5m, 3), read[read.Find("ball")].Position);
        True(read.Find("bat").IsNone);
        Refused(Status.Io, () => Scene.Parse("{ \"objects\": ["));
        Refused(Status.Io, () => Scene.Load("missing.json"), "missing.json");
    }

    public static void A_refused_edit_says_why_and_changes_nothing()
    {
        using var world = new World();
        var ball = world.AddBall(Vec3.Zero);
        var before = world.Hash;
        Refused(Status.Invalid, () => ball.Mass = -1, "mass");
        Refused(Status.Invalid, () => ball.Kind = (BodyKind)9, "9");
        Refused(Status.Null, () => world.Spawn(new ObjectDef()), "shape");
        Refused(Status.Invalid, () => world.Settings = new() { TickRate = 1 });
        Throws<ArgumentException>(() => ball.Name = "a\0b");
        Throws<ArgumentException>(() => ball.Name = "half a pair: \ud83d");
        Throws<ArgumentNullException>(() => world.Find(null!));
        Throws<ArgumentNullException>(() => world.Restore(null!));
        Throws<ArgumentOutOfRangeException>(() => Ball.GetPart(-1));
        Equal(before, world.Hash);
        ball.Remove();
        True(!ball.Exists);
        Refused(Status.NotFound, () => _ = ball.Position);
        Refused(Status.Null, () => _ = default(WorldObject).Position);
    }
}
