using System;

namespace Lockjoint;

/// <summary>A world's whole state at one tick. It never changes, and shares its memory with the world.</summary>
public sealed partial class Snapshot : NativeObject
{
    internal Snapshot(ulong id) : base(new Handle(id, Native.lj_snapshot_destroy))
    {
    }

    /// <summary>Its bytes, for a file or a network.</summary>
    public byte[] ToBytes()
    {
        var bytes = new byte[ToBytes(Span<byte>.Empty)];
        ToBytes(bytes);
        return bytes;
    }
}
