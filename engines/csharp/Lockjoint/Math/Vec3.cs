namespace Lockjoint;

public partial record struct Vec3
{
    /// <summary>A vector of these parts.</summary>
    public Vec3(Fx x, Fx y, Fx z) => (X, Y, Z) = (x, y, z);

    /// <summary>The origin.</summary>
    public static Vec3 Zero => default;

    /// <summary>The unit vector along X.</summary>
    public static Vec3 UnitX => new(1, 0, 0);

    /// <summary>The unit vector along Y, which is up.</summary>
    public static Vec3 UnitY => new(0, 1, 0);

    /// <summary>The unit vector along Z.</summary>
    public static Vec3 UnitZ => new(0, 0, 1);

    /// <summary>The sum.</summary>
    public static Vec3 operator +(Vec3 a, Vec3 b) => new(a.X + b.X, a.Y + b.Y, a.Z + b.Z);

    /// <summary>The difference.</summary>
    public static Vec3 operator -(Vec3 a, Vec3 b) => new(a.X - b.X, a.Y - b.Y, a.Z - b.Z);

    /// <summary>The opposite.</summary>
    public static Vec3 operator -(Vec3 a) => new(-a.X, -a.Y, -a.Z);

    /// <summary>A multiple.</summary>
    public static Vec3 operator *(Vec3 a, Fx factor) => new(a.X * factor, a.Y * factor, a.Z * factor);

    /// <summary>A multiple.</summary>
    public static Vec3 operator *(Fx factor, Vec3 a) => a * factor;

    /// <summary>Each part divided.</summary>
    public static Vec3 operator /(Vec3 a, Fx divisor) => new(a.X / divisor, a.Y / divisor, a.Z / divisor);

    /// <summary>The dot product, rounded once.</summary>
    public static Fx Dot(Vec3 a, Vec3 b) => Fx.FromBits(Native.lj_vec3_dot(a, b));

    /// <summary>The cross product.</summary>
    public static Vec3 Cross(Vec3 a, Vec3 b) => Native.lj_vec3_cross(a, b);

    /// <summary>The unit vector in its direction, or zero if it has none.</summary>
    public static Vec3 Normalize(Vec3 a) => Native.lj_vec3_normalize(a);

    /// <summary>The length.</summary>
    public readonly Fx Length() => Fx.FromBits(Native.lj_vec3_length(this));

    /// <summary>Writes <c>[x, y, z]</c>.</summary>
    public override readonly string ToString() => $"[{X.ToString()}, {Y.ToString()}, {Z.ToString()}]";
}
