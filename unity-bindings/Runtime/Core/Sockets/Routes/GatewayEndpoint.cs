#nullable enable

using System;
using static Hawser.Interop.NativeMethods;

namespace Hawser.Sockets
{
    /// <summary>The endpoint that every routed socket shares. The native set takes its events.</summary>
    internal static class GatewayEndpoint
    {
        private static readonly object s_gate = new object();
        private static SimulatedLink? s_link;

        internal static void AttachTo(SocketSet set)
        {
            lock (s_gate)
            {
                if (set.Endpoint is null)
                {
                    set.Endpoint = Create();
                    if (hawser_sockets_attach(set.Handle, set.Endpoint.Handle) != HAWSER_OK)
                    {
                        // Hawser has shut down, and the set has gone.
                        set.Endpoint.Dispose();
                    }
                }
            }
        }

        internal static void SimulateLink(SimulatedLink? link)
        {
            lock (s_gate)
            {
                if (SocketSet.Current?.Endpoint is { IsDisposed: false } endpoint)
                {
                    endpoint.SimulateLink(link);
                }
                else if (link != null)
                {
                    // A bad value is refused now, and not by some later connect.
                    using var trial = new RawEndpoint(new EndpointSettings { Threadless = true });
                    trial.SimulateLink(link);
                }

                s_link = link;
            }
        }

        private static RawEndpoint Create()
        {
            var endpoint = new RawEndpoint(new EndpointSettings
            {
                // TCP sits out a tunnel or a lift, and so must this.
                Timeout = TimeSpan.FromSeconds(60),
                ConnectTimeout = TimeSpan.FromSeconds(10),
                ReceiveQueueSize = 1 << 20,

                // More than every socket's queues can hold, so that a stalled one never starves another.
                MemoryLimit = 8L << 30,

                // Once the process has gone, nobody is left to send the last bytes again.
                Linger = TimeSpan.FromSeconds(2),
            });
            endpoint.SimulateLink(s_link);
            return endpoint;
        }
    }
}
