namespace Lockjoint;

public partial record struct Quat
{
    /// <summary>A quaternion of these parts. A world takes only one of unit length.</summary>
    public Quat(Fx x, Fx y, Fx z, Fx w) => (X, Y, Z, W) = (x, y, z, w);

    /// <summary>No rotation. The default is all zeros, which is not a rotation at all.</summary>
    public static Quat Identity => new(0, 0, 0, 1);

    /// <summary>The rotation <paramref name="b"/>, and then <paramref name="a"/>.</summary>
    public static Quat operator *(Quat a, Quat b) => Native.lj_quat_mul(a, b);

    /// <summary>Turns a vector.</summary>
    public static Vec3 operator *(Quat rotation, Vec3 vector) => Native.lj_quat_rotate(rotation, vector);

    /// <summary>A right-handed turn about an axis of any length.</summary>
    public static Quat FromAxisAngle(Vec3 axis, Fx degrees) => Native.lj_quat_from_axis_angle(axis, degrees);

    /// <summary>Turns about the fixed axes Z, then X, then Y, as a scene file's <c>rotation</c> does.</summary>
    public static Quat FromEuler(Vec3 degrees) => Native.lj_quat_from_euler(degrees);

    /// <summary>The opposite rotation.</summary>
    public static Quat Conjugate(Quat a) => Native.lj_quat_conjugate(a);

    /// <summary>The nearest unit quaternion, or no rotation for zero.</summary>
    public static Quat Normalize(Quat a) => Native.lj_quat_normalize(a);
}
