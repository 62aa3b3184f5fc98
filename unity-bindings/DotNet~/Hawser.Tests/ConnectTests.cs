using System;
using System.Collections.Generic;
using System.Net;
using System.Text;
using System.Threading.Tasks;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class ConnectTests
    {
        [Test]
        internal static void TheStateFollowsTheEvents()
        {
            using var pair = new Pair();
            var states = new List<ConnectionState> { pair.Client.State };
            pair.Client.Connected += _ => states.Add(pair.Client.State);
            pair.Client.Disconnected += _ => states.Add(pair.Client.State);

            pair.Client.Connect(Loopback, pair.Port);
            states.Add(pair.Client.State);
            pair.PollUntil(() => pair.Client.IsConnected);
            pair.Client.Disconnect();
            states.Add(pair.Client.State);
            pair.PollUntil(() => pair.AtClient.Departures.Count > 0);

            Assert.Equal("Disconnected Connecting Connected Disconnecting Disconnected", string.Join(" ", states));
        }

        [Test]
        internal static void TheServerSeesThePayloadAndWhoConnected()
        {
            using var pair = new Pair(
                new EndpointSettings { MaxReliableSize = 7000 },
                new EndpointSettings { PlayerId = 77, MaxUnreliableSize = 900 });
            string? payload = null;
            pair.Server.Connected += connection => payload = Encoding.UTF8.GetString(connection.Payload);
            Assert.Equal(null, pair.Client.GetServerInfo());
            pair.Connect(new ConnectOptions { Payload = Bytes("build 42") });
            Assert.Equal("build 42", payload);

            PeerInfo player = Assert.NotNull(pair.Server.GetPeerInfo(pair.Player));
            Assert.Equal((77ul, false, 0), (player.PlayerId, player.HasToken, player.TokenData.Length));
            Assert.Equal((7000, 900), (player.MaxReliableSize, player.MaxUnreliableSize));
            Assert.Equal(IPAddress.Loopback, player.Address?.Address);

            PeerInfo server = Assert.NotNull(pair.Client.GetServerInfo());
            Assert.Equal(new IPEndPoint(IPAddress.Loopback, pair.Port), server.Address);
            Assert.Equal(pair.Server.PublicKey, server.ServerKey);
        }

        [Test]
        internal static async Task HostsWorkAsPeopleTypeThem()
        {
            using var server = new HawserServer();
            int port = server.Listen(" 127.0.0.1\n", 0);
            foreach (string host in new[] { "localhost", " LocalHost ", "\t127.0.0.1\r\n" })
            {
                using var client = new HawserClient();
                await client.ConnectAsync(host, port);
                Assert.Equal(new IPEndPoint(IPAddress.Loopback, port), client.GetServerInfo()?.Address);
            }
        }

        [Test]
        internal static void ASecondConnectIsRefusedAndHarmsNothing()
        {
            using Pair pair = Pair.Connected();
            Assert.Throws<InvalidOperationException>(
                () => pair.Client.Connect(Loopback, pair.Port), "Call Disconnect first");
            pair.Preload("still here");
            Assert.Equal(true, pair.Client.IsConnected);
        }

        [Test]
        internal static void AHandlerCanReconnect()
        {
            using Pair pair = Pair.Connected();
            pair.Client.Disconnected += _ => pair.Client.Connect(Loopback, pair.Port);
            pair.Server.Disconnect(pair.Player);
            pair.PollUntil(() => pair.AtClient.Arrivals.Count == 2);
            Assert.Sequence(pair.AtClient.Story, "connected", "disconnected", "connected");
        }

        [Test]
        internal static void ADrainingConnectionEndsBeforeTheNextBegins()
        {
            using Pair old = Pair.Connected();
            using var next = new Pair();
            old.Server.SimulateLink(DeadLink);
            old.Client.Send(Bytes("stuck"), new SendOptions { Receipt = 1 });
            old.Client.Disconnect("Moving on.", code: 3);
            Peer player = next.Join(old.Client);
            Assert.Sequence(old.AtClient.Story, "connected", "disconnected", "connected");
            Assert.Equal(("Moving on.", 3u), (old.AtClient.Departures[0].Text, old.AtClient.Departures[0].Code));

            // The old connection's receipt still comes, but its messages and its end are not announced.
            old.Server.Send(old.Player, Bytes("from the old server"));
            old.Server.SimulateLink(null);
            old.PollUntil(() => old.AtClient.Delivered.Count > 0 && old.AtServer.Departures.Count > 0);
            old.PollUntil(() => old.Client.GetStats().Peers == 1);
            next.Server.Send(player, Bytes("from the new server"));
            old.PollUntil(() => old.AtClient.Messages.Count > 0);
            Assert.Sequence(old.AtClient.Messages, "from the new server");
            Assert.Equal((1, true), (old.AtClient.Departures.Count, old.Client.IsConnected));
        }
    }
}
