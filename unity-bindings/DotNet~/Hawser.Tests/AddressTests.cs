using System;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using Hawser.Tests.Support;

namespace Hawser.Tests
{
    /// <summary>Clients whose network changes, and clients that share an address.</summary>
    internal static class AddressTests
    {
        [Test]
        internal static void AConnectionGoesOnAfterANetworkChange()
        {
            using Pair pair = Pair.Connected();
            pair.Client.Send(Pair.Bytes("before"));
            pair.Server.NetworkChanged();
            pair.Client.NetworkChanged();
            pair.Client.Send(Pair.Bytes("after"));
            pair.PollUntil(() => pair.AtServer.Messages.Count == 2);

            pair.Server.Send(pair.Player, Pair.Bytes("back"));
            pair.PollUntil(() => pair.AtClient.Messages.Count == 1);
            Assert.Sequence(pair.AtServer.Messages.Concat(pair.AtClient.Messages), "before", "after", "back");
            Assert.Equal(1, pair.AtServer.Arrivals.Count);
        }

        [Test(Wire.CommandTcp, Wire.Native)]
        internal static void ANetworkChangeEndsTheWaitToReconnect(Wire wire)
        {
            TimeSpan hour = TimeSpan.FromHours(1);
            using var server = new CommandServer(new CommandSettings(wire));
            using var client = new CommandClient(
                new CommandSettings(wire) { ReconnectAttempts = 1, ReconnectDelay = hour, MaxReconnectDelay = hour });
            bool isAvailable = true;
            client.Unavailable += _ => isAvailable = false;
            client.Available += _ => isAvailable = true;
            client.Connect(Pair.Loopback, server.Listen(Pair.Loopback, 0));
            Wait.Until(() => client.IsConnected && server.Peers.Length == 1, server, client);
            server.Disconnect(server.Peers[0]);
            Wait.Until(() => !isAvailable, server, client);

            client.NetworkChanged();
            Wait.Until(() => isAvailable, server, client);
        }

        [Test]
        internal static void ADisposedEndpointIgnoresANetworkChange()
        {
            var client = new HawserClient();
            client.Dispose();
            client.NetworkChanged();
            Assert.That(client.IsDisposed, "it stays disposed of");
        }

        [Test]
        internal static void AnAddressGetsOnlyItsShareOfAServer()
        {
            using var server = new MessengerServer(new MessengerSettings { MaxPeersPerAddress = 1 });
            var target = new IPEndPoint(IPAddress.Loopback, server.Listen(Pair.Loopback, 0));

            // 127.0.0.1 itself is exempt.
            var source = new IPEndPoint(IPAddress.Parse("127.0.0.2"), 0);
            using UdpClient first = new(source), second = new(source);
            first.Send(Pair.Bytes("ahoy"), 4, target);
            second.Send(Pair.Bytes("ahoy"), 4, target);
            Wait.Until(() => server.GetStats().DroppedServerFull == 1 && server.Peers.Length == 1, server);
        }
    }
}
