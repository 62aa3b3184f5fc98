using System;
using System.Collections.Generic;
using System.Net;
using System.Net.Sockets;
using Google.Protobuf;
using Hawser.Tests.Support;

namespace Hawser.Tests
{
    internal static class ProtobufTests
    {
        private const string Loopback = "127.0.0.1";

        private static readonly MessageType<Score> s_score = new(7, Score.Parser.ToSerializer());

        [Test]
        internal static void TheObservedCommandIsWrittenAndRead()
        {
            byte[] observed = { 0x0d, 0x00, 0x03, 0x00, 0x21, 0x01, 0x00, 0x00, 0x00, 0x00, 0x08, 0x96, 0x01 };
            using var listener = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
            listener.Bind(new IPEndPoint(IPAddress.Loopback, 0));
            listener.Listen(1);
            using var client = new CommandClient();
            var shown = new List<int>();
            client.Connect(Loopback, ((IPEndPoint)listener.LocalEndPoint!).Port);
            ProtobufExample.Run(client, shown.Add);

            using Socket accepted = listener.Accept();
            Wait.Until(() => accepted.Available >= observed.Length, client);
            var written = new byte[accepted.Available];
            accepted.Receive(written);
            Assert.Sequence(written, observed);

            accepted.Send(observed);
            Wait.Until(() => shown.Count > 0, client);
            Assert.Sequence(shown, 150);
        }

        [Test(Wire.CommandTcp, Wire.CommandUdp, Wire.Native)]
        internal static void CommandsOfAnySizeGoBothWays(Wire wire)
        {
            using var server = new CommandServer(new CommandSettings(wire));
            using var client = new CommandClient(new CommandSettings(wire));
            var type = new MessageType<Score>(2, 5, s_score.Serializer);
            var echoes = new List<(Score, uint)>();
            server.Router.On(type, (score, message) => server.Send(message.Peer, 2, 5, score, message.Tag));
            client.Router.On(type, (score, message) => echoes.Add((score, message.Tag)));
            client.Connect(Loopback, server.Listen(Loopback, 0));

            var large = new Score { Points = -1, Player = new string('你', 5000) };
            (Score, uint)[] sent = { (new Score(), 1), (large, 2) };
            Array.ForEach(sent, each => client.Send(2, 5, each.Item1, each.Item2));
            Wait.Until(() => echoes.Count == 2, server, client);
            Assert.Sequence(echoes, sent);
        }

        [Test(Wire.AckUdp, Wire.Native)]
        internal static void ACutOffBodyIsReportedAndTheNextArrives(Wire wire)
        {
            using var server = new AckServer(new AckSettings(wire));
            using var client = new AckClient(new AckSettings(wire));
            var failures = new List<Type>();
            var echoes = new List<int>();
            server.Router.ParseFailed += (error, _) => failures.Add(error.GetType());
            server.Router.On(s_score, (score, message) => server.Send(message.Peer, 7, score));
            client.Router.On(s_score, score => echoes.Add(score.Points));
            client.Connect(Loopback, server.Listen(Loopback, 0));

            client.Send(7, new byte[] { 0x08, 0x96 });
            client.Send(7, new Score { Points = 3 });
            Wait.Until(() => echoes.Count > 0, server, client);
            Assert.Sequence(failures, typeof(InvalidProtocolBufferException));
            Assert.Sequence(echoes, 3);
        }
    }
}
