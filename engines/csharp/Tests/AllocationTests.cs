using Shove;

namespace Lockjoint.Tests;

internal static class AllocationTests
{
    public static void The_measure_sees_one_small_object()
    {
        True(Allocated(() => GC.KeepAlive(new object())) > 0);
    }

    public static void Shove_allocates_nothing_through_rollbacks_commands_and_effects()
    {
        using var pair = new Pair(new ShoveRules(), new ShoveRules(), 1000);
        pair.PlayUntil(Phase.Playing);
        var (effects, vetoes) = (0, 0);
        Equal(0, Allocated(() =>
        {
            pair.Guest.Send([ShoveRules.Serve]);
            pair.Guest.Send([9]);
            for (var frames = 0; frames < 100; frames++)
            {
                foreach (var news in pair.Update().Events)
                {
                    effects += news is { Kind: EventKind.Effect, Text: "jump" } ? 1 : 0;
                    vetoes += news.Kind == EventKind.CommandVetoed ? 1 : 0;
                }
            }
        }));
        True(effects > 2 && vetoes == 2, $"{effects} effects and {vetoes} vetoes");
        True(pair.Guest.Statistics.Rollbacks > 5);
    }

    public static void Spawns_joints_queries_and_state_allocate_nothing()
    {
        using var world = new World();
        using var state = new State();
        world.AddFloor();
        Equal(0, Allocated(() =>
        {
            var ball = world.AddBall(new(0.25m, 2, 0));
            ball.SetJoint(new() { Kind = JointKind.Rope, Length = 3 }, "leash");
            ball.SetData("team", "red");
            ball.Mass *= 1.5m;
            world.Step();
            Span<Hit> hits = stackalloc Hit[2];
            True(world.CastShapeAll(Ball, new(new(0, 9, 0)), -Vec3.UnitY, 20, null, hits) == 2);
            True(ball.Name == "ball" && ball.GetData("team").Text == "red" && ball.GetJoint("leash").Length == 3);
            True(ball.Pose != Pose.Identity && world.Hash != 0);
            Span<byte> bytes = stackalloc byte[3];
            state.SetBytes("deck", bytes);
            True(state.GetBytes("deck", bytes) == 3);
            ball.Remove();
        }));
    }

    /// <summary>
    /// The managed bytes that a second run takes. The first compiles code, and sees each piece of text.
    /// </summary>
    private static long Allocated(Action action)
    {
        action();
        var before = GC.GetAllocatedBytesForCurrentThread();
        action();
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }
}
