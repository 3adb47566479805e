using System;

namespace Lockjoint;

/// <summary>
/// A game's values by key, which a session hashes and rolls back. A session's are read-only, but for the state that
/// <see cref="Rules.Tick"/> is lent.
/// </summary>
// SAFETY: pointers are to a call's own variables or its scratch. The library's are read before the next call.
public sealed unsafe partial class State : NativeObject
{
    /// <summary>No values, for a session's first state or its config.</summary>
    public State() : this(Create())
    {
    }

    internal State(ulong id) : base(new Handle(id, Native.lj_state_destroy))
    {
    }

    internal State(ulong id, Handle? owner) : base(id, owner)
    {
    }

    /// <summary>
    /// The value under a key, which is <see cref="Value.None"/> if there is none. Setting that removes it.
    /// </summary>
    public Value this[string key]
    {
        get => new(Get(key));
        set
        {
            using var scratch = Scratch.Open();
            Set(scratch, key, value.Lower(scratch));
        }
    }

    /// <summary>Removes a key, if it is there.</summary>
    public void Remove(string key) => this[key] = Value.None;

    /// <summary>Puts bytes under a key, without an array.</summary>
    public void SetBytes(string key, ReadOnlySpan<byte> bytes)
    {
        using var scratch = Scratch.Open();
        var count = (nuint)bytes.Length;
        Set(scratch, key, new() { Kind = ValueKind.Bytes, Bytes = scratch.List(bytes), BytesCount = count });
    }

    /// <summary>Copies as many of the bytes under a key as fit, and returns how many there are.</summary>
    public int GetBytes(string key, Span<byte> bytes)
    {
        var value = Get(key);
        if (value.Kind != ValueKind.Bytes)
        {
            throw value.Kind == ValueKind.None
                ? new LockjointException(Status.NotFound, $"there is no key `{key}`")
                : new LockjointException(Status.Invalid, $"`{key}` is not bytes");
        }
        var all = Interop.Span(value.Bytes, value.BytesCount);
        all[..Math.Min(all.Length, bytes.Length)].CopyTo(bytes);
        return all.Length;
    }

    private static ulong Create()
    {
        ulong id;
        Interop.Check(Native.lj_state_create(&id));
        return id;
    }

    private static byte* Key(Scratch scratch, string key) =>
        scratch.Text(key ?? throw new ArgumentNullException(nameof(key)));

    private RawValue Get(string key)
    {
        using var scratch = Scratch.Open();
        RawValue value;
        Interop.Check(Native.lj_state_get(scratch.Keep(this), Key(scratch, key), &value));
        return value;
    }

    private void Set(Scratch scratch, string key, in RawValue value) =>
        Interop.Check(Native.lj_state_set(scratch.Keep(this), Key(scratch, key), value));
}
