#nullable enable

using System;
using System.Diagnostics.CodeAnalysis;
using System.Linq;

namespace Hawser.Dispatch
{
    /// <summary>
    /// Every client and server that is in use, held weakly so that a forgotten one can still be finalized.
    /// </summary>
    internal static class LiveEndpoints
    {
        private static readonly object s_gate = new object();
        private static volatile WeakReference<HawserEndpoint>[] s_entries =
            Array.Empty<WeakReference<HawserEndpoint>>();

        internal static void Add(HawserEndpoint endpoint)
        {
            lock (s_gate)
            {
                s_entries = s_entries.Where(entry => Resolve(entry) != null)
                    .Append(new WeakReference<HawserEndpoint>(endpoint)).ToArray();
            }
        }

        /// <summary>Acts on each endpoint, oldest first, and only then throws what any of them threw.</summary>
        [SuppressMessage("Design", "CA1031", Justification = "Each exception is thrown again after the loop.")]
        internal static void ForEach(Action<HawserEndpoint> action)
        {
            Failures failures = default;
            foreach (WeakReference<HawserEndpoint> entry in s_entries)
            {
                try
                {
                    if (Resolve(entry) is HawserEndpoint endpoint)
                    {
                        action(endpoint);
                    }
                }
                catch (Exception error)
                {
                    failures.Add(error);
                }
            }

            failures.ThrowIfAny();
        }

        private static HawserEndpoint? Resolve(WeakReference<HawserEndpoint> entry) =>
            entry.TryGetTarget(out HawserEndpoint endpoint) && !endpoint.IsDisposed ? endpoint : null;
    }
}
