using System;
using System.Collections.Generic;
using System.Linq;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class MessagingTests
    {
        [Test]
        internal static void MessagesGoBothWays()
        {
            using Pair pair = Pair.Connected();
            pair.Server.MessageReceived += message => pair.Server.Send(message.Peer, message.Data);
            Assert.Equal(SendResult.Queued, pair.Client.Send(Bytes("ahoy 你")));
            Assert.Equal(SendResult.Queued, pair.Client.Send(default));
            pair.Client.Flush();
            pair.PollUntil(() => pair.AtClient.Messages.Count == 2);
            Assert.Sequence(pair.AtClient.Messages, "ahoy 你", "");
        }

        [Test]
        internal static void EveryOptionSurvivesARoundTrip()
        {
            using Pair pair = Pair.Connected();
            var echoes = new List<SendOptions>();
            pair.Server.MessageReceived += message => pair.Server.Send(message.Peer, message.Data, message.Options);
            pair.Client.MessageReceived += message => echoes.Add(message.Options);

            Delivery[] modes =
            {
                Delivery.ReliableOrdered, Delivery.ReliableUnordered, Delivery.Unreliable, Delivery.UnreliableSequenced,
            };
            foreach (Delivery delivery in modes)
            {
                echoes.Clear();
                pair.Client.Send(
                    Bytes("x"),
                    new SendOptions(delivery, channel: 31) { Service = 0xA1A2, MessageId = 0xB1B2, Tag = 0xC1C2C3C4 });
                pair.PollUntil(() => echoes.Count > 0);
                SendOptions echo = echoes.Single();
                Assert.Equal(
                    (delivery, 31, 0xA1A2, 0xB1B2, 0xC1C2C3C4),
                    (echo.Delivery, echo.Channel, echo.Service, echo.MessageId, echo.Tag));
            }
        }

        [Test]
        internal static void MessagesSentWhileConnectingWaitForTheConnection()
        {
            using var pair = new Pair();
            pair.Client.Connect(Loopback, pair.Port);
            Assert.Equal(SendResult.Queued, pair.Client.Send(Bytes("early")));
            pair.PollUntil(() => pair.AtServer.Messages.Count > 0);
            Assert.Sequence(pair.AtServer.Story, "connected", "message");
        }

        [Test]
        internal static void TheReceiveBufferGrowsForALargeMessage()
        {
            using Pair pair = Pair.Connected();
            string large = string.Join(",", Enumerable.Range(0, 200_000));
            pair.Preload("before", large, "after");
            Assert.Equal(3, pair.Server.Poll());
            Assert.That(
                pair.AtServer.Messages.SequenceEqual(new[] { "before", large, "after" }),
                "all three are whole and in order");
        }

        [Test]
        internal static void ReliableMessagesCrossABadLinkOnceAndInOrder()
        {
            using Pair pair = Pair.Connected();
            pair.Client.SimulateLink(new SimulatedLink
            {
                Seed = 7,
                Delay = TimeSpan.FromMilliseconds(5),
                Loss = 0.2,
                Duplicate = 0.1,
                Reorder = 0.1,
            });
            string[] sent = Enumerable.Range(0, 500).Select(number => $"{number,200}").ToArray();
            Array.ForEach(sent, text => Assert.Equal(SendResult.Queued, pair.Client.Send(Bytes(text))));
            pair.PollUntil(() => pair.AtServer.Messages.Count >= sent.Length);
            Assert.Sequence(pair.AtServer.Messages, sent);
            Assert.That(pair.Client.GetStats().DroppedByLink > 0, "the link dropped packets");
        }
    }
}
