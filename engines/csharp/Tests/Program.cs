using System.Reflection;

namespace Lockjoint.Tests;

/// <summary>
/// Runs each public method of each class whose name ends in "Tests", or those with a word in their names. They write
/// files in the current folder, and read <c>vectors.txt</c> from it.
/// </summary>
internal static class Program
{
    private static int Main(string[] words)
    {
        var tests = typeof(Program).Assembly.GetTypes()
            .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
            .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
            .Select(method => (Name: $"{method.DeclaringType!.Name}.{method.Name}", Method: method))
            .Where(test => words.All(test.Name.Contains))
            .ToList();
        var failures = 0;
        foreach (var (name, method) in tests)
        {
            try
            {
                method.Invoke(null, null);
            }
            catch (TargetInvocationException exception)
            {
                Console.WriteLine($"FAIL {name}\n{exception.InnerException}\n");
                failures++;
            }
        }
        var hasPassed = failures == 0 && tests.Count > 0;
        var runtime = Type.GetType("Mono.Runtime") is null ? ".NET" : "Mono";
        var verdict = hasPassed ? "ok  " : "FAIL";
        Console.WriteLine($"{verdict} {tests.Count - failures} of {tests.Count} tests on {runtime}");
        return hasPassed ? 0 : 1;
    }
}
