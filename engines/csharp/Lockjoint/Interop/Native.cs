using System.Runtime.InteropServices;

[assembly: DefaultDllImportSearchPaths(DllImportSearchPath.AssemblyDirectory | DllImportSearchPath.SafeDirectories)]

namespace Lockjoint;

internal static partial class Native
{
    private const string Library = "lockjoint";
}
