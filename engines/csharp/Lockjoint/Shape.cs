namespace Lockjoint;

/// <summary>
/// Geometry, for any number of objects and queries in any world. An object keeps its own reference, so a shape may be
/// disposed of once the object is spawned.
/// </summary>
public sealed partial class Shape : NativeObject
{
    internal Shape(ulong id) : base(new Handle(id, Native.lj_shape_destroy))
    {
    }
}
