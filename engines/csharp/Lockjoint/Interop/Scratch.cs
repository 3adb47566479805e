using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Lockjoint;

/// <summary>
/// What one call lends the C library: copies of its arguments in unmanaged memory, and handles that must stay open.
/// Calls nest through callbacks, so each thread keeps a stack of these.
/// </summary>
// SAFETY: each block is as large as what is written to it, and is freed once, after the call that reads it.
internal readonly unsafe struct Scratch : IDisposable
{
    private static readonly UTF8Encoding Strict = new(false, throwOnInvalidBytes: true);

    [ThreadStatic]
    private static Stack<(IntPtr Block, Handle? Handle)>? _threadLoans;

    private readonly Stack<(IntPtr Block, Handle? Handle)> _loans;
    private readonly int _depth;

    private Scratch(Stack<(IntPtr, Handle?)> loans) => (_loans, _depth) = (loans, loans.Count);

    /// <summary>If it is never disposed of, what it holds passes to the one that was open before it.</summary>
    public static Scratch Open() => new(_threadLoans ??= new(64));

    /// <summary>
    /// An object's id, or 0 for null. Neither the finaliser nor another thread can free it meanwhile.
    /// </summary>
    public ulong Keep(NativeObject? item)
    {
        if (item?.Handle is { } handle)
        {
            if (handle.IsClosed)
            {
                throw new ObjectDisposedException(item.GetType().Name);
            }
            var isAdded = false;
            handle.DangerousAddRef(ref isAdded);
            _loans.Push((IntPtr.Zero, handle));
        }
        return item?.Id ?? 0;
    }

    public byte* Text(string? text)
    {
        if (text is null)
        {
            return null;
        }
        if (text.Contains('\0'))
        {
            throw new ArgumentException("Lockjoint takes no text with a zero character in it.");
        }
        var length = Strict.GetByteCount(text);
        var bytes = Allocate<byte>(length + 1);
        fixed (char* characters = text)
        {
            bytes[Strict.GetBytes(characters, text.Length, bytes, length)] = 0;
        }
        return bytes;
    }

    public T* One<T>(T item) where T : unmanaged
    {
        var copy = Allocate<T>(1);
        *copy = item;
        return copy;
    }

    public T* List<T>(ReadOnlySpan<T> items) where T : unmanaged
    {
        var copy = Allocate<T>(items.Length);
        items.CopyTo(new Span<T>(copy, items.Length));
        return copy;
    }

    public TRaw* List<T, TRaw>(ReadOnlySpan<T> items, Func<T, Scratch, TRaw> lower) where TRaw : unmanaged
    {
        var copy = Allocate<TRaw>(items.Length);
        for (var at = 0; at < items.Length; at++)
        {
            copy[at] = lower(items[at], this);
        }
        return copy;
    }

    public void Dispose()
    {
        while (_loans.Count > _depth)
        {
            var (block, handle) = _loans.Pop();
            if (handle is null)
            {
                Marshal.FreeHGlobal(block);
            }
            else
            {
                handle.DangerousRelease();
            }
        }
    }

    private T* Allocate<T>(int count) where T : unmanaged
    {
        if (count == 0)
        {
            return null;
        }
        var block = Marshal.AllocHGlobal(checked((nint)count * sizeof(T)));
        _loans.Push((block, null));
        return (T*)block;
    }
}
