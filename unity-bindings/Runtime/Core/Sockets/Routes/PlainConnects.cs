#nullable enable

using System;
using System.Linq;
using System.Net;

namespace Hawser.Sockets
{
    /// <summary>Only sockets can use a route, so a client of a plain wire must not go around one unnoticed.</summary>
    internal static class PlainConnects
    {
        /// <summary>It looks no name up, because a client's connect never blocks.</summary>
        /// <exception cref="InvalidOperationException">The server has a route.</exception>
        internal static void Check(Wire wire, string host, int port)
        {
            if (wire is Wire.Native or Wire.Lockstep || GatewayRoutes.All.Length == 0)
            {
                return;
            }

            host = PastedText.Clean(host);
            if (Uri.TryCreate($"any://{host}", UriKind.Absolute, out Uri? address))
            {
                (host, port) = (address.DnsSafeHost, address.Port > 0 ? address.Port : port);
            }

            bool isStream = wire is Wire.Stream or Wire.CommandTcp;
            bool Names(GatewayRoute route) =>
                IPAddress.TryParse(host, out IPAddress? literal) ? route.IsKnownAs(literal) : route.HasName(host);
            if (GatewayRoutes.All.Any(route => (route.IsStream, route.Port) == (isStream, port) && Names(route)))
            {
                throw new InvalidOperationException(
                    $"{host}:{port} has a route to a gateway, but a client of Wire.{wire} would connect in plain "
                    + "text. Use the classes of Hawser.Sockets, or remove the route.");
            }
        }
    }
}
