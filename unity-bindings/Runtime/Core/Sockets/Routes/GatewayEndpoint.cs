#nullable enable

using System;
using System.Net.Sockets;
using static Hawser.Interop.NativeMethods;

namespace Hawser.Sockets
{
    /// <summary>The endpoint that every routed socket shares. The native set takes its events.</summary>
    internal static class GatewayEndpoint
    {
        private static readonly object s_gate = new object();
        private static RawEndpoint? s_endpoint;
        private static SocketSet? s_user;
        private static SimulatedLink? s_link;

        internal static void AttachTo(SocketSet set)
        {
            lock (s_gate)
            {
                if (s_user == set)
                {
                    return;
                }

                s_endpoint = Create();
                int status = hawser_sockets_attach(set.Handle, s_endpoint.Handle);
                if (status != HAWSER_OK)
                {
                    // Hawser is shutting down, and the set has gone.
                    s_endpoint.Dispose();
                    throw SocketErrors.For(SocketError.Interrupted);
                }

                s_user = set;
            }
        }

        internal static void SimulateLink(SimulatedLink? link)
        {
            lock (s_gate)
            {
                if (s_endpoint is { IsDisposed: false })
                {
                    s_endpoint.SimulateLink(link);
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

        internal static void NetworkChanged() => Current()?.NetworkChanged();

        internal static void Close() => Current()?.Dispose();

        private static RawEndpoint? Current()
        {
            lock (s_gate)
            {
                return s_endpoint;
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

                // Once the process has gone, nobody is left to send the last bytes again.
                Linger = TimeSpan.FromSeconds(2),
            });
            endpoint.SimulateLink(s_link);
            return endpoint;
        }
    }
}
