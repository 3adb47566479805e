using System.Globalization;

namespace Lockjoint.Tests;

internal static class MathTests
{
    private static readonly Dictionary<string, Func<Fx[], Fx[]>> Operations = new()
    {
        ["add"] = x => [x[0] + x[1]],
        ["sub"] = x => [x[0] - x[1]],
        ["mul"] = x => [x[0] * x[1]],
        ["div"] = x => [x[0] / x[1]],
        ["atan2"] = x => [Fx.Atan2(x[0], x[1])],
        ["neg"] = x => [-x[0]],
        ["abs"] = x => [Fx.Abs(x[0])],
        ["floor"] = x => [Fx.Floor(x[0])],
        ["ceil"] = x => [Fx.Ceiling(x[0])],
        ["round"] = x => [Fx.Round(x[0])],
        ["sqrt"] = x => [Fx.Sqrt(x[0])],
        ["sin"] = x => [Fx.Sin(x[0])],
        ["cos"] = x => [Fx.Cos(x[0])],
        ["asin"] = x => [Fx.Asin(x[0])],
        ["acos"] = x => [Fx.Acos(x[0])],
        ["to_radians"] = x => [Fx.ToRadians(x[0])],
        ["to_degrees"] = x => [Fx.ToDegrees(x[0])],
        ["dot"] = x => [Vec3.Dot(Vector(x, 0), Vector(x, 3))],
        ["cross"] = x => Parts(Vec3.Cross(Vector(x, 0), Vector(x, 3))),
        ["scale"] = x => Parts(Vector(x, 0) * x[3]),
        ["length"] = x => [Vector(x, 0).Length()],
        ["normalize"] = x => Parts(Vec3.Normalize(Vector(x, 0))),
        ["from_axis_angle"] = x => Parts(Quat.FromAxisAngle(Vector(x, 0), x[3])),
        ["from_euler"] = x => Parts(Quat.FromEuler(Vector(x, 0))),
        ["quat_mul"] = x => Parts(Rotation(x, 0) * Rotation(x, 4)),
        ["rotate"] = x => Parts(Rotation(x, 0) * Vector(x, 4)),
    };

    public static void Every_operation_gives_the_bits_that_Rust_gives()
    {
        static Fx[] Numbers(IEnumerable<string> words) =>
            words.Select(word => Fx.FromBits(long.Parse(word, CultureInfo.InvariantCulture))).ToArray();
        var seen = new SortedSet<string>();
        foreach (var line in File.ReadLines("vectors.txt"))
        {
            var sides = line.Split(" = ").Select(side => side.Split(' ')).ToArray();
            seen.Add(sides[0][0]);
            True(Operations[sides[0][0]](Numbers(sides[0].Skip(1))).SequenceEqual(Numbers(sides[1])), line);
        }
        Sequence(new SortedSet<string>(Operations.Keys), seen);
    }

    // The product is C#'s own, and the quotient the library's. Both are a·b / 2^32, to nearest.
    public static void A_product_agrees_with_the_librarys_quotient_by_a_power_of_two()
    {
        var random = new Random(1);
        for (var round = 0; round < 20_000; round++)
        {
            var a = Fx.FromBits((((long)random.Next() << 33) ^ random.Next()) >> random.Next(64));
            var (shift, sign) = (random.Next(2, 63), random.Next(2) * 2L - 1);
            Equal(a / Fx.FromBits(sign << (64 - shift)), a * Fx.FromBits(sign << shift));
        }
    }

    public static void A_decimal_becomes_the_nearest_number()
    {
        Equal(429_496_730, ((Fx)0.1m).Bits);
        Equal(Fx.FromRatio(-981, 100), -9.81m);
        Equal(Fx.FromRatio(-1, 3), -1m / 3);
        Equal(Fx.Zero, -0.0000000000000000000000000001m);
        Equal(Fx.MaxValue, decimal.MaxValue);
        Equal(Fx.MinValue, -3e9m);
        Equal(Fx.MinValue, int.MinValue);
    }

