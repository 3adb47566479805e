using System;

namespace Lockjoint;

/// <summary>
/// A game that is being played, watched or replayed. One thread at a time may use it, and its own rules may not.
/// Disposing of it also closes it, but only <see cref="Close"/> reports what goes wrong in doing so.
/// </summary>
// SAFETY: pointers are to a call's own variables or its scratch.
public sealed unsafe partial class Session : NativeObject
{
    /// <summary>The most bytes in a packet that <see cref="Collect"/> gives.</summary>
    public const int MaxPacket = 16384;

    private readonly Frame _frame = new();

    /// <summary>
    /// Starts a session from copies of what the definition holds. It blocks only to look up a name or to read a
    /// replay's index.
    /// </summary>
    public Session(Rules rules, in SessionDef def) : base(Create(rules, def))
    {
        ulong world, state, config;
        Interop.Check(Native.lj_session_get_world(Id, &world));
        Interop.Check(Native.lj_session_get_state(Id, &state));
        Interop.Check(Native.lj_session_get_config(Id, &config));
        (World, State, Config) = (new(world, Handle), new(state, Handle), new(config, Handle));
    }

    /// <summary>
    /// The world as predicted, to read between updates once the phase is past <see cref="Phase.Connecting"/>.
    /// </summary>
    public World World { get; }

    /// <summary>The game's state that goes with that world, on the same terms.</summary>
    public State State { get; }

    /// <summary>What the host chose for the whole session, on the same terms.</summary>
    public State Config { get; }

    /// <summary>
    /// Plays a frame that took this many seconds: sends and receives, and runs the rules for each tick that is due or
    /// rolled back. It returns the same object each time.
    /// </summary>
    public Frame Update(double seconds)
    {
        using var scratch = Scratch.Open();
        RawFrame raw;
        Interop.Check(Native.lj_session_update(scratch.Keep(this), seconds, &raw));
        _frame.Fill(raw);
        return _frame;
    }

    private static Handle Create(Rules rules, in SessionDef def)
    {
        var callbacks = new Callbacks(rules ?? throw new ArgumentNullException(nameof(rules)));
        try
        {
            using var scratch = Scratch.Open();
            ulong id;
            var (rawRules, rawDef) = (callbacks.Lower(scratch), def.Lower(scratch));
            Interop.Check(Native.lj_session_create(&rawRules, &rawDef, &id));
            return new Handle(id, Native.lj_session_destroy, callbacks);
        }
        catch
        {
            callbacks.Dispose();
            throw;
        }
    }
}
