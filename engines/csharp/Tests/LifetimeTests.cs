using System.Threading;
using System.Threading.Tasks;

namespace Lockjoint.Tests;

internal static class LifetimeTests
{
    public static void Use_after_dispose_throws_and_a_second_dispose_does_not()
    {
        var (world, shape, state, session) = (new World(), Shape.Sphere(1), new State(), Start(new Game()));
        var (ball, snapshot, scene) = (world.AddBall(Vec3.Zero), world.Save(), Scene.Parse(world.ToJson()));
        foreach (var item in new NativeObject[] { world, shape, state, session, snapshot, scene })
        {
            item.Dispose();
            item.Dispose();
        }
        using var living = new World();
        (string, Action)[] uses =
        [
            ("World", world.Step),
            ("World", () => _ = ball.Position),
            ("Shape", () => living.Spawn(new() { Shape = shape })),
            ("State", () => state["x"] = 1),
            ("Snapshot", () => living.Restore(snapshot)),
            ("Scene", () => scene.CreateWorld()),
            ("Session", () => session.Update(0)),
            ("World", () => _ = session.World.Hash),
        ];
        foreach (var (name, use) in uses)
        {
            Equal(name, Throws<ObjectDisposedException>(use).ObjectName);
        }
    }

    public static void An_object_outlives_its_shape_and_a_snapshot_its_world()
    {
        var (world, shape) = (new World(), Shape.Sphere(3));
        var id = world.Spawn(new() { Shape = shape });
        shape.Dispose();
        using var saved = world.Save();
        world.Dispose();
        using var other = new World();
        other.Restore(saved);
        using var read = other[id].GetShape();
        Equal(3, read.GetInfo().Radius);
    }

    // A recording is whole only once its session has been destroyed.
    public static void A_forgotten_session_is_finalised_even_if_its_rules_refer_to_it()
    {
        OnAnotherThread(() =>
        {
            var game = new Game();
            var session = Start(game, new() { Record = "forgotten.ljr" });
            game.OnTick = _ => GC.KeepAlive(session);
            session.Play(20);
            True(!IsRecorded("forgotten.ljr", 10));
        });
        Collect();
        True(IsRecorded("forgotten.ljr", 10));
    }

    public static void A_session_keeps_its_rules_and_its_world_keeps_the_session()
    {
        World? world = null;
        OnAnotherThread(() =>
        {
            var session = Start(new Game { OnTick = _ => Collect() }, new() { Ticks = 3 });
            Collect();
            session.Play(20);
            world = session.World;
        });
        Collect();
        Equal(3UL, world!.Tick);
    }

    public static void A_session_that_is_disposed_of_in_its_own_tick_lasts_until_the_update_returns()
    {
        var game = new Game();
        var session = Start(game, new() { Record = "disposed.ljr" });
        session.Play(20);
        game.OnTick = _ => session.Dispose();
        Throws<ObjectDisposedException>(() => session.Play(5));
        True(IsRecorded("disposed.ljr", 10));
    }

    public static void A_frame_can_be_read_after_its_session_is_gone()
    {
        var session = Start(new Game(), mode: Mode.Alone);
        var ids = session.Update(TickSeconds).Spawned;
        var ball = session.State.GetObject("ball");
        session.Dispose();
        Equal((2, ball), (ids.Length, ids[1]));
    }

    public static void Threads_run_sessions_of_their_own_to_one_hash()
    {
        var runs = Enumerable.Range(0, 4).Select(_ => Task.Run(() =>
        {
            using var session = Start(new Shove.ShoveRules(), new() { Ticks = 40 });
            session.Play(60);
            return (session.World.Tick, session.World.Hash);
        }));
        Equal(40UL, Task.WhenAll(runs).Result.Distinct().Single().Tick);
    }

    private static bool IsRecorded(string path, ulong ticks)
    {
        try
        {
            return Replay.Verify(path).LastTick >= ticks;
        }
        catch (LockjointException)
        {
            return false;
        }
    }

    /// <summary>Mono takes anything on a living thread's stack for a reference.</summary>
    private static void OnAnotherThread(Action action)
    {
        var task = new Task(action);
        var thread = new Thread(task.RunSynchronously);
        thread.Start();
        thread.Join();
        task.Wait();
    }

    private static void Collect()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }
}
