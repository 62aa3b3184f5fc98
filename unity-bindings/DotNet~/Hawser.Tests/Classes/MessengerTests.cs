using System;
using System.Collections.Generic;
using System.Linq;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class MessengerTests
    {
        [Test(Wire.Datagram, Wire.Native)]
        internal static void ConsumersComeAndGo(Wire wire)
        {
            using var duo = Make(wire).Connect();
            var texts = new List<string>();
            var deliveries = new List<Delivery>();
            void Watch(Message message) => deliveries.Add(message.Delivery);
            duo.Client.AddConsumer(Serializers.Text, texts.Add);
            duo.Client.AddConsumer(Watch);

            duo.Server.Send(duo.Player, "one", Serializers.Text);
            duo.PollUntil(() => duo.AtClient.Messages.Count == 1);
            Assert.Equal(true, duo.Client.RemoveConsumer<string>(texts.Add));
            duo.Server.Send(duo.Player, "two", Serializers.Text);
            duo.PollUntil(() => duo.AtClient.Messages.Count == 2);

            Assert.Sequence(texts, "one");
            Assert.Sequence(deliveries, Delivery.Unreliable, Delivery.Unreliable);
            Assert.Equal((true, false), (duo.Client.RemoveConsumer(Watch), duo.Client.RemoveConsumer(Watch)));
        }

        [Test(Wire.Datagram, Wire.Native)]
        internal static void AServerThatRestartsIsUnavailableAndThenAvailable(Wire wire)
        {
            using var duo = Make(wire).Connect();
            duo.Server.Dispose();
            duo.PollUntil(() => !duo.Client.IsAvailable);
            Assert.Equal(SendResult.Queued, duo.Client.Send(Bytes("into the void")));

            duo.StartServerAgain();
            duo.PollUntil(() => duo.Client.IsAvailable);
            duo.Client.Send(Bytes("back"));
            duo.PollUntil(() => duo.AtServer.Messages.Contains("back"));
            Assert.Sequence(duo.AtClient.Story, "connected", "unavailable", "available");
        }

        [Test(Wire.Datagram, Wire.Native)]
        internal static void SilenceIsATimeout(Wire wire)
        {
            using var duo = Make(wire).Connect();
            duo.Client.SimulateLink(DeadLink);
            duo.PollUntil(() => !duo.Client.IsAvailable);
            duo.Client.SimulateLink(null);
            duo.PollUntil(() => duo.Client.IsAvailable);
            Assert.Sequence(duo.Outages.Select(outage => outage.Text), "The other side stopped answering.");
        }

        [Test(Wire.Datagram, Wire.Native)]
        internal static void ItStartsOutAvailableThoughTheServerComesLater(Wire wire)
        {
            using var duo = Make(wire);
            duo.Server.Dispose();
            duo.Client.ConnectAsync(Loopback, duo.Port).Wait();
            Assert.Equal(true, duo.Client.IsAvailable);
            duo.PollUntil(() => !duo.Client.IsAvailable);
            duo.StartServerAgain();
            duo.PollUntil(() => duo.Client.IsAvailable);

            duo.Client.Disconnect();
            duo.PollUntil(() => duo.AtClient.Departures.Count > 0);
            Assert.Sequence(duo.AtClient.Story, "connected", "unavailable", "available", "disconnected");
        }

        [Test(Wire.Datagram, Wire.Native)]
        internal static void ANameThatDoesNotResolveIsUnavailableAndNoEnd(Wire wire)
        {
            // A label this long is refused by the resolver itself, so nothing leaves the machine.
            using var duo = Make(wire);
            duo.Client.Connect(new string('a', 70) + ".invalid", duo.Port);
            duo.PollUntil(() => duo.Outages.Count > 0);
            Assert.Equal(DisconnectReason.NameNotResolved, duo.Outages[0].Reason);
            Assert.Equal((true, false), (duo.Client.IsConnected, duo.Client.IsAvailable));
        }

        [Test(Wire.Datagram, Wire.Native)]
        internal static void AMissingNetworkIsReportedWithoutWaitingForAPing(Wire wire)
        {
            using var duo = Make(wire, pingMs: 60_000).Connect();
            duo.Server.Send(duo.Player, Bytes("welcome"));
            duo.PollUntil(() => duo.AtClient.Messages.Count > 0);
            duo.Client.IsNetworkReachable = false;
            duo.PollUntil(() => !duo.Client.IsAvailable);
            duo.Client.IsNetworkReachable = true;
            duo.PollUntil(() => duo.Client.IsAvailable);
            Assert.Sequence(duo.AtClient.Story, "connected", "message", "unavailable", "available");
        }

        [Test(Wire.Datagram, Wire.Native)]
        internal static void AThemeIsTheFirstByteAndTheMessagesId(Wire wire)
        {
            using var duo = new Duo<MessengerServer, Messenger>(
                () => new(new MessengerSettings(wire)), () => new(new MessengerSettings(wire) { HasThemes = true }));
            var text = new MessageType<string>(id: 1, Serializers.Text);
            var heard = new List<string>();
            duo.Server.MessageReceived += message => duo.Server.Send(message.Peer, message.Data);
            duo.Client.Router.On(text, heard.Add);
            duo.Client.Connect(Loopback, duo.Port);

            duo.Client.Send(text, "ahoy");
            duo.PollUntil(() => heard.Count > 0);
            Assert.Sequence(duo.AtServer.Messages, "\u0001ahoy");
            Assert.Sequence(heard, "ahoy");
            Assert.Throws<ArgumentOutOfRangeException>(
                () => duo.Client.Send(Bytes(""), new SendOptions { MessageId = 256 }), "0 to 255");
        }

        [Test]
        internal static void AFullServerCountsWhomItTurnsAway()
        {
            using var duo = new Duo<MessengerServer, Messenger>(
                () => new(new MessengerSettings { MaxPeers = 1 }), () => new());
            duo.Connect();
            using var late = new Messenger();
            late.Connect(Loopback, duo.Port);
            late.Send(Bytes("me too"));
            duo.PollUntil(() => duo.Server.GetStats().DroppedServerFull == 1);
            Assert.Equal(1, duo.Server.Peers.Length);
        }

        private static Duo<MessengerServer, Messenger> Make(Wire wire, int pingMs = 400)
        {
            TimeSpan ping = TimeSpan.FromMilliseconds(pingMs);
            var settings = new MessengerSettings(wire) { PingInterval = ping, PingTimeout = ping };
            return new(() => new MessengerServer(settings), () => new Messenger(settings));
        }
    }
}
