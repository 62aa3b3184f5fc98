#nullable enable

using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using Hawser.Interop;

namespace Hawser.Sockets
{
    /// <summary>
    /// Decides where one socket's traffic goes, and tells the native socket of each route before it is needed.
    /// It may look names up and call a token function, so it never runs on the sockets' thread.
    /// </summary>
    internal sealed class Router
    {
        private const int MaxRemembered = 4096;

        private readonly NativeSocket _socket;
        private readonly bool _isV6;

        // The addresses that a datagram socket has decided on, while the routes and its failures are as below.
        private readonly HashSet<HawserSocketAddress> _decided = new();
        private GatewayRoute[]? _routes;
        private int _failureCount;

        private byte[]? _lastGateway;

        internal Router(NativeSocket socket, bool isV6) => (_socket, _isV6) = (socket, isV6);

        internal static IPAddress[] Resolve(string host) =>
            IPAddress.TryParse(host, out IPAddress? literal) ? new[] { literal } : GatewayRoutes.Resolve(host);

        /// <summary>The addresses to try for a name. With a route there is only one, so none can go plain.</summary>
        internal HawserSocketAddress[] Plan(string host, int port, bool isDual) =>
            GatewayRoutes.Find(_socket.IsStream, host, port) is GatewayRoute route
                ? new[] { Follow(route, HawserSocketAddress.From(route.Placeholder, port, _isV6)) }
                : Plan(Resolve(host), port, isDual);

        internal HawserSocketAddress[] Plan(IPAddress[] addresses, int port, bool isDual)
        {
            if (GatewayRoutes.Find(_socket.IsStream, addresses, port) is GatewayRoute route)
            {
                return new[] { Follow(route, Choose(route, addresses)) };
            }

            if (_socket.IsStream && _lastGateway != null)
            {
                // The native socket keeps its route for the next connect. Nobody connects to port 0.
                _socket.SetRoute(HawserSocketAddress.From(IPAddress.Any, 0, _isV6), _lastGateway, null);
            }

            return Usable(addresses, port, isDual);
        }

        /// <summary>Where a datagram for a name goes. Unlike a plan, it asks for no token.</summary>
        internal HawserSocketAddress Locate(string host, int port, bool isDual)
        {
            if (GatewayRoutes.Find(isStream: false, host, port) is GatewayRoute named)
            {
                return HawserSocketAddress.From(named.Placeholder, port, _isV6);
            }

            IPAddress[] addresses = Resolve(host);
            return GatewayRoutes.Find(isStream: false, addresses, port) is GatewayRoute route
                ? Choose(route, addresses)
                : Usable(addresses, port, isDual)[0];
        }

        /// <summary>Call it before each datagram. For an address that it has seen, it allocates nothing.</summary>
        internal void Prepare(HawserSocketAddress to)
        {
            if (_socket.IsStream || !GatewayRoutes.Cover(isStream: false, to.port) || IsDecided(to))
            {
                return;
            }

            GatewayRoute[] routes = GatewayRoutes.All;
            if (GatewayRoutes.Find(isStream: false, new[] { to.ToAddress() }, to.port) is GatewayRoute route)
            {
                Follow(route, to);
            }
            else
            {
                Remember(to, routes);
            }
        }

        private static bool IsV6(IPAddress address) => address.AddressFamily == AddressFamily.InterNetworkV6;

        private HawserSocketAddress[] Usable(IPAddress[] addresses, int port, bool isDual)
        {
            HawserSocketAddress[] usable = addresses.Where(address => isDual || IsV6(address) == _isV6)
                .Select(address => HawserSocketAddress.From(address, port, _isV6)).ToArray();
            return usable.Length > 0 ? usable : throw SocketErrors.For(SocketError.AddressFamilyNotSupported);
        }

        // The gateway dials the server, so even an IPv4 socket can reach one that has only IPv6.
        private HawserSocketAddress Choose(GatewayRoute route, IPAddress[] addresses) => HawserSocketAddress.From(
            addresses.FirstOrDefault(address => route.IsKnownAs(address) && (_isV6 || !IsV6(address)))
                ?? route.Placeholder,
            route.Port,
            _isV6);

        private HawserSocketAddress Follow(GatewayRoute route, HawserSocketAddress server)
        {
            GatewayRoute[] routes = GatewayRoutes.All;
            _socket.SetRoute(server, route.Gateway, route.FetchToken());
            _lastGateway = route.Gateway;
            Remember(server, routes);
            return server;
        }

        private bool IsDecided(HawserSocketAddress address)
        {
            lock (_decided)
            {
                return IsCurrent(GatewayRoutes.All) && _decided.Contains(address);
            }
        }

        private void Remember(HawserSocketAddress address, GatewayRoute[] routes)
        {
            lock (_decided)
            {
                if (!IsCurrent(routes) || _decided.Count == MaxRemembered)
                {
                    _decided.Clear();
                    (_routes, _failureCount) = (routes, _socket.FailureCount);
                }

                _decided.Add(address);
            }
        }

        private bool IsCurrent(GatewayRoute[] routes) => _routes == routes && _failureCount == _socket.FailureCount;
    }
}
