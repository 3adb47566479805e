using System.Globalization;

namespace Lockjoint;

/// <summary>An object's number. It is the same on every machine, and a world never gives it out twice.</summary>
public readonly record struct ObjectId(ulong Number)
{
    /// <summary>The number, or 0 for no object.</summary>
    public ulong Number { get; } = Number;

    /// <summary>No object.</summary>
    public static ObjectId None => default;

    /// <summary>Whether it is no object.</summary>
    public bool IsNone => Number == 0;

    /// <summary>The number, in decimal.</summary>
    public override string ToString() => Number.ToString(CultureInfo.InvariantCulture);
}

/// <summary>
/// An object in a world, which holds nothing but the two. C# sets a struct's properties only through a variable:
/// <c>var ball = world[id]; ball.Velocity = Vec3.UnitX;</c>
/// </summary>
public readonly partial struct WorldObject
{
    private readonly World _world;

    internal WorldObject(World world, ObjectId id) => (_world, Id) = (world, id);

    /// <summary>Its id.</summary>
    public ObjectId Id { get; }
}
