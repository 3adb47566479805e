namespace Lockjoint.Tests;

/// <summary>Worlds and sessions that several tests start from.</summary>
internal static class Rig
{
    public const double TickSeconds = 1.0 / 60;

    /// <summary>Of radius 0.5 m.</summary>
    public static readonly Shape Ball = Shape.Sphere(0.5m);

    public static World Weightless() => new(new Settings { Gravity = Vec3.Zero });

    /// <summary>Its top is at height 0.</summary>
    public static ObjectId AddFloor(this World world)
    {
        using var slab = Shape.Box(new(40, 1, 40));
        return world.Spawn(new() { Shape = slab, Name = "floor", Position = new(0, -0.5m, 0) });
    }

    /// <summary>Of 2 kg.</summary>
    public static WorldObject AddBall(this World world, Vec3 at) =>
        world[world.Spawn(new() { Shape = Ball, Name = "ball", Kind = BodyKind.Dynamic, Mass = 2, Position = at })];

    public static void Step(this World world, int ticks)
    {
        for (var tick = 0; tick < ticks; tick++)
        {
            world.Step();
        }
    }

    /// <summary>
    /// A host over a floor and a ball, which the state knows. It has no countdown, and opens no socket.
    /// </summary>
    public static Session Start(Rules rules, SessionDef? given = null, Mode mode = Mode.HostOver)
    {
        using var world = new World();
        using var state = new State();
        world.AddFloor();
        state["ball"] = world.AddBall(new(0, 1, 0)).Id;
        var def = (given ?? new()) with { Mode = mode, CountdownSeconds = 0, RecordDesyncs = false };
        return new Session(rules, def with { World = world, State = state });
    }

    /// <summary>Returns the events of all the frames.</summary>
    public static List<SessionEvent> Play(this Session session, int frames)
    {
        var events = new List<SessionEvent>();
        for (var frame = 0; frame < frames; frame++)
        {
            events.AddRange(session.Update(TickSeconds).Events.ToArray());
        }
        return events;
    }

    public static ulong ConfirmedHash(this Session session)
    {
        using var confirmed = session.SaveConfirmed();
        return confirmed.Hash;
    }
}
