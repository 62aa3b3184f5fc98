using System;
using System.Collections.Generic;
using System.Linq;
using Hawser.OldPrograms;
using Hawser.Tests.Support;
using OldThemes = Hawser.OldPrograms.Themes;

namespace Hawser.Tests.OldPrograms
{
    internal static class OldDatagramTests
    {
        private const string Greeting = "Ahoy, 世界";

        private static readonly SendOptions s_text = new() { MessageId = OldThemes.Text };

        [Test]
        internal static void AMessengerIsThankedByTheSampleServer()
        {
            using var server = new OldDatagramServer();
            using var messenger = new Messenger(new MessengerSettings { HasThemes = true });
            List<string?> atServer = new(), atMessenger = new();
            server.Received += (_, datagram) => atServer.Add(OldThemes.DecodeText(datagram));
            messenger.AddConsumer(Serializers.Text, atMessenger.Add);

            messenger.Connect(Pair.Loopback, server.Port);
            messenger.Send(Greeting, Serializers.Text, s_text);
            Frames.Until(() => atMessenger.Count > 0, messenger, server.Update);
            Assert.Sequence(atServer, Greeting);
            Assert.Sequence(atMessenger, OldDatagramServer.Answer);
        }

        [Test]
        internal static void AServerThanksTheSampleClient()
        {
            using var server = new MessengerServer(new MessengerSettings { HasThemes = true });
            using var client = new OldDatagramClient(server.Listen(Pair.Loopback, 0));
            var atServer = new Recorder(server);
            var atClient = new List<string?>();
            server.Router.On(OldThemes.Text, message => server.Send(message.Peer, "Thanks!", Serializers.Text, s_text));
            client.Received += datagram => atClient.Add(OldThemes.DecodeText(datagram));

            client.Send(OldThemes.EncodeText(Greeting));
            Frames.Until(() => atClient.Count > 0, server, client.Update);
            Assert.Sequence(atServer.Messages, Greeting);
            Assert.Sequence(atClient, "Thanks!");
        }

        [Test]
        internal static void AMessengerSeesAnOldServerGoAndComeBack()
        {
            var pingTime = TimeSpan.FromMilliseconds(50);
            var settings = new MessengerSettings { PingInterval = pingTime, PingTimeout = pingTime };
            using var server = new OldDatagramServer();
            using var messenger = new Messenger(settings);
            var atMessenger = new Recorder(messenger);
            var changes = new List<bool>();
            messenger.Available += _ => changes.Add(true);
            messenger.Unavailable += _ => changes.Add(false);
            messenger.Connect(Pair.Loopback, server.Port);

            // A server that is not updated answers nothing.
            Wait.Until(() => changes.Count > 0, messenger);
            Assert.That(!messenger.IsAvailable, "the server is unavailable");
            Frames.Until(() => changes.Count > 1 && server.PingsAnswered >= 5, messenger, server.Update);

            AssertAlternate(changes);
            Assert.Sequence(atMessenger.Story, "connected");
        }

        [Test]
        internal static void AnOldClientSeesAServerGoAndComeBack()
        {
            using var server = new MessengerServer();
            using var client = new OldDatagramClient(server.Listen(Pair.Loopback, 0));
            client.PingAfterMs = client.PingTimeoutMs = 50;
            var atServer = new Recorder(server);
            var changes = new List<bool>();
            client.AvailabilityChanged += changes.Add;

            server.SimulateLink(Pair.DeadLink);
            Frames.Until(() => changes.Count > 0, server, client.Update);
            server.SimulateLink(null);
            Frames.Until(() => client.PingsAnswered >= 3, server, client.Update);

            AssertAlternate(changes);
            Assert.Sequence(atServer.Messages);
        }

        [Test]
        internal static void ALongerDatagramThatStartsWithZeroIsTheGames()
        {
            using var server = new MessengerServer();
            using var client = new OldDatagramClient(server.Listen(Pair.Loopback, 0));
            var echoes = new List<byte[]>();
            server.MessageReceived += message => server.Send(message.Peer, message.Data);
            client.Received += echoes.Add;

            client.Send(new byte[2]);
            client.Send(new byte[OldThemes.MaxDatagramSize]);
            Frames.Until(() => echoes.Count == 2, server, client.Update);
            Assert.Sequence(echoes.Select(echo => echo.Length), 2, OldThemes.MaxDatagramSize);
        }

        [Test]
        internal static void ADatagramSocketTalksToTheSampleServer()
        {
            using var server = new OldDatagramServer();
            using var socket = new DatagramSocket(Pair.Loopback, 0);
            var answers = new List<(string?, int)>();
            socket.Received += (data, sender) => answers.Add((OldThemes.DecodeText(data.ToArray()), sender.Port));

            socket.Send(OldThemes.EncodeText(Greeting), Pair.Loopback, server.Port);
            Frames.Until(() => answers.Count > 0, socket, server.Update);
            Assert.Sequence(answers, (OldDatagramServer.Answer, server.Port));
        }

        /// <summary>On a busy machine a server may go missing again, but each event must be a change.</summary>
        private static void AssertAlternate(List<bool> changes)
        {
            Assert.That(changes.Count >= 2, "the server went and came back");
            Assert.Sequence(changes, changes.Select((_, index) => index % 2 == 1).ToArray());
        }
    }
}
