#nullable enable

using System;

namespace Hawser.Interop
{
    /// <summary>The library's finest unit of time.</summary>
    internal static class Microseconds
    {
        internal const long Ticks = TimeSpan.TicksPerMillisecond / 1000;

        internal static TimeSpan ToSpan(ulong count) => TimeSpan.FromTicks((long)count * Ticks);
    }
}
