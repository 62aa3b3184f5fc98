using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class PollTests
    {
        [Test]
        internal static void OnePollIsBoundedAndTheRestWait()
        {
            using Pair pair = Pair.Connected();
            string[] flood =
                Enumerable.Range(0, HawserEndpoint.DefaultMaxEvents + 500).Select(number => $"{number}").ToArray();
            pair.Preload(flood);
            Assert.Equal(3, pair.Server.Poll(maxEvents: 3));
            Assert.Equal(HawserEndpoint.DefaultMaxEvents, pair.Server.Poll());
            Assert.Equal(497, pair.Server.Poll());
            Assert.Sequence(pair.AtServer.Messages, flood);
        }

        [Test]
        internal static void APollEndsThoughMessagesNeverStopComing()
        {
            using Pair pair = Pair.Connected();
            pair.Server.MessageReceived += _ => pair.Preload("another");
            pair.Preload("first");
            Assert.Equal(20, pair.Server.Poll(maxEvents: 20));
        }

        [Test]
        internal static void UnknownEventKindsAreIgnored()
        {
            using Pair pair = Pair.Connected();
            pair.Preload("from the future", "b");
            RelabelNextEvent(pair.Server, (EventKind)1000);
            Assert.Equal(2, pair.Server.Poll());
            Assert.Sequence(pair.AtServer.Messages, "b");
        }

        [Test]
        internal static void AvailabilityEventsReachTheirHandlers()
        {
            using Pair pair = Pair.Connected();
            var seen = new List<(string, Peer)>();
            pair.Server.Available += peer => seen.Add(("available", peer));
            pair.Server.Unavailable += outage => seen.Add(("unavailable", outage.Peer));
            pair.Preload("a", "b");
            RelabelNextEvent(pair.Server, EventKind.Unavailable);
            RelabelNextEvent(pair.Server, EventKind.Available);
            pair.Server.Poll();
            Assert.Sequence(seen, ("unavailable", pair.Player), ("available", pair.Player));
        }

        [Test]
        internal static void PollAllReachesEveryEndpointThoughOneThrows()
        {
            using Pair first = Pair.Connected(), second = Pair.Connected();
            first.Server.MessageReceived += _ => throw new FormatException();
            first.Preload("a");
            second.Preload("b");
            Assert.Throws<FormatException>(HawserEndpoint.PollAll);
            Assert.Sequence(second.AtServer.Messages, "b");
        }

        [Test]
        internal static void FlushAllSendsForThreadlessEndpoints()
        {
            using Pair pair = Pair.Connected(client: new EndpointSettings { Threadless = true });
            pair.Client.Send(Bytes("flushed"));
            Wait.Until(
                () =>
                {
                    HawserEndpoint.FlushAll();
                    return pair.AtServer.Messages.Count > 0;
                },
                pair.Server);
            Assert.Sequence(pair.AtServer.Messages, "flushed");
        }

        [Test]
        internal static void ThreadsThatSendAndPollAtOnceKeepEachSendersOrder()
        {
            const int Threads = 3, Each = 2000;
            using Pair pair = Pair.Connected();
            Parallel.For(0, Threads, thread =>
            {
                for (int number = 0; number < Each; number++)
                {
                    Assert.Equal(SendResult.Queued, pair.Client.Send(Bytes($"{thread}:{number}")));
                    pair.Server.Poll();
                }
            });

            pair.PollUntil(() => pair.AtServer.Messages.Count >= Threads * Each);
            foreach (IGrouping<char, string> sender in pair.AtServer.Messages.GroupBy(text => text[0]))
            {
                Assert.Sequence(sender, Enumerable.Range(0, Each).Select(number => $"{sender.Key}:{number}").ToArray());
            }
        }

        // The native wire raises no such events, so a real one is changed on its way to the handlers.
        private static void RelabelNextEvent(HawserEndpoint endpoint, EventKind kind) =>
            Assert.NotNull(endpoint.Inbox.ReadAhead()).Events[0].kind = (uint)kind;
    }
}
