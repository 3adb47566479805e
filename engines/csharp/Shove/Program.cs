using System;
using System.Diagnostics;
using System.Threading;
using Lockjoint;

namespace Shove
{
    /// <summary>Joins a session of Shove, records a replay, serves once, and prints the last hash.</summary>
    internal static class Program
    {
        private static int Main(string[] words)
        {
            ulong plant = 0;
            if (words.Length is < 2 or > 3 || (words.Length == 3 && !ulong.TryParse(words[2], out plant)))
            {
                Console.Error.WriteLine("usage: shove INVITE REPLAY [PLANT], where PLANT is a tick");
                return 2;
            }
            try
            {
                var rules = new ShoveRules(words.Length == 3 ? plant : null);
                var def = new SessionDef { Mode = Mode.Join, Target = words[0], Record = words[1] };
                using var session = new Session(rules, def);
                if (Play(session) is { } fault)
                {
                    return Fail(fault);
                }
                using var confirmed = session.SaveConfirmed();
                Console.WriteLine($"hash {confirmed.Hash:x16}\nrepairs {session.Statistics.Repairs}");
                session.Close();
                return 0;
            }
            catch (LockjointException exception)
            {
                return Fail(exception.Message);
            }
        }

        private static int Fail(string message)
        {
            Console.Error.WriteLine($"shove: {message}");
            return 1;
        }

        /// <summary>Returns why the session was cut short, if it was.</summary>
        private static string? Play(Session session)
        {
            var (clock, last, hasServed) = (Stopwatch.StartNew(), TimeSpan.Zero, false);
            Frame frame;
            do
            {
                Thread.Sleep(4);
                var now = clock.Elapsed;
                frame = session.Update((now - last).TotalSeconds);
                last = now;
                foreach (var news in frame.Events)
                {
                    if (news.Kind == EventKind.Aborted)
                    {
                        return news.Text;
                    }
                    if (news.Kind == EventKind.Desync)
                    {
                        Console.Error.WriteLine(news.Text);
                    }
                }
                if (!hasServed && frame.Phase == Phase.Playing && session.World.Tick >= 100)
                {
                    session.Send(new[] { ShoveRules.Serve });
                    hasServed = true;
                }
            }
            while (frame.Phase != Phase.Ended);
            return null;
        }
    }
}
