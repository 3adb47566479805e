using System;

namespace Lockjoint;

/// <summary>
/// Has Mono's ahead-of-time compiler and IL2CPP, which know it by name, write a native entry to a method.
/// </summary>
[AttributeUsage(AttributeTargets.Method)]
internal sealed class MonoPInvokeCallbackAttribute(Type type) : Attribute
{
    public Type Type => type;
}
