using System;

namespace Lockjoint;

/// <summary>
/// A fixed-point number with 32 integer and 32 fraction bits: about ±2.1e9 in steps of 2.3e-10. Arithmetic rounds to
/// nearest, with halves away from zero, and saturates. It gives the same bits on every machine and in every language.
/// </summary>
/// <remarks>Integers and decimals convert by themselves, as in <c>Fx gravity = -9.81m</c>. Floats do not.</remarks>
public readonly partial struct Fx : IEquatable<Fx>, IComparable<Fx>
{
    private const long OneBits = 1L << 32;

    private Fx(long bits) => Bits = bits;

    /// <summary>0.</summary>
    public static Fx Zero => default;

    /// <summary>1.</summary>
    public static Fx One => new(OneBits);

    /// <summary>The least positive number, 2^-32.</summary>
    public static Fx Epsilon => new(1);

    /// <summary>The most negative number, -2^31.</summary>
    public static Fx MinValue => new(long.MinValue);

    /// <summary>The greatest number, just under 2^31.</summary>
    public static Fx MaxValue => new(long.MaxValue);

    /// <summary>The number nearest to π.</summary>
    public static Fx Pi => new(13_493_037_705);

    /// <summary>The number times 2^32.</summary>
    public long Bits { get; }

    /// <summary>The sum.</summary>
    public static Fx operator +(Fx a, Fx b)
    {
        // It has overflowed if its sign is that of neither term.
        var sum = a.Bits + b.Bits;
        return ((a.Bits ^ sum) & (b.Bits ^ sum)) < 0 ? Saturated(a.Bits < 0) : new(sum);
    }

    /// <summary>The difference.</summary>
    public static Fx operator -(Fx a, Fx b)
    {
        var difference = a.Bits - b.Bits;
        return ((a.Bits ^ b.Bits) & (a.Bits ^ difference)) < 0 ? Saturated(a.Bits < 0) : new(difference);
    }

    /// <summary>The negative.</summary>
    public static Fx operator -(Fx a) => Zero - a;

    /// <summary>The product.</summary>
    public static Fx operator *(Fx a, Fx b)
    {
        // With each magnitude as whole·2^32 + fraction, the product's bits are
        // wholes·2^32 + the two cross terms + fractions / 2^32. A whole is at most 2^31, so rest fits in 64 bits.
        var (x, y, isNegative) = (a.Magnitude, b.Magnitude, (a.Bits ^ b.Bits) < 0);
        var (wholes, fractions) = ((x >> 32) * (y >> 32), (ulong)(uint)x * (uint)y);
        var rest = (x >> 32) * (uint)y + (uint)x * (y >> 32) + ((fractions + (1UL << 31)) >> 32);
        if (wholes >= 1UL << 31 || rest >= 1UL << 63)
        {
            return Saturated(isNegative);
        }
        var bits = (long)((wholes << 32) + rest);
        return bits < 0 ? Saturated(isNegative) : new(isNegative ? -bits : bits);
    }

    /// <summary>The quotient. Dividing by zero saturates by the sign of <paramref name="a"/>, and 0 / 0 is 0.</summary>
    public static Fx operator /(Fx a, Fx b) => new(Native.lj_fx_div(a, b));

    /// <summary>Whether they are equal.</summary>
    public static bool operator ==(Fx a, Fx b) => a.Bits == b.Bits;

    /// <summary>Whether they differ.</summary>
    public static bool operator !=(Fx a, Fx b) => a.Bits != b.Bits;

    /// <summary>Whether the first is less.</summary>
    public static bool operator <(Fx a, Fx b) => a.Bits < b.Bits;

    /// <summary>Whether the first is greater.</summary>
    public static bool operator >(Fx a, Fx b) => a.Bits > b.Bits;

    /// <summary>Whether the first is less or equal.</summary>
    public static bool operator <=(Fx a, Fx b) => a.Bits <= b.Bits;

    /// <summary>Whether the first is greater or equal.</summary>
    public static bool operator >=(Fx a, Fx b) => a.Bits >= b.Bits;

    /// <summary>The distance from zero.</summary>
    public static Fx Abs(Fx a) => a.Bits < 0 ? -a : a;

    /// <summary>The lesser.</summary>
    public static Fx Min(Fx a, Fx b) => a < b ? a : b;

    /// <summary>The greater.</summary>
    public static Fx Max(Fx a, Fx b) => a > b ? a : b;

    /// <summary>The nearest number in a range.</summary>
    public static Fx Clamp(Fx a, Fx min, Fx max) => new(Math.Clamp(a.Bits, min.Bits, max.Bits));

    /// <summary>Rounds down.</summary>
    public static Fx Floor(Fx a) => new(Native.lj_fx_floor(a));

    /// <summary>Rounds up.</summary>
    public static Fx Ceiling(Fx a) => new(Native.lj_fx_ceil(a));

    /// <summary>Rounds to nearest, with halves away from zero.</summary>
    public static Fx Round(Fx a) => new(Native.lj_fx_round(a));

    /// <summary>The square root, or 0 for a negative number.</summary>
    public static Fx Sqrt(Fx a) => new(Native.lj_fx_sqrt(a));

    /// <summary>The sine.</summary>
    public static Fx Sin(Fx radians) => new(Native.lj_fx_sin(radians));

    /// <summary>The cosine.</summary>
    public static Fx Cos(Fx radians) => new(Native.lj_fx_cos(radians));

    /// <summary>The arcsine, in radians.</summary>
    public static Fx Asin(Fx a) => new(Native.lj_fx_asin(a));

    /// <summary>The arccosine, in radians.</summary>
    public static Fx Acos(Fx a) => new(Native.lj_fx_acos(a));

    /// <summary>The angle of a point from +X, in radians.</summary>
    public static Fx Atan2(Fx y, Fx x) => new(Native.lj_fx_atan2(y, x));

    /// <summary>Degrees as radians.</summary>
    public static Fx ToRadians(Fx degrees) => new(Native.lj_fx_to_radians(degrees));

    /// <summary>Radians as degrees.</summary>
    public static Fx ToDegrees(Fx radians) => new(Native.lj_fx_to_degrees(radians));

    /// <summary>
    /// A random number in a range, which follows from the seed alone. Count seeds in the game's state.
    /// </summary>
    public static Fx Random(ulong seed, Fx low, Fx high) => new(Native.lj_fx_random(seed, low, high));

    /// <inheritdoc/>
    public int CompareTo(Fx other) => Bits.CompareTo(other.Bits);

    /// <inheritdoc/>
    public bool Equals(Fx other) => this == other;

    /// <inheritdoc/>
    public override bool Equals(object? obj) => obj is Fx other && this == other;

    /// <inheritdoc/>
    public override int GetHashCode() => Bits.GetHashCode();

    private ulong Magnitude => (ulong)(Bits < 0 ? -Bits : Bits);

    private static Fx Saturated(bool isNegative) => isNegative ? MinValue : MaxValue;
}
