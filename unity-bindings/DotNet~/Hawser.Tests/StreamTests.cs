using System;
using System.Collections.Generic;
using System.IO;
using System.Net.Sockets;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class StreamTests
    {
        [Test]
        internal static void EachFramingReadsAndWritesItsOwnBytes()
        {
            AssertEchoed(Framing.LengthField(2, bigEndian: false), "\u0002\0hi");
            AssertEchoed(Framing.LengthField(4, bigEndian: true, adjustment: -4), "\0\0\0\u0006hi");
            AssertEchoed(Framing.LengthField(2, bigEndian: true, strip: 4), "\0\u0004\0\u0007hi", id: 7);
            AssertEchoed(Framing.LengthField(2, bigEndian: true, magic: Bytes("GAME")), "GAME\0\u0002hi");
            AssertEchoed(Framing.LengthField(1, bigEndian: false, offset: 4), "\u0007\0\0\0\u0002hi", tag: 7);
            AssertEchoed(Framing.LengthField(3, bigEndian: true, offset: 1), "\u0007\0\0\u0002hi", id: 7);
            AssertEchoed(Framing.Delimiter("\r\n"), "hi\r\n");
            AssertEchoed(Framing.Delimiter(new byte[] { 0 }), "hi\0");
        }

        [Test]
        internal static void AClientDoesNotGoAroundARoute()
        {
            using var server = new HawserServer(new EndpointSettings(Wire.Stream));
            using var client = new HawserClient(new EndpointSettings(Wire.Stream));
            int port = server.Listen("127.0.0.1", 0);
            using (Hawser.Sockets.Gateway.Route($"127.0.0.1:{port}", "127.0.0.1:1"))
            {
                Assert.Throws<InvalidOperationException>(() => client.Connect("127.0.0.1", port), "plain text");
                Assert.Throws<InvalidOperationException>(() => client.Connect($" 127.0.0.1:{port}"), "plain text");
            }

            client.ConnectAsync("127.0.0.1", port).GetAwaiter().GetResult();
        }

        [Test]
        internal static void EachSideFinishesByItself()
        {
            var settings = new EndpointSettings(Wire.Stream) { Framing = Framing.Delimiter(";"), HalfOpen = true };
            using Pair pair = Pair.Connected(settings, settings);
            pair.Server.PeerFinished += peer =>
            {
                pair.Server.Send(peer, Bytes("answer"));
                pair.Server.Finish(peer);
            };
            pair.Client.Send(Bytes("question"));
            Assert.Equal(true, pair.Client.Finish());
            Assert.Equal(SendResult.NotConnected, pair.Client.Send(Bytes("late")));
            pair.PollUntil(() => pair.AtClient.Departures.Count + pair.AtServer.Departures.Count == 2);
            Assert.Sequence(pair.AtServer.Messages, "question");
            Assert.Sequence(pair.AtClient.Messages, "answer");
            Assert.Equal(DisconnectReason.ClosedByPeer, pair.AtClient.Departures[0].Reason);
        }

        [Test]
        internal static void APausedClientsQueueDrainsOnceItIsResumed()
        {
            using Pair pair = Pair.Connected(new EndpointSettings { ReceiveQueueSize = 1024 });
            int drained = 0;
            pair.Client.Drained += _ => drained++;
            Assert.Equal((true, true), (pair.Client.WatchQueue(), pair.Server.Pause(pair.Player)));
            for (int count = 0; count < 50; count++)
            {
                pair.Client.Send(new byte[100]);
            }

            Assert.Equal(false, pair.Client.WatchQueue());
            int polls = 0;
            pair.PollUntil(() => pair.AtServer.Messages.Count > 0 && ++polls > 30);
            Assert.That(pair.AtServer.Messages.Count < 12 && drained == 0, "the client is held back");

            pair.Server.Resume(pair.Player);
            pair.PollUntil(() => pair.AtServer.Messages.Count == 50 && drained == 1);
        }

        [Test]
        internal static void WhatCannotWorkIsRefusedByName()
        {
            Assert.Throws<ArgumentException>(() => Framing.Delimiter("123456789"), "delimiter is 9 bytes");
            Assert.Throws<ArgumentOutOfRangeException>(() => Framing.LengthField(2, true, offset: -1), "offset is -1");
            SettingsTests.AssertRefused("delimiter_size is 0", new(Wire.Stream) { Framing = Framing.Delimiter("") });
            SettingsTests.AssertRefused(
                "length_width is 8", new(Wire.Stream) { Framing = Framing.LengthField(8, bigEndian: true) });
            var settings = new EndpointSettings { Framing = Framing.Delimiter(";") };
            Assert.Refused(HawserStatus.Unsupported, "for the stream wire", () => new HawserClient(settings).Dispose());
        }

        /// <summary>The frame holds the body "hi".</summary>
        private static void AssertEchoed(Framing framing, string frame, ushort id = 0, uint tag = 0)
        {
            using var server = new HawserServer(new EndpointSettings(Wire.Stream) { Framing = framing });
            var labels = new List<(ushort, uint)>();
            server.MessageReceived += message =>
            {
                labels.Add((message.MessageId, message.Tag));
                server.Send(message.Peer, message.Data, new SendOptions { MessageId = id, Tag = tag });
                server.Disconnect(message.Peer);
            };
            using var plain = new TcpClient(Loopback, server.Listen(Loopback, 0));
            plain.ReceiveTimeout = (int)Wait.Patience.TotalMilliseconds;
            plain.GetStream().Write(Bytes(frame));
            Wait.Until(() => labels.Count > 0, server);
            Assert.Sequence(labels, (id, tag));
            using var reader = new StreamReader(plain.GetStream());
            Assert.Equal(frame, reader.ReadToEnd());
        }
    }
}