    public static void Conversions_round_as_they_say()
    {
        Equal((-2, 2), ((int)(Fx)(-2.9m), (int)(Fx)2.9m));
        Equal((-1.25, 0.5f), ((double)(Fx)(-1.25m), (float)(Fx)0.5m));
        Equal(Fx.Pi, Fx.FromDouble(Math.PI));
        Equal((Fx.Zero, Fx.MaxValue), (Fx.FromDouble(double.NaN), Fx.FromDouble(double.PositiveInfinity)));
    }

    public static void Text_is_shortest_reads_back_and_ignores_the_culture()
    {
        var (culture, commas) = (CultureInfo.CurrentCulture, (CultureInfo)CultureInfo.InvariantCulture.Clone());
        commas.NumberFormat.NumberDecimalSeparator = ",";
        CultureInfo.CurrentCulture = commas;
        try
        {
            Equal("-9.81", ((Fx)(-9.81m)).ToString());
            Equal("[1, 0.1, -0.0000000002]", new Vec3(1, 0.1m, -Fx.Epsilon).ToString());
            Equal("3.14", Fx.Pi.ToString("F2", null));
            Equal(0.002m, Fx.Parse("2e-3"));
            Equal(Fx.One, Fx.Parse("1." + new string('0', 100)));
            foreach (var number in new[] { Fx.MinValue, Fx.MaxValue, Fx.Pi, Fx.Zero, 0.1m + Fx.Epsilon })
            {
                Equal(number, Fx.Parse(number.ToString()));
            }
        }
        finally
        {
            CultureInfo.CurrentCulture = culture;
        }
    }

    public static void Text_that_is_no_number_is_refused()
    {
        // The last two would read as "1" if they were cut to bytes, or at a zero.
        foreach (var text in new[] { "", "one", "1,5", "3e9", "\u0131", "1\02" })
        {
            Throws<FormatException>(() => Fx.Parse(text));
        }
    }

    public static void Numbers_are_ordered()
    {
        Fx low = -1, high = Fx.Epsilon;
        True(low < high && low <= high && high > low && high >= low && low != high && low.CompareTo(high) < 0);
        True(low <= -1 && low >= -1 && !(low < -1) && !(low > -1));
        Equal((low, high), (Fx.Min(low, high), Fx.Max(low, high)));
        Equal((low, high), (Fx.Clamp(-5, low, high), Fx.Clamp(5, low, high)));
    }

    public static void Random_numbers_follow_from_the_seed_and_fill_their_range()
    {
        var drawn = Enumerable.Range(0, 1000).Select(seed => Fx.Random((ulong)seed, 2, 4)).ToList();
        Equal(drawn[7], Fx.Random(7, 2, 4));
        True(drawn.Min() >= 2 && drawn.Min() < 2.1m && drawn.Max() > 3.9m && drawn.Max() <= 4);
    }

    public static void Vectors_and_poses_follow_the_right_hand()
    {
        Equal(new Vec3(2, -1, 0.5m), (2 * new Vec3(3, 0, 1) + -Vec3.UnitY * 2 - new Vec3(2, 0, 1)) / 2);
        var pose = new Pose(new(0, 0, 5), Quat.FromAxisAngle(Vec3.UnitZ, 90));
        Near(new Vec3(0, 1, 5), pose.Transform(Vec3.UnitX));
        Near(Vec3.UnitX, pose.Untransform(new(0, 1, 5)));
        Near(-Vec3.UnitY, Quat.Conjugate(pose.Rotation) * Vec3.UnitX);
        Equal(Quat.Identity, Quat.Normalize(new(0, 0, 0, 4)));
    }

    private static Vec3 Vector(Fx[] all, int at) => new(all[at], all[at + 1], all[at + 2]);

    private static Quat Rotation(Fx[] all, int at) => new(all[at], all[at + 1], all[at + 2], all[at + 3]);

    private static Fx[] Parts(Vec3 it) => [it.X, it.Y, it.Z];

    private static Fx[] Parts(Quat it) => [it.X, it.Y, it.Z, it.W];
}
