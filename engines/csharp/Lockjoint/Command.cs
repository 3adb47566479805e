using System;

namespace Lockjoint;

/// <summary>Something that a player does once.</summary>
public readonly ref struct Command
{
    // SAFETY: the bytes last as long as their tick, which a ref struct cannot outlive.
    internal unsafe Command(in RawCommand raw)
    {
        Player = raw.Player;
        Bytes = Interop.Span(raw.Bytes, raw.BytesCount);
    }

    /// <summary>Who sent it, or 0 for one that was deferred.</summary>
    public byte Player { get; }

    /// <summary>Another machine may send any bytes, so check their length.</summary>
    public ReadOnlySpan<byte> Bytes { get; }
}

/// <summary>A tick's commands, in the order in which they are carried out.</summary>
public readonly ref struct CommandList
{
    private readonly ReadOnlySpan<RawCommand> _commands;

    internal CommandList(ReadOnlySpan<RawCommand> commands) => _commands = commands;

    /// <summary>How many there are.</summary>
    public int Length => _commands.Length;

    /// <summary>One of them.</summary>
    public Command this[int index] => new(_commands[index]);

    /// <summary>For <c>foreach</c>.</summary>
    public Enumerator GetEnumerator() => new(this);

    /// <summary>Goes through the commands.</summary>
    public ref struct Enumerator
    {
        private readonly CommandList _list;
        private int _passed;

        internal Enumerator(CommandList list) => _list = list;

        /// <summary>The command that it is at.</summary>
        public readonly Command Current => _list[_passed - 1];

        /// <summary>Goes on to the next, if there is one.</summary>
        public bool MoveNext() => ++_passed <= _list.Length;
    }
}
