using System;
using System.Linq;
using Lockjoint;

namespace Shove
{
    /// <summary>
    /// Shove: each player rolls a pawn about, and scores by hitting the ball. The rules are those of engines/proof, so
    /// they can share a session with the game in any other language.
    /// </summary>
    public sealed class ShoveRules : Rules
    {
        /// <summary>The one command.</summary>
        public const byte Serve = 1;

        // An input is one byte: this bit, and a heading in steps of 3°.
        private const int Jump = 128;

        // Keys and shapes are made once, so that a tick allocates nothing.
        private static readonly string[] Pawns = Keys("pawn"), Scores = Keys("score"), Distances = Keys("distance");
        private static readonly Shape PawnShape = Shape.Sphere(0.5m);

        private readonly ulong? _plant;

        /// <param name="plant">The tick in which this machine alone gives player 0 a point.</param>
        public ShoveRules(ulong? plant = null) : base("shove") => _plant = plant;

        public override void Tick(Tick tick)
        {
            var (world, state) = (tick.World, tick.State);
            var ball = world[state.GetObject("ball")];
            foreach (var player in tick.Joined)
            {
                var pawn = new ObjectDef { Shape = PawnShape, Name = "pawn", Kind = BodyKind.Dynamic, Mass = 80 };
                pawn.Position = new Vec3(2 * (player % 4) - 3, 1, -2);
                state[Pawns[player]] = world.SpawnFor(player, pawn);
                state[Scores[player]] = 0;
                state[Distances[player]] = Fx.Zero;
            }
            foreach (var player in tick.Left)
            {
                world[state.GetObject(Pawns[player])].Remove();
                state.Remove(Pawns[player]);
            }
            foreach (var held in tick.Inputs)
            {
                Roll(tick, held.Player, held.Input[0], ball.Id);
            }
            foreach (var _ in tick.Commands)
            {
                ball.Position = new Vec3(0, 3, 0);
                ball.Velocity = Vec3.Zero;
            }
            if (tick.Number == _plant)
            {
                Score(state, 0);
            }
        }

        /// <summary>A bot stands in for the keyboard.</summary>
        public override Input ReadInput(View view)
        {
            var heading = (int)((view.Tick / 20 * 7 + view.Player * 13UL + 10) % 120);
            return Input.From((byte)(heading | (view.Tick % 50 == 25 ? Jump : 0)));
        }

        /// <summary>A player whose input is late keeps their heading, and does not jump again.</summary>
        public override Input Guess(Input last) => last.Length == 0 ? last : Input.From((byte)(last[0] & ~Jump));

        public override string? Veto(View view, ReadOnlySpan<byte> command) =>
            command.Length == 1 && command[0] == Serve ? null : "no such command";

        private static string[] Keys(string name) =>
            Enumerable.Range(0, 256).Select(player => $"{name}.{player}").ToArray();

        private static void Score(State state, byte player) =>
            state[Scores[player]] = state[Scores[player]].Integer + 1;

        private static void Roll(Tick tick, byte player, byte input, ObjectId ball)
        {
            var pawn = tick.World[tick.State.GetObject(Pawns[player])];
            var (velocity, heading) = (pawn.Velocity, Fx.ToRadians((input & ~Jump) * 3));
            pawn.ApplyForce(new Vec3(Fx.Cos(heading), 0, Fx.Sin(heading)) * 900 - velocity * 120);
            var others = new Filter { Except = pawn.Id };
            if ((input & Jump) != 0 && tick.World.CastRay(pawn.Position, -Vec3.UnitY, 0.625m, others) != null)
            {
                pawn.ApplyImpulse(new Vec3(0, 300, 0));
                tick.Emit("jump", player);
            }
            tick.State[Distances[player]] = tick.State.GetNumber(Distances[player]) + velocity.Length() / 60;
            foreach (var touch in tick.Touches)
            {
                var isHit = (touch.A == ball && touch.B == pawn.Id) || (touch.A == pawn.Id && touch.B == ball);
                if (isHit && touch.Kind == TouchKind.Began)
                {
                    Score(tick.State, player);
                }
            }
        }
    }
}
