using Shove;

namespace Lockjoint.Tests;

internal static class SessionTests
{
    public static void The_rules_see_each_tick_with_its_inputs_and_the_config()
    {
        var game = new Game
        {
            OnInput = view => Input.From(view.Config.GetInteger("step") + view.Player),
            OnTick = tick =>
            {
                tick.State["numbers"] = tick.State["numbers"].Integer + (long)tick.Number;
                tick.State["joined"] = tick.State["joined"].Integer + tick.Joined.Length;
                foreach (var held in tick.Inputs)
                {
                    tick.State[$"last.{held.Player}"] = held.Input.As<long>() * tick.Config.GetInteger("step");
                }
            },
        };
        using var config = new State { ["step"] = 7 };
        using var session = Start(game, new() { Config = config, LocalPlayers = 2, Players = 2, Ticks = 40 });
        Equal(EventKind.Ended, session.Play(100).Single().Kind);
        Equal((40UL, 7L), (session.World.Tick, session.Config.GetInteger("step")));
        Equal((39L * 40 / 2, 2L), (session.State.GetInteger("numbers"), session.State.GetInteger("joined")));
        Equal((49L, 56L), (session.State.GetInteger("last.0"), session.State.GetInteger("last.1")));
    }

    public static void The_longest_input_arrives_whole()
    {
        var sent = new Input(Enumerable.Repeat((byte)0xab, Input.Capacity).ToArray());
        var seen = new List<PlayerInput>();
        var game = new Game { OnInput = _ => sent, OnTick = tick => seen.AddRange(tick.Inputs.ToArray()) };
        using var session = Start(game, new() { LocalPlayers = 2, Players = 2 });
        session.Play(20);
        Sequence([new() { Player = 0, Input = sent }, new() { Player = 1, Input = sent }], seen.TakeLast(2));
    }

    public static void Frames_are_enough_to_mirror_the_world()
    {
        // More than a frame first has room for.
        const int Count = 100;
        var game = new Game
        {
            OnTick = tick =>
            {
                for (var at = 0; at < Count && tick.Number == 10; at++)
                {
                    tick.World.Spawn(new() { Shape = Ball, Position = new(2 * at, 9, 0) });
                }
                if (tick.Number == 20)
                {
                    var ball = tick.World[tick.State.GetObject("ball")];
                    ball.Friction = 1;
                }
                if (tick.Number == 50)
                {
                    tick.World[tick.World.Find("floor")].Remove();
                }
            },
        };
        using var session = Start(game, new() { Ticks = 60 });
        var (mirror, edited, touches) = (new Dictionary<ObjectId, Pose>(), new List<ObjectId>(), new List<TouchKind>());
        for (var frames = 0; frames < 120; frames++)
        {
            var frame = session.Update(TickSeconds);
            frame.Spawned.ToArray().ToList().ForEach(id => mirror.Add(id, default));
            frame.Removed.ToArray().ToList().ForEach(id => True(mirror.Remove(id)));
            frame.Poses.ToArray().ToList().ForEach(moved => mirror[moved.Object] = moved.Pose);
            edited.AddRange(frame.Edited.ToArray());
            touches.AddRange(frame.Touches.ToArray().Select(touch => touch.Kind));
        }
        Equal(Count + 1, mirror.Count);
        // The ball falls at under 2 m/s, and is drawn at most two ticks behind.
        mirror.ToList().ForEach(shown => Near(session.World[shown.Key].Position, shown.Value.Position, 0.07));
        Sequence([session.State.GetObject("ball")], edited);
        Sequence([TouchKind.Began, TouchKind.Ended], touches);
    }

    public static void A_command_is_confirmed_vetoed_or_failed_and_can_be_deferred()
    {
        var game = new Game
        {
            OnVeto = (view, command) => command.Length == 1 ? null : $"{view.Player} sent {command.Length} bytes ✗",
            OnTick = tick =>
            {
                for (var at = 0; at < tick.Commands.Length; at++)
                {
                    // A command is predicted before the host has judged it.
                    if (tick.Commands[at].Bytes is [] or [0])
                    {
                        tick.FailCommand(at, "zero");
                    }
                    else
                    {
                        tick.Defer(5, tick.Commands[at].Bytes);
                    }
                }
                foreach (var command in tick.Deferred)
                {
                    tick.Emit("due", (long)tick.Number * command.Bytes[0]);
                }
            },
        };
        using var session = Start(game);
        session.Play(10);
        var (good, empty, zero) = (session.Send([3]), session.Send([]), session.Send([0]));
        var events = session.Play(30).ToDictionary(news => news.Kind);
        Equal(good, events[EventKind.CommandConfirmed].Command);
        var vetoed = events[EventKind.CommandVetoed];
        Equal((empty, "0 sent 0 bytes ✗"), (vetoed.Command, vetoed.Text));
        Equal((zero, "zero"), (events[EventKind.CommandFailed].Command, events[EventKind.CommandFailed].Text));
        var due = (long)events[EventKind.CommandConfirmed].Tick + 5;
        Equal(("due", 3 * due), (events[EventKind.Effect].Text, events[EventKind.Effect].Value.Integer));
    }

