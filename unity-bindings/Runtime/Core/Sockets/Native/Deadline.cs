#nullable enable

using System;
using System.Threading;
using Hawser.Dispatch;

namespace Hawser.Sockets
{
    /// <summary>When a blocking call gives up. The default value never does.</summary>
    internal readonly struct Deadline
    {
        private readonly TimeSpan? _end;

        private Deadline(long ticks) => _end = Clock.Now + new TimeSpan(ticks);

        internal static Deadline Now => new Deadline(0);

        internal bool HasPassed => Clock.Now >= _end;

        /// <summary>As for a socket's timeouts, 0 means never.</summary>
        internal static Deadline AfterMilliseconds(int count) =>
            count > 0 ? new Deadline(count * TimeSpan.TicksPerMillisecond) : default;

        /// <summary>As for a poll, less than 0 means never.</summary>
        internal static Deadline AfterMicroseconds(int count) =>
            count >= 0 ? new Deadline(count * Interop.Microseconds.Ticks) : default;

        /// <summary>Waits for a pulse in managed code, where an abort or an interrupt reaches the thread.</summary>
        /// <returns>False if the deadline had passed already.</returns>
        internal bool Wait(object gate)
        {
            TimeSpan? left = _end - Clock.Now;
            if (left <= TimeSpan.Zero)
            {
                return false;
            }

            Monitor.Wait(gate, left is null ? Timeout.Infinite : (int)Math.Ceiling(left.Value.TotalMilliseconds));
            return true;
        }
    }
}
