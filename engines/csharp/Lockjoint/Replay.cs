using System;

namespace Lockjoint;

/// <summary>Checks recordings. A <see cref="Session"/> in <see cref="Mode.Replay"/> plays one.</summary>
public static class Replay
{
    /// <summary>
    /// Simulates a whole replay again: from its inputs if there are rules, and from its edits if not.
    /// </summary>
    // SAFETY: pointers are to the call's own variables or its scratch.
    public static unsafe Verification Verify(string path, Rules? rules = null)
    {
        using var callbacks = rules is null ? null : new Callbacks(rules);
        using var scratch = Scratch.Open();
        var rawPath = scratch.Text(path ?? throw new ArgumentNullException(nameof(path)));
        var rawRules = callbacks is null ? null : scratch.One(callbacks.Lower(scratch));
        RawVerification found;
        Interop.Check(Native.lj_replay_verify(rawPath, rawRules, &found));
        return new Verification(found);
    }
}
