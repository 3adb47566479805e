namespace Lockjoint.Tests;

/// <summary>Each of these throws unless what it names holds.</summary>
internal static class Assert
{
    public static void True(bool holds, string message = "it is false")
    {
        if (!holds)
        {
            throw new InvalidOperationException(message);
        }
    }

    public static void Equal<T>(T expected, T found) =>
        True(EqualityComparer<T>.Default.Equals(expected, found), $"expected {expected}, found {found}");

    public static void Sequence<T>(IEnumerable<T> expected, IEnumerable<T> found) =>
        True(expected.SequenceEqual(found), $"expected {string.Join('|', expected)}, found {string.Join('|', found)}");

    public static void Near(double expected, Fx found, double within = 1e-6) =>
        True(Math.Abs(expected - (double)found) <= within, $"expected {expected} ± {within}, found {found}");

    public static void Near(Vec3 expected, Vec3 found, double within = 1e-6) =>
        True((double)(expected - found).Length() <= within, $"expected {expected} ± {within}, found {found}");

    public static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T exception)
        {
            return exception;
        }
        throw new InvalidOperationException($"no {typeof(T).Name} was thrown");
    }

    public static void Refused(Status status, Action action, string word = "")
    {
        var exception = Throws<LockjointException>(action);
        Equal(status, exception.Status);
        True(exception.Message.Length > 0 && exception.Message.Contains(word), $"`{exception.Message}` lacks `{word}`");
    }
}
