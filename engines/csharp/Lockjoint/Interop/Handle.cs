using System;
using System.Runtime.InteropServices;

namespace Lockjoint;

/// <summary>
/// Destroys one of the C library's objects once no call is using it. Its id may not fit in a pointer.
/// </summary>
internal sealed class Handle(ulong id, Func<ulong, Status> destroy, Callbacks? callbacks = null)
    : SafeHandle(IntPtr.Zero, ownsHandle: true)
{
    public ulong Id => id;

    public override bool IsInvalid => false;

    protected override bool ReleaseHandle()
    {
        var status = destroy(id);
        // A session that is closing may still run its rules. Nothing can be thrown from here, or left for a later call.
        Callbacks.TakeThrown();
        callbacks?.Dispose();
        return status == Status.Ok;
    }
}
