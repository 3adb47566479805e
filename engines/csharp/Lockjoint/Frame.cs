using System;

namespace Lockjoint;

/// <summary>
/// What has changed since the last frame, net of rollbacks. The session's next update writes over it.
/// </summary>
// SAFETY: the library's lists last until the next update, and are copied before this one returns.
public sealed unsafe class Frame
{
    private readonly Reused<ObjectId> _spawned = new(), _removed = new(), _edited = new();
    private readonly Reused<ObjectPose> _poses = new();
    private readonly Reused<Touch> _touches = new();
    private readonly Reused<SessionEvent> _events = new();

    internal Frame()
    {
    }

    /// <summary>How far the session has got.</summary>
    public Phase Phase { get; private set; }

    /// <summary>
    /// Whether every object from before is gone, as in a new round. All are then in <see cref="Spawned"/>.
    /// </summary>
    public bool IsNewWorld { get; private set; }

    /// <summary>
    /// The moment that the poses show, since tick 0. Animations that follow it keep in step with them.
    /// </summary>
    public double Seconds { get; private set; }

    /// <summary>The objects that are new.</summary>
    public ReadOnlySpan<ObjectId> Spawned => _spawned.Items;

    /// <summary>The objects that are gone.</summary>
    public ReadOnlySpan<ObjectId> Removed => _removed.Items;

    /// <summary>Objects with another shape, or any other property but their motion.</summary>
    public ReadOnlySpan<ObjectId> Edited => _edited.Items;

    /// <summary>Where to draw each object that has moved or been spawned, smoothed.</summary>
    public ReadOnlySpan<ObjectPose> Poses => _poses.Items;

    /// <summary>The touches that began or ended, once each.</summary>
    public ReadOnlySpan<Touch> Touches => _touches.Items;

    /// <summary>Effects, the outcomes of commands, desyncs and the session's end, once each.</summary>
    public ReadOnlySpan<SessionEvent> Events => _events.Items;

    internal void Fill(in RawFrame raw)
    {
        (Phase, IsNewWorld, Seconds) = (raw.Phase, raw.IsNewWorld != 0, raw.Seconds);
        _spawned.Copy(Interop.Span(raw.Spawned, raw.SpawnedCount));
        _removed.Copy(Interop.Span(raw.Removed, raw.RemovedCount));
        _edited.Copy(Interop.Span(raw.Edited, raw.EditedCount));
        _poses.Copy(Interop.Span(raw.Poses, raw.PosesCount));
        _touches.Copy(Interop.Span(raw.Touches, raw.TouchesCount));
        var events = _events.Resize((int)raw.EventsCount);
        for (var at = 0; at < events.Length; at++)
        {
            events[at] = new SessionEvent(raw.Events[at]);
        }
    }

    /// <summary>
    /// A list that allocates only to grow. The library's own would dangle if a game kept it too long.
    /// </summary>
    private sealed class Reused<T>
    {
        private T[] _room = new T[64];
        private int _count;

        public Span<T> Items => _room.AsSpan(0, _count);

        public void Copy(ReadOnlySpan<T> items) => items.CopyTo(Resize(items.Length));

        public Span<T> Resize(int count)
        {
            if (count > _room.Length)
            {
                _room = new T[2 * count];
            }
            _count = count;
            return Items;
        }
    }
}
