namespace Lockjoint;

public partial record struct Pose
{
    /// <summary>A position, with no rotation.</summary>
    public Pose(Vec3 position) : this(position, Quat.Identity)
    {
    }

    /// <summary>A position and a rotation.</summary>
    public Pose(Vec3 position, Quat rotation) => (Position, Rotation) = (position, rotation);

    /// <summary>The origin, with no rotation.</summary>
    public static Pose Identity => new(Vec3.Zero);

    /// <summary>Takes a point from the pose's frame to the world's.</summary>
    public readonly Vec3 Transform(Vec3 point) => Native.lj_pose_transform(this, point);

    /// <summary>Takes a point from the world's frame to the pose's.</summary>
    public readonly Vec3 Untransform(Vec3 point) => Native.lj_pose_untransform(this, point);
}
