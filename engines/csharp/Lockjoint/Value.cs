using System;

namespace Lockjoint;

public partial struct Value
{
    /// <summary>No value.</summary>
    public static Value None => default;

    /// <summary>True or false.</summary>
    public static implicit operator Value(bool boolean) => new() { Kind = ValueKind.Boolean, Boolean = boolean };

    /// <summary>A whole number.</summary>
    public static implicit operator Value(long whole) => new() { Kind = ValueKind.Integer, Integer = whole };

    /// <summary>A number in fixed point.</summary>
    public static implicit operator Value(Fx number) => new() { Kind = ValueKind.Number, Number = number };

    /// <summary>A vector.</summary>
    public static implicit operator Value(Vec3 vector) => new() { Kind = ValueKind.Vector, Vector = vector };

    /// <summary>An object's id.</summary>
    public static implicit operator Value(ObjectId id) => new() { Kind = ValueKind.Object, Object = id };

    /// <summary>Text, or no value for null.</summary>
    public static implicit operator Value(string? text) =>
        text is null ? None : new() { Kind = ValueKind.Text, Text = text };

    /// <summary>Bytes, or no value for null.</summary>
    public static implicit operator Value(byte[]? bytes) =>
        bytes is null ? None : new() { Kind = ValueKind.Bytes, Bytes = bytes };

    /// <summary>What it holds, for a log.</summary>
    public override readonly string ToString() => Kind switch
    {
        ValueKind.Boolean => Boolean ? "true" : "false",
        ValueKind.Integer => FormattableString.Invariant($"{Integer}"),
        ValueKind.Number => Number.ToString(),
        ValueKind.Vector => Vector.ToString(),
        ValueKind.Text => Text ?? "",
        ValueKind.Object => $"object {Object}",
        ValueKind.Bytes => BitConverter.ToString(Bytes ?? []),
        _ => "none",
    };
}
