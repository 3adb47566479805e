using System;

namespace Lockjoint;

/// <summary>
/// What one player holds down in one tick, as bytes. The default has none. Another machine may send any length, so
/// the bytes past it read as zero.
/// </summary>
// SAFETY: it has the layout of LjInput. Its buffer is reached only while pinned, and through spans of its capacity.
public unsafe struct Input : IEquatable<Input>
{
    /// <summary>The most bytes in an input.</summary>
    public const int Capacity = 256;

    private fixed byte _bytes[Capacity];
    private readonly nuint _length;

    /// <summary>A copy of these bytes.</summary>
    public Input(ReadOnlySpan<byte> bytes)
    {
        if (bytes.Length > Capacity)
        {
            throw new ArgumentException($"An input holds at most {Capacity} bytes, not {bytes.Length}.", nameof(bytes));
        }
        this = default;
        _length = (nuint)bytes.Length;
        fixed (byte* start = _bytes)
        {
            bytes.CopyTo(new Span<byte>(start, Capacity));
        }
    }

    /// <summary>How many bytes it has.</summary>
    public readonly int Length => (int)_length;

    /// <summary>One of the bytes, or zero past its length.</summary>
    public readonly byte this[int index] =>
        index is >= 0 and < Capacity ? _bytes[index] : throw new ArgumentOutOfRangeException(nameof(index));

    /// <summary>Whether they have the same bytes.</summary>
    public static bool operator ==(in Input left, in Input right) => left.Equals(right);

    /// <summary>Whether they differ.</summary>
    public static bool operator !=(in Input left, in Input right) => !left.Equals(right);

    /// <summary>
    /// The bytes of a number or a struct. Make a struct of integers and <see cref="Fx"/> with no padding: a byte that
    /// is neither 0 nor 1 makes a <c>bool</c> that runtimes disagree about.
    /// </summary>
    public static Input From<T>(T value) where T : unmanaged => new(new ReadOnlySpan<byte>(&value, sizeof(T)));

    /// <summary>Reads what <see cref="From"/> wrote. An empty input gives zeros.</summary>
    public readonly T As<T>() where T : unmanaged
    {
        if (sizeof(T) > Capacity)
        {
            throw new ArgumentException($"An input holds at most {Capacity} bytes, not {sizeof(T)}.");
        }
        T value;
        fixed (byte* start = _bytes)
        {
            Buffer.MemoryCopy(start, &value, sizeof(T), sizeof(T));
        }
        return value;
    }

    /// <summary>Copies its <see cref="Length"/> bytes.</summary>
    public readonly void CopyTo(Span<byte> destination)
    {
        fixed (byte* start = _bytes)
        {
            new ReadOnlySpan<byte>(start, Length).CopyTo(destination);
        }
    }

    /// <inheritdoc/>
    public readonly bool Equals(Input other)
    {
        fixed (byte* start = _bytes)
        {
            return new ReadOnlySpan<byte>(start, Length).SequenceEqual(new(other._bytes, other.Length));
        }
    }

    /// <inheritdoc/>
    public override readonly bool Equals(object? obj) => obj is Input other && Equals(other);

    /// <inheritdoc/>
    public override readonly int GetHashCode() => HashCode.Combine(Length, As<long>());
}
