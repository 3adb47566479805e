using System;

namespace Lockjoint;

/// <summary>Something that lives in the native library, until it is disposed of or finalised.</summary>
public abstract class NativeObject : IDisposable
{
    private readonly bool _isOwn;

    private protected NativeObject(Handle handle) => (Id, Handle, _isOwn) = (handle.Id, handle, true);

    /// <summary>One that belongs to a session, or with no owner to a callback.</summary>
    private protected NativeObject(ulong id, Handle? owner) => (Id, Handle) = (id, owner);

    internal ulong Id { get; set; }

    internal Handle? Handle { get; }

    /// <summary>
    /// Frees it, as soon as no call is using it. It does nothing to a world or a state that belongs to a session.
    /// </summary>
    public void Dispose()
    {
        if (_isOwn)
        {
            Handle!.Dispose();
        }
        GC.SuppressFinalize(this);
    }
}