    public static void Two_machines_roll_back_and_agree()
    {
        using var pair = new Pair(new ShoveRules(), new ShoveRules(), 120);
        pair.PlayUntil(Phase.Playing);
        Sequence(["Ann", "Zoë"], pair.Guest.GetLobby().Members.Select(member => member.Name));
        pair.Guest.Send([ShoveRules.Serve]);
        pair.Guest.Send([9]);
        var events = pair.PlayUntil(Phase.Ended);
        Equal("no such command", events.Single(news => news.Kind == EventKind.CommandVetoed).Text);
        Equal(pair.Host.ConfirmedHash(), pair.Guest.ConfirmedHash());
        True(pair.Guest.Statistics is { Rollbacks: > 0, Repairs: 0, BytesSent: > 0 }, $"{pair.Guest.Statistics}");
        True(pair.Guest.State.GetNumber("distance.1") > 1);
    }

    public static void A_guess_stands_in_for_a_late_input()
    {
        var seen = new SortedSet<int>();
        var game = new Game
        {
            OnInput = _ => Input.From(1),
            OnGuess = _ => Input.From(2),
            OnTick = tick => seen.UnionWith(tick.Inputs.ToArray().Select(held => held.Input.As<int>())),
        };
        using var pair = new Pair(game, game, 30);
        pair.PlayUntil(Phase.Ended);
        True(seen.IsSupersetOf([1, 2]));
    }

    public static void A_machine_that_goes_wrong_is_repaired_and_told_the_key()
    {
        using var pair = new Pair(new ShoveRules(), new ShoveRules(plant: 30), 150);
        var desync = pair.PlayUntil(Phase.Ended).Single(news => news.Kind == EventKind.Desync);
        True(desync.Text.Contains("score.0"), desync.Text);
        Equal((1UL, pair.Host.ConfirmedHash()), (pair.Guest.Statistics.Repairs, pair.Guest.ConfirmedHash()));
    }

    public static void A_sync_test_catches_rules_that_remember_in_a_field()
    {
        static bool Desyncs(Rules rules)
        {
            using var session = Start(rules, mode: Mode.SyncTest);
            return session.Play(120).Any(news => news.Kind is EventKind.Desync or EventKind.Aborted);
        }
        var calls = 0;
        True(Desyncs(new Game { OnTick = tick => tick.State["calls"] = ++calls }));
        True(!Desyncs(new ShoveRules()));
    }

    public static void Alone_a_session_has_rounds_and_an_end()
    {
        using var session = Start(new Game(), mode: Mode.Alone);
        using var next = Weightless();
        var ball = next.AddBall(new(0, 9, 0)).Id;
        session.Play(30);
        session.NextRound(next);
        True(session.Update(TickSeconds).IsNewWorld);
        session.Play(20);
        Equal((new Vec3(0, 9, 0), 0), (session.World[ball].Position, session.State.CountKeys()));
        session.Finish();
        Equal(EventKind.Ended, session.Play(20).Single().Kind);
        Refused(Status.WrongState, () => session.NextRound(next), "not running");
    }

    public static void A_replay_verifies_and_seeks()
    {
        var hashes = new Dictionary<ulong, ulong>();
        using (var session = Start(new ShoveRules(), new() { Record = "shove.ljr", Ticks = 60 }))
        {
            for (var frames = 0; frames < 100; frames++)
            {
                if (session.Update(TickSeconds).Phase != Phase.Connecting)
                {
                    hashes[session.World.Tick] = session.World.Hash;
                }
            }
            Refused(Status.WrongState, () => session.Seek(0));
        }
        True(Replay.Verify("shove.ljr", new ShoveRules()) is { Agrees: true, RulesChecked: true, LastTick: 60 });
        True(Replay.Verify("shove.ljr") is { Agrees: true, RulesChecked: false });
        True(Replay.Verify("shove.ljr", new ShoveRules(plant: 30)) is { Agrees: false, Report.Length: > 0 });

        using var replay = new Session(new ShoveRules(), new() { Mode = Mode.Replay, Target = "shove.ljr" });
        Equal(60UL, replay.ReplayInfo.LastTick);
        foreach (var tick in new ulong[] { 45, 15 })
        {
            replay.Seek(tick);
            Equal(hashes[tick], replay.World.Hash);
        }
    }

    public static void A_session_that_cannot_start_says_why()
    {
        Refused(Status.Null, () => _ = new Session(new Game(), new()), "world");
        Refused(Status.Null, () => _ = new Session(new Game(), new() { Mode = Mode.Join }), "target");
        Refused(Status.Invalid, () => _ = new Session(new Game(), default), "local_players");
        var missing = new SessionDef { Mode = Mode.Replay, Target = "none.ljr" };
        Refused(Status.Io, () => _ = new Session(new Game(), missing), "none.ljr");
        Refused(Status.Io, () => Replay.Verify("vectors.txt"), "vectors.txt");
        Throws<ArgumentNullException>(() => _ = new Session(null!, new()));
        using var session = Start(new Game());
        Refused(Status.Invalid, () => session.Update(double.NaN), "seconds");
    }
}
