using System;

namespace Lockjoint;

/// <summary>What happens in one tick. All that it gives works only until <see cref="Rules.Tick"/> returns.</summary>
// SAFETY: the library's tick outlives the callback, which neither a ref struct nor its spans can.
public readonly unsafe ref partial struct Tick
{
    private readonly RawTick* _raw;
    private readonly Callbacks _lent;

    internal Tick(RawTick* raw, Callbacks lent)
    {
        _raw = raw;
        _lent = lent;
    }

    /// <summary>How many ticks came before it.</summary>
    public ulong Number => _raw->Number;

    /// <summary>The world, to read and edit, but not to step or restore.</summary>
    public World World => _lent.World;

    /// <summary>The game's state, to read and edit.</summary>
    public State State => _lent.State;

    /// <summary>What the host chose for the whole session, to read.</summary>
    public State Config => _lent.Config;

    /// <summary>One for each player who is in the game.</summary>
    public ReadOnlySpan<PlayerInput> Inputs => Interop.Span(_raw->Inputs, _raw->InputsCount);

    /// <summary>What players do once in this tick.</summary>
    public CommandList Commands => new(Interop.Span(_raw->Commands, _raw->CommandsCount));

    /// <summary>The commands that earlier ticks deferred to this one.</summary>
    public CommandList Deferred => new(Interop.Span(_raw->Deferred, _raw->DeferredCount));

    /// <summary>The players who enter the game in this tick.</summary>
    public ReadOnlySpan<byte> Joined => Interop.Span(_raw->Joined, _raw->JoinedCount);

    /// <summary>The players who leave it.</summary>
    public ReadOnlySpan<byte> Left => Interop.Span(_raw->Left, _raw->LeftCount);

    /// <summary>The touches that began or ended in the last step.</summary>
    public ReadOnlySpan<Touch> Touches => Interop.Span(_raw->Touches, _raw->TouchesCount);

    /// <summary>Reports an effect that has no value.</summary>
    public void Emit(string name) => Emit(name, Value.None);
}
