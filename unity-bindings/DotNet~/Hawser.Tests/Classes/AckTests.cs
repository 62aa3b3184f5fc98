using System;
using System.Collections.Generic;
using System.Linq;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class AckTests
    {
        [Test(Wire.AckUdp, Wire.Native)]
        internal static void MessagesGoByIdAndUnreliablyWithThePlayersId(Wire wire)
        {
            using var duo = Make(wire, playerId: 42).Connect();
            var seen = new List<(int, uint, Delivery)>();
            void Note(Message message) => seen.Add((message.MessageId, message.Tag, message.Delivery));
            duo.Server.MessageReceived += Note;
            duo.Client.MessageReceived += Note;

            duo.Client.Send(5, Bytes("up"));
            duo.PollUntil(() => seen.Count == 1);
            duo.Server.Send(duo.Player, 6, "down", Serializers.Text);
            duo.Server.Broadcast(Bytes("of another"), new SendOptions { MessageId = 7, Tag = 99 });
            duo.PollUntil(() => seen.Count == 3);

            const Delivery Unreliable = Delivery.Unreliable;
            Assert.Sequence(seen, (5, 42u, Unreliable), (6, 42u, Unreliable), (7, 99u, Unreliable));
            Assert.Sequence(duo.AtClient.Messages, "down", "of another");
            Assert.Equal(42ul, duo.Server.GetPeerInfo(duo.Player)!.PlayerId);
        }

        [Test(Wire.AckUdp, Wire.Native)]
        internal static void AnIdSetAfterConnectingReachesTheServerWithoutAMessage(Wire wire)
        {
            using var duo = Make(wire, playerId: 0).Connect();
            duo.Client.PlayerId = 7;
            duo.PollUntil(() => duo.Server.GetPeerInfo(duo.Player)!.PlayerId == 7);

            uint tag = 0;
            duo.Server.Router.On(1, message => tag = message.Tag);
            duo.Client.Send(1, Bytes("logged in"));
            duo.PollUntil(() => tag != 0);
            Assert.Equal(7u, tag);
            Assert.Sequence(duo.AtServer.Story, "connected", "message", "message");
        }

        [Test(Wire.AckUdp, Wire.Native)]
        internal static void BothEndsHearOfLossByIdWithoutAskingForReceipts(Wire wire)
        {
            using var duo = Make(wire).Connect();
            var lost = new List<string>();
            duo.Client.Router.OnLost(8, receipt => lost.Add($"client {receipt.MessageId}, receipt {receipt.Id}"));
            duo.Server.Router.OnLost(9, receipt => lost.Add($"server {receipt.MessageId}, receipt {receipt.Id}"));
            duo.Client.SimulateLink(DeadLink);
            duo.Client.Send(8, Bytes("gone"));
            duo.Server.Send(duo.Player, 9, Bytes("gone"));
            duo.PollUntil(() => duo.Client.GetStats().MessagesSent == 2 && duo.Server.GetStats().MessagesSent == 1);

            // By a few packets later, both messages have left and been dropped.
            long dropped = duo.Client.GetStats().DroppedByLink;
            duo.PollUntil(() => duo.Client.GetStats().DroppedByLink >= dropped + 6);
            duo.Client.SimulateLink(null);

            duo.PollUntil(() => lost.Count == 2);
            Assert.Sequence(lost.OrderBy(line => line), "client 8, receipt 0", "server 9, receipt 0");
            Assert.Sequence(duo.AtClient.Departures);
        }

        [Test(Wire.AckUdp, Wire.Native)]
        internal static void OnlyAReceiptThatWasAskedForIsDelivered(Wire wire)
        {
            using var duo = Make(wire).Connect();
            duo.Client.Send(1, Bytes("plain"), Delivery.ReliableUnordered);
            duo.Client.Send(Bytes("watched"), new SendOptions(Delivery.ReliableUnordered) { Receipt = 5 });
            duo.PollUntil(() => duo.AtClient.Delivered.Count > 0);
            Assert.Sequence(duo.AtClient.Delivered.Select(receipt => receipt.Id), 5u);
        }

        [Test(Wire.AckUdp, Wire.Native)]
        internal static void RoundTripAndLossAreReportedAsTheyChange(Wire wire)
        {
            using var duo = Make(wire).Connect();
            (TimeSpan roundTrip, double loss) = (default, 0);
            duo.Client.RoundTripChanged += now => roundTrip = now;
            duo.Client.LossChanged += now => loss = now;
            duo.Client.SimulateLink(new SimulatedLink { Delay = TimeSpan.FromMilliseconds(20), Loss = 0.2 });
            duo.PollUntil(() =>
                duo.Client.Send(1, Bytes("tick")) == SendResult.Queued && roundTrip.TotalMilliseconds > 30 && loss > 0);
            Assert.That(loss <= 1, "loss is a share");
        }

        [Test(Wire.AckUdp, Wire.Native)]
        internal static void ASilentServerTimesOutAndThenDisconnects(Wire wire)
        {
            using var duo = Make(wire, timeoutMs: 1000).Connect();
            duo.PollUntil(() => duo.Client.GetStats().PacketsReceived > 0);
            duo.Client.TimedOut += ending => duo.AtClient.Story.Add(ending.Reason.ToString());
            duo.Client.SimulateLink(DeadLink);
            duo.PollUntil(() => duo.AtClient.Departures.Count > 0);
            Assert.Sequence(duo.AtClient.Story, "connected", "Timeout", "disconnected");
        }

        [Test]
        internal static void ABadLinkSuggestsASlowerRate()
        {
            using var duo = Make(Wire.AckUdp).Connect();
            var states = new List<(bool, int)>();
            duo.Client.LinkStateChanged += state => states.Add((state.IsGood, state.SuggestedSendRate));
            duo.Client.SimulateLink(DeadLink);
            duo.PollUntil(() => states.Count > 0);
            Assert.Sequence(states, (false, 15));
        }

        [Test]
        internal static void HeartbeatsCanStartAfterConnecting()
        {
            using var duo = new Duo<AckServer, AckClient>(
                () => new(), () => new(new AckSettings { Heartbeats = false }));
            duo.Client.ConnectAsync(Loopback, duo.Port).Wait();
            Assert.Equal(0, duo.Client.GetStats().PacketsSent);
            duo.Client.Heartbeats = true;
            duo.PollUntil(() => duo.AtServer.Arrivals.Count > 0);
            Assert.Sequence(duo.AtServer.Story, "connected");
        }

        [Test]
        internal static void ATokensIdOverridesTheOneThatAClientClaims()
        {
            SecretKey key = SecretKey.Generate();
            using var duo = new Duo<AckServer, AckClient>(
                () => new(new AckSettings(Wire.Native) { TokenKey = key }), () => new(new AckSettings(Wire.Native)));
            var token = ConnectToken.Issue(key, duo.Server.PublicKey, playerId: 42, TimeSpan.FromMinutes(1));
            uint tag = 0;
            duo.Server.Router.On(1, message => tag = message.Tag);
            duo.Client.ConnectAsync(Loopback, duo.Port, new ConnectOptions { Token = token }).Wait();
            duo.Client.PlayerId = 7;
            duo.Client.Send(1, Bytes("move"), Delivery.ReliableOrdered);
            duo.PollUntil(() => tag != 0);
            Assert.Equal((42u, 42ul), (tag, duo.Server.GetPeerInfo(duo.Player)!.PlayerId));
        }

        [Test]
        internal static void WhatTheAckWireCannotDoIsRefusedByName()
        {
            using var duo = Make(Wire.AckUdp).Connect();
            Assert.Refused(HawserStatus.TooLarge, "1010", () => duo.Client.Send(1, new byte[1011]));
            Assert.Refused(
                HawserStatus.Unsupported, "Ordered", () => duo.Client.Send(1, Bytes(""), Delivery.ReliableOrdered));
        }

        // The long timeout outlasts the dead links of the tests.
        private static Duo<AckServer, AckClient> Make(Wire wire, uint playerId = 1, int timeoutMs = 15_000)
        {
            var settings = new AckSettings(wire)
            {
                PlayerId = playerId,
                Timeout = TimeSpan.FromMilliseconds(timeoutMs),
                KeepAlive = TimeSpan.FromMilliseconds(50),
            };
            return new(() => new AckServer(settings), () => new AckClient(settings));
        }
    }
}
