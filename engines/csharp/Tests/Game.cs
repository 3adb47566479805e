namespace Lockjoint.Tests;

/// <summary>Rules made of lambdas.</summary>
internal sealed class Game() : Rules("test")
{
    public delegate void TickAction(Tick tick);

    public delegate Input InputFunction(View view);

    public delegate string? VetoFunction(View view, ReadOnlySpan<byte> command);

    public TickAction? OnTick { get; set; }

    public InputFunction? OnInput { get; set; }

    public Func<Input, Input>? OnGuess { get; set; }

    public VetoFunction? OnVeto { get; set; }

    public override void Tick(Tick tick) => OnTick?.Invoke(tick);

    public override Input ReadInput(View view) => OnInput?.Invoke(view) ?? base.ReadInput(view);

    public override Input Guess(Input last) => OnGuess?.Invoke(last) ?? base.Guess(last);

    public override string? Veto(View view, ReadOnlySpan<byte> command) =>
        OnVeto is null ? base.Veto(view, command) : OnVeto(view, command);
}
