using System;
using System.Globalization;

namespace Lockjoint;

public readonly partial struct Fx : IFormattable
{
    /// <summary>A whole number.</summary>
    public static implicit operator Fx(int value) => new((long)value << 32);

    /// <summary>
    /// The nearest number, saturating. It is the one that the same digits give in Rust or a scene file.
    /// </summary>
    public static implicit operator Fx(decimal value)
    {
        // A sign, 29 digits, a point and a leading zero.
        Span<char> digits = stackalloc char[32];
        value.TryFormat(digits, out var length, provider: CultureInfo.InvariantCulture);
        return TryParse(digits[..length], out var number) ? number : Saturated(value < 0);
    }

    /// <summary>The whole part, rounded toward zero.</summary>
    public static explicit operator int(Fx value) => (int)(value.Bits / OneBits);

    /// <summary>The nearest double, for drawing.</summary>
    public static explicit operator double(Fx value) => (double)value.Bits / OneBits;

    /// <summary>The nearest float, for drawing.</summary>
    public static explicit operator float(Fx value) => (float)(double)value;

    /// <summary>The number <paramref name="bits"/> / 2^32.</summary>
    public static Fx FromBits(long bits) => new(bits);

    /// <summary>The number nearest to a fraction.</summary>
    public static Fx FromRatio(long numerator, long denominator) =>
        new(Native.lj_fx_from_ratio(numerator, denominator));

    /// <summary>
    /// The nearest number, or 0 for NaN. Float arithmetic differs between machines, so convert on one, and send the
    /// result as an input, a command or the starting world.
    /// </summary>
    public static Fx FromDouble(double value) => new(Native.lj_fx_from_double(value));

    /// <summary>Reads a decimal such as "-9.81" or "2e-3", to the nearest number, whatever the culture.</summary>
    /// <exception cref="FormatException">It is not a decimal, or is out of range.</exception>
    public static Fx Parse(string text) =>
        TryParse(text ?? throw new ArgumentNullException(nameof(text)), out var number)
            ? number
            : throw new FormatException($"\"{text}\" is not a decimal number between -2147483648 and 2147483648.");

    /// <summary>The same, but it returns whether it could.</summary>
    // SAFETY: the bytes are pinned, and end in a zero.
    public static unsafe bool TryParse(ReadOnlySpan<char> text, out Fx number)
    {
        var bytes = text.Length < 64 ? stackalloc byte[64] : new byte[text.Length + 1];
        for (var at = 0; at < text.Length; at++)
        {
            bytes[at] = (byte)(text[at] is > '\0' and < '\x80' ? text[at] : '?');
        }
        bytes[text.Length] = 0;
        number = Zero;
        fixed (byte* start = bytes)
        fixed (Fx* result = &number)
        {
            return Native.lj_fx_parse(start, result) == Status.Ok;
        }
    }

    /// <summary>The shortest decimal that reads back exactly, whatever the culture.</summary>
    public override string ToString() => ToString(null, null);

    /// <summary>
    /// The same, or with a format as for a <see cref="decimal"/>. The culture is invariant unless one is given.
    /// </summary>
    public string ToString(string? format, IFormatProvider? formatProvider)
    {
        var number = (decimal)Bits / OneBits;
        if (string.IsNullOrEmpty(format))
        {
            // Ten places are finer than a step, so the search ends there.
            var places = 0;
            while (!TryParse(decimal.Round(number, places).ToString(CultureInfo.InvariantCulture), out var read)
                || read != this)
            {
                places++;
            }
            number = decimal.Round(number, places);
        }
        return number.ToString(format, formatProvider ?? CultureInfo.InvariantCulture);
    }
}
