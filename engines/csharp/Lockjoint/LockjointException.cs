using System;

namespace Lockjoint;

/// <summary>A call that Lockjoint refused, or could not carry out. The message says why.</summary>
public sealed class LockjointException : Exception
{
    internal LockjointException(Status status, string message) : base(message) => Status = status;

    /// <summary>What kind of failure it is.</summary>
    public Status Status { get; }
}
