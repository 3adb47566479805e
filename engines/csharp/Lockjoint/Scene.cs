namespace Lockjoint;

/// <summary>A scene file: a starting world, and any edits that it times.</summary>
public sealed partial class Scene : NativeObject
{
    internal Scene(ulong id) : base(new Handle(id, Native.lj_scene_destroy))
    {
    }
}
