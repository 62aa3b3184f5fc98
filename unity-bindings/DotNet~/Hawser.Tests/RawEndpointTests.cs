using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class RawEndpointTests
    {
        [Test]
        internal static void OneEndpointCanListenAndConnect()
        {
            using Pair pair = new();
            using var raw = new RawEndpoint(new EndpointSettings { MaxPeers = 2 });
            Peer outgoing = raw.Connect(Loopback, pair.Port);
            pair.Client.Connect(Loopback, raw.Listen(Loopback, 0), new ConnectOptions { ServerKey = raw.PublicKey });
            Peer incoming = Take(raw, 2).Select(each => each.Peer).Single(peer => peer != outgoing);
            Assert.Refused(HawserStatus.Limit, "limit of 2", () => raw.Connect(Loopback, pair.Port));

            var results = new SendResult[3];
            raw.SendToMany(new[] { incoming, new Peer(999), outgoing }, Bytes("both"), default, results);
            Assert.Sequence(results, SendResult.Queued, SendResult.NotConnected, SendResult.Queued);
            pair.PollUntil(() => pair.AtClient.Messages.Contains("both") && pair.AtServer.Messages.Contains("both"));

            Assert.Equal(true, raw.Disconnect(outgoing));
            Assert.Sequence(
                Take(raw, 1), (EventKind.Disconnected, outgoing, HawserLibrary.Describe(DisconnectReason.Closed)));
        }

        [Test]
        internal static void ABatchWithNoRoomGrowsAndKeepsTheOrder()
        {
            using Pair pair = new();
            using var raw = new RawEndpoint();
            pair.Client.Connect(Loopback, raw.Listen(Loopback, 0));
            string[] sent = { "", "a", new string('b', 70_000), "c" };
            Array.ForEach(sent, text => pair.Client.Send(Bytes(text)));
            Assert.Sequence(Take(raw, 1 + sent.Length).Skip(1).Select(each => each.Text), sent);
        }

        [Test]
        internal static void SendingToManyAfterDisposalReachesNobody()
        {
            var raw = new RawEndpoint();
            raw.Dispose();
            var results = new SendResult[2];
            raw.SendToMany(new[] { new Peer(1), new Peer(2) }, default, default, results);
            Assert.Sequence(results, SendResult.NotConnected, SendResult.NotConnected);
        }

        private static List<(EventKind Kind, Peer Peer, string Text)> Take(RawEndpoint raw, int count)
        {
            var events = new List<(EventKind, Peer, string)>();
            var batch = new EventBatch(capacity: 2, bufferSize: 0);
            Wait.Until(() =>
            {
                raw.Poll(batch);
                for (int index = 0; index < batch.Count; index++)
                {
                    events.Add((batch[index].Kind, batch[index].Peer, Encoding.UTF8.GetString(batch[index].Data)));
                }

                return events.Count >= count;
            });
            return events;
        }
    }
}
