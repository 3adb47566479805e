namespace Lockjoint;

/// <summary>
/// Objects and the physics that moves them. A session's world is read-only, but for the one that
/// <see cref="Rules.Tick"/> is lent. Units are metres, kilograms, seconds and degrees.
/// </summary>
public sealed partial class World : NativeObject
{
    /// <summary>An empty world with Earth's gravity, at 60 ticks a second.</summary>
    public World() : this(new Settings())
    {
    }

    /// <summary>An empty world.</summary>
    public World(Settings settings) : this(Create(settings))
    {
    }

    internal World(ulong id) : base(new Handle(id, Native.lj_world_destroy))
    {
    }

    internal World(ulong id, Handle? owner) : base(id, owner)
    {
    }

    /// <summary>The version of the simulation. Machines need the same one to share a session.</summary>
    public static uint SimulationVersion => Native.lj_simulation_version();

    /// <summary>An object, to read and edit. One that does not exist is refused only when it is used.</summary>
    public WorldObject this[ObjectId id] => new(this, id);

    // SAFETY: both pointers are to this call's own variables.
    private static unsafe ulong Create(Settings settings)
    {
        ulong id;
        Interop.Check(Native.lj_world_create(&settings, &id));
        return id;
    }
}
