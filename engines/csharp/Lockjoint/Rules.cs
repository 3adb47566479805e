using System;

namespace Lockjoint;

/// <summary>
/// A game. Its methods run only within calls on its session, on the caller's thread. An exception from one ends the
/// session, and is thrown again by the call that ran it.
/// </summary>
public abstract class Rules
{
    /// <summary>Machines need the same name and version to share a session.</summary>
    protected Rules(string name, uint version = 1) =>
        (Name, Version) = (name ?? throw new ArgumentNullException(nameof(name)), version);

    /// <summary>The game's name.</summary>
    public string Name { get; }

    /// <summary>The version of its rules.</summary>
    public uint Version { get; }

    /// <summary>
    /// Plays one tick, before the world's step. A rollback plays it again, so all that it remembers belongs in the
    /// tick's world or state, and none in a field.
    /// </summary>
    public abstract void Tick(Tick tick);

    /// <summary>What one of this machine's players holds down. By default, nothing.</summary>
    public virtual Input ReadInput(View view) => default;

    /// <summary>Turns a player's last input into a guess at one that is late. By default it is repeated.</summary>
    public virtual Input Guess(Input last) => last;

    /// <summary>
    /// Judges a command on the host: the reason for refusing it, or null. By default all are allowed.
    /// </summary>
    public virtual string? Veto(View view, ReadOnlySpan<byte> command) => null;
}

/// <summary>
/// The game as <see cref="Rules.ReadInput"/> and <see cref="Rules.Veto"/> may read it, until they return.
/// </summary>
public readonly ref struct View
{
    private readonly Callbacks _lent;

    internal View(byte player, ulong tick, Callbacks lent) => (Player, Tick, _lent) = (player, tick, lent);

    /// <summary>Whose input or command it is.</summary>
    public byte Player { get; }

    /// <summary>The tick that an input is for, or that the world is at when a command is judged.</summary>
    public ulong Tick { get; }

    /// <summary>The world.</summary>
    public World World => _lent.World;

    /// <summary>The game's state.</summary>
    public State State => _lent.State;

    /// <summary>What the host chose for the whole session.</summary>
    public State Config => _lent.Config;
}
