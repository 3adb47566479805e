using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Lockjoint.Tests;

internal static class CallbackTests
{
    public static void An_exception_in_a_tick_reaches_the_caller_and_ends_the_session()
    {
        var (fault, calls) = (new DivideByZeroException(), 0);
        using var session = Start(new Game { OnTick = _ => Explode(fault, ref calls) });
        var caught = Throws<DivideByZeroException>(() => session.Play(10));
        True(ReferenceEquals(fault, caught) && caught.StackTrace!.Contains(nameof(Explode)), $"{caught}");
        Refused(Status.CallbackFailed, () => session.Play(1), "exception");
        Equal(1, calls);

        using var next = Start(new Game());
        next.Play(10);
        True(next.World.Tick > 0);
    }

    public static void An_exception_in_any_other_callback_does_too()
    {
        using var reading = Start(new Game { OnInput = _ => throw new IOException() });
        Throws<IOException>(() => reading.Play(10));

        using var judging = Start(new Game { OnVeto = (_, _) => throw new FormatException() });
        judging.Play(10);
        judging.Send([1]);
        Throws<FormatException>(() => judging.Play(10));

        using var pair = new Pair(new Game(), new Game { OnGuess = _ => throw new TimeoutException() }, 60);
        Throws<TimeoutException>(() => pair.PlayUntil(Phase.Ended));
    }

    public static void An_exception_while_verifying_reaches_the_caller()
    {
        using (var session = Start(new Game(), new() { Record = "idle.ljr" }))
        {
            session.Play(20);
        }
        Throws<IOException>(() => Replay.Verify("idle.ljr", new Game { OnTick = _ => throw new IOException() }));
    }

    public static void A_refusal_that_the_rules_catch_does_no_harm()
    {
        Session? own = null;
        var game = new Game
        {
            OnInput = view =>
            {
                var state = view.State;
                Refused(Status.WrongCallback, () => state["x"] = 1);
                return default;
            },
            OnTick = tick =>
            {
                var (world, config) = (tick.World, tick.Config);
                Refused(Status.WrongCallback, world.Step);
                Refused(Status.WrongCallback, () => config["x"] = 1);
                Refused(Status.WrongCallback, () => own!.Update(1));
                world.Dispose();
                tick.State["ticks"] = (long)world.Tick + 1;
            },
        };
        using var session = own = Start(game, new() { Ticks = 5 });
        session.Play(20);
        Equal(5, session.State.GetInteger("ticks"));
        Refused(Status.WrongCallback, () => session.State["x"] = 1);
        Refused(Status.WrongCallback, session.World.Step);
    }

    public static void What_a_tick_is_lent_is_stale_afterwards()
    {
        World? kept = null;
        using var session = Start(new Game { OnTick = tick => kept = tick.World });
        session.Play(10);
        Refused(Status.StaleId, () => _ = kept!.Hash, "callback");
    }

    public static void A_tick_may_run_another_session_and_catch_its_exception()
    {
        var game = new Game
        {
            OnTick = tick =>
            {
                using var inner = Start(new Game { OnTick = _ => throw new IOException() });
                Throws<IOException>(() => inner.Play(10));
                tick.State["ticks"] = (long)tick.World.Tick + 1;
            },
        };
        using var session = Start(game, new() { Ticks = 3 });
        session.Play(20);
        Equal(3, session.State.GetInteger("ticks"));
    }

    public static void The_library_has_every_import()
    {
        Marshal.PrelinkAll(typeof(World).Assembly.GetType("Lockjoint.Native", throwOnError: true));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Explode(Exception fault, ref int calls)
    {
        calls++;
        throw fault;
    }
}
