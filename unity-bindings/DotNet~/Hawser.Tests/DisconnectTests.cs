using System;
using System.Linq;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class DisconnectTests
    {
        [Test]
        internal static void AKickDeliversTheLastMessageThenItsCodeAndText()
        {
            using Pair pair = Pair.Connected();
            pair.Server.Send(pair.Player, Bytes("last words"));
            Assert.Equal(true, pair.Server.Disconnect(pair.Player, "Über capacity.", code: 0xF00D_0001));
            pair.PollUntil(() => pair.AtClient.Departures.Count > 0 && pair.AtServer.Departures.Count > 0);

            Assert.Sequence(pair.AtClient.Story, "connected", "message", "disconnected");
            Disconnection atClient = pair.AtClient.Departures[0], atServer = pair.AtServer.Departures[0];
            Assert.Equal(
                (DisconnectReason.ClosedByPeer, 0xF00D_0001, "Über capacity."),
                (atClient.Reason, atClient.Code, atClient.Text));
            Assert.Equal(
                (DisconnectReason.Closed, 0xF00D_0001, pair.Player), (atServer.Reason, atServer.Code, atServer.Peer));
            Assert.Equal(false, pair.Server.Disconnect(pair.Player));
        }

        [Test]
        internal static void WithNoTextTheReasonSpeaks()
        {
            using Pair pair = Pair.Connected();
            pair.Client.Disconnect();
            pair.Client.Disconnect();
            pair.PollUntil(() => pair.AtServer.Departures.Count > 0);
            Assert.Equal(HawserLibrary.Describe(DisconnectReason.ClosedByPeer), pair.AtServer.Departures.Single().Text);
        }

        [Test]
        internal static void APeerCanBeDescribedInItsDisconnectHandlerAndNotLater()
        {
            using Pair pair = Pair.Connected(client: new EndpointSettings { PlayerId = 5 });
            PeerInfo? leaver = null;
            pair.Server.Disconnected += disconnection => leaver = pair.Server.GetPeerInfo(disconnection.Peer);
            pair.Client.Disconnect();
            pair.PollUntil(() => pair.AtServer.Departures.Count > 0);
            Assert.Equal(5ul, leaver?.PlayerId);

            pair.Server.Poll();
            Assert.Equal(null, pair.Server.GetPeerInfo(pair.Player));
            Assert.Equal(null, pair.Server.GetStats(pair.Player));
        }

        [Test]
        internal static void SilenceEndsInATimeout()
        {
            using Pair pair = Pair.Connected(client: new EndpointSettings { Timeout = TimeSpan.FromSeconds(1) });
            pair.Client.SimulateLink(DeadLink);
            pair.PollUntil(() => pair.Client.State == ConnectionState.Disconnected);
            Assert.Equal(DisconnectReason.Timeout, pair.AtClient.Departures.Single().Reason);
        }
    }
}
