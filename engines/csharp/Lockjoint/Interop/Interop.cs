using System;
using System.Collections.Generic;
using System.Text;

namespace Lockjoint;

/// <summary>Reads what the C library gives: statuses, text and lists.</summary>
// SAFETY: each pointer is the library's, is valid for its count or up to its zero byte, and is read before this
// thread's next call.
internal static unsafe class Interop
{
    // Names and keys are short and few. Longer text is not remembered, and a full table starts again.
    private const int LongestRemembered = 128;
    private const int MostRemembered = 4096;

    [ThreadStatic]
    private static Dictionary<ulong, string>? _remembered;

    /// <summary>Throws what the rules threw during a call, or else what its status stands for.</summary>
    public static void Check(Status status)
    {
        if (status != Status.Ok)
        {
            Callbacks.TakeThrown()?.Throw();
            throw new LockjointException(status, Text(Native.lj_last_error())!);
        }
    }

    public static nuint Index(int index) =>
        index >= 0 ? (nuint)index : throw new ArgumentOutOfRangeException(nameof(index), index, "It is negative.");

    public static ReadOnlySpan<T> Span<T>(T* items, nuint count) where T : unmanaged =>
        new(items, checked((int)count));

    public static T[] List<TRaw, T>(TRaw* items, nuint count, Func<TRaw, T> raise) where TRaw : unmanaged
    {
        var list = count == 0 ? Array.Empty<T>() : new T[count];
        for (var at = 0; at < list.Length; at++)
        {
            list[at] = raise(items[at]);
        }
        return list;
    }

    /// <summary>
    /// Short text that this thread has read before comes back as the same string, and costs no memory.
    /// </summary>
    public static string? Text(byte* text)
    {
        if (text == null)
        {
            return null;
        }
        // FNV-1a.
        var (length, hash) = (0, 0xcbf29ce484222325);
        for (; text[length] != 0; length++)
        {
            hash = unchecked((hash ^ text[length]) * 0x100000001b3);
        }
        if (length == 0 || length > LongestRemembered)
        {
            return length == 0 ? "" : Encoding.UTF8.GetString(text, length);
        }

        var room = stackalloc char[LongestRemembered];
        var read = new ReadOnlySpan<char>(room, Encoding.UTF8.GetChars(text, length, room, LongestRemembered));
        _remembered ??= [];
        if (_remembered.TryGetValue(hash, out var known) && read.SequenceEqual(known))
        {
            return known;
        }
        if (_remembered.Count == MostRemembered)
        {
            _remembered.Clear();
        }
        return _remembered[hash] = new string(read);
    }
}
