using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Lockjoint;

/// <summary>
/// Lets the C library call a game's rules. The callbacks are static, as ahead-of-time compilers need. None lets an
/// exception out: it waits here until the library has returned.
/// </summary>
// SAFETY: the library's pointers last until the callback returns, and the rules see them only through ref structs.
// The delegates are static, so their function pointers never dangle.
internal sealed unsafe class Callbacks : IDisposable
{
    private static readonly TickCallback TickDelegate = OnTick;
    private static readonly InputCallback InputDelegate = OnInput;
    private static readonly GuessCallback GuessDelegate = OnGuess;
    private static readonly VetoCallback VetoDelegate = OnVeto;

    [ThreadStatic]
    private static ExceptionDispatchInfo? _thrown;

    private readonly Rules _rules;

    // Weak, or rules that refer to their session would keep it from ever being finalised.
    private GCHandle _context;

    public Callbacks(Rules rules)
    {
        _rules = rules;
        _context = GCHandle.Alloc(this, GCHandleType.Weak);
    }

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate Status TickCallback(IntPtr context, RawTick* tick);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate Status InputCallback(IntPtr context, RawView* view, Input* input);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate Status GuessCallback(IntPtr context, Input* input);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate Status VetoCallback(IntPtr context, RawView* view, byte* command, nuint size, byte** reason);

    // Each callback is lent new ids. These three take them on, so that nothing is allocated.
    public World World { get; } = new(0, owner: null);

    public State State { get; } = new(0, owner: null);

    public State Config { get; } = new(0, owner: null);

    public static ExceptionDispatchInfo? TakeThrown()
    {
        var thrown = _thrown;
        _thrown = null;
        return thrown;
    }

    public RawRules Lower(Scratch scratch) => new()
    {
        Name = scratch.Text(_rules.Name),
        Version = _rules.Version,
        Context = GCHandle.ToIntPtr(_context),
        Tick = Marshal.GetFunctionPointerForDelegate(TickDelegate),
        Input = Marshal.GetFunctionPointerForDelegate(InputDelegate),
        Guess = Marshal.GetFunctionPointerForDelegate(GuessDelegate),
        Veto = Marshal.GetFunctionPointerForDelegate(VetoDelegate),
    };

    public void Dispose() => _context.Free();

    private static Callbacks From(IntPtr context) => (Callbacks)GCHandle.FromIntPtr(context).Target!;

    private static Status Fail(Exception exception)
    {
        _thrown = ExceptionDispatchInfo.Capture(exception);
        // The session repeats this to later calls. The exception's own message is the game's code, which could throw.
        fixed (byte* message = "the rules threw an exception\0"u8)
        {
            return Native.lj_fail(message);
        }
    }

    [MonoPInvokeCallback(typeof(TickCallback))]
    private static Status OnTick(IntPtr context, RawTick* tick)
    {
        try
        {
            var self = From(context);
            (self.World.Id, self.State.Id, self.Config.Id) = (tick->World, tick->State, tick->Config);
            self._rules.Tick(new Tick(tick, self));
            return Status.Ok;
        }
        catch (Exception exception)
        {
            return Fail(exception);
        }
    }

    [MonoPInvokeCallback(typeof(InputCallback))]
    private static Status OnInput(IntPtr context, RawView* view, Input* input)
    {
        try
        {
            var self = From(context);
            *input = self._rules.ReadInput(self.Lend(view));
            return Status.Ok;
        }
        catch (Exception exception)
        {
            return Fail(exception);
        }
    }

    [MonoPInvokeCallback(typeof(GuessCallback))]
    private static Status OnGuess(IntPtr context, Input* input)
    {
        try
        {
            *input = From(context)._rules.Guess(*input);
            return Status.Ok;
        }
        catch (Exception exception)
        {
            return Fail(exception);
        }
    }

    [MonoPInvokeCallback(typeof(VetoCallback))]
    private static Status OnVeto(IntPtr context, RawView* view, byte* command, nuint size, byte** reason)
    {
        try
        {
            var self = From(context);
            var refusal = self._rules.Veto(self.Lend(view), Interop.Span(command, size));
            // The reason must outlive this callback, so it is left for the call on the session to free.
            *reason = Scratch.Open().Text(refusal);
            return Status.Ok;
        }
        catch (Exception exception)
        {
            return Fail(exception);
        }
    }

    private View Lend(RawView* view)
    {
        (World.Id, State.Id, Config.Id) = (view->World, view->State, view->Config);
        return new View(view->Player, view->Tick, this);
    }
}
