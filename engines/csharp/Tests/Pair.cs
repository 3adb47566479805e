namespace Lockjoint.Tests;

/// <summary>A host and a guest, whose packets cross only on every fourth frame, so that both have to guess.</summary>
internal sealed class Pair(Rules hostRules, Rules guestRules, ulong ticks) : IDisposable
{
    private readonly byte[] _packet = new byte[Session.MaxPacket];
    private int _frames;

    public Session Host { get; } =
        Start(hostRules, new() { Name = "Ann", Players = 2, Ticks = ticks, InputDelay = 0 });

    public Session Guest { get; } =
        new(guestRules, new() { Mode = Mode.JoinOver, Name = "Zoë", InputDelay = 0, RecordDesyncs = false });

    /// <summary>Plays one frame on each, and returns the guest's.</summary>
    public Frame Update()
    {
        if (++_frames % 4 == 0)
        {
            Carry(Host, Guest, 0);
            Carry(Guest, Host, 1);
        }
        Host.Update(TickSeconds);
        return Guest.Update(TickSeconds);
    }

    /// <summary>Returns the guest's events on the way.</summary>
    public List<SessionEvent> PlayUntil(Phase phase)
    {
        var events = new List<SessionEvent>();
        Frame frame;
        do
        {
            True(_frames < 5000, $"the guest never got to {phase}");
            frame = Update();
            events.AddRange(frame.Events.ToArray());
        }
        while (frame.Phase != phase);
        return events;
    }

    public void Dispose()
    {
        Host.Dispose();
        Guest.Dispose();
    }

    private void Carry(Session from, Session to, ulong peer)
    {
        while (from.Collect(_packet) is { Size: > 0 } envelope)
        {
            to.Deliver(peer, envelope.IsReliable, _packet.AsSpan(0, (int)envelope.Size));
        }
    }
}
