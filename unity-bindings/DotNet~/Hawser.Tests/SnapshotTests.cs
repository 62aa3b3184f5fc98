using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.Linq;
using Hawser.Tests.Examples;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class SnapshotTests
    {
        [Test]
        internal static void TheDeltaExampleRebuildsEveryWorldOverABadLink()
        {
            using var pair = new Pair();
            Dictionary<Peer, DeltaSender> senders = Snapshots.Serve(pair.Server);
            var (sent, world) = (new List<int[]>(), new int[History.Values]);
            var (shown, wrong, baselines) = (new List<uint>(), new List<uint>(), new List<uint>());
            Snapshots.Follow(pair.Client, (number, copy) =>
                (copy.SequenceEqual(sent[(int)number - 1]) ? shown : wrong).Add(number));
            pair.Client.MessageReceived += message =>
                baselines.Add(BinaryPrimitives.ReadUInt32LittleEndian(message.Data));
            pair.Connect();

            void TickUntil(Func<bool> condition) => pair.PollUntil(() =>
            {
                // Values also return to what they were, which a delta against the wrong world would miss.
                for (int index = sent.Count % 7; index < world.Length; index += 7)
                {
                    world[index] = (world[index] + 1 + (index % 2)) % 3;
                }

                sent.Add(world.ToArray());
                senders[pair.Player].Send(world);
                System.Threading.Thread.Sleep(3);
                return condition() || wrong.Count > 0;
            });

            var link = new SimulatedLink { Seed = 1, Loss = 0.15, Reorder = 0.05, Duplicate = 0.05 };
            link.Delay = link.ReorderDelay = TimeSpan.FromMilliseconds(5);
            pair.Client.SimulateLink(link);
            TickUntil(() => shown.Count >= 60 && baselines[^1] != 0);

            // For longer than the history reaches back.
            pair.Client.SimulateLink(DeadLink);
            int back = sent.Count + (2 * History.Length);
            TickUntil(() => sent.Count >= back);
            pair.Client.SimulateLink(link);
            int before = baselines.Count;
            TickUntil(() => shown[^1] > back + 30 && baselines[^1] > back);

            Assert.Sequence(wrong);
            Assert.That(baselines.Skip(before).Contains(0u), "it started afresh after the outage");
        }

        [Test]
        internal static void TheBudgetExampleShrinksToACapAndGrowsAgain()
        {
            using Pair pair = Pair.Connected(Snapshots.Caps());
            var budget = new Budget();
            NetworkStats stats = default;
            pair.PollUntil(() =>
            {
                Snapshots.Send(pair.Server, pair.Player, new byte[8000]);
                stats = pair.Server.GetStats(pair.Player)!.Value;
                return stats.DroppedExpired > 0;
            });

            budget.Adjust(stats);
            long shrunk = budget.Bytes;
            budget.Adjust(stats);
            Assert.That(shrunk * 30 < 100_000 && budget.Bytes > shrunk, $"it went to {shrunk}, then {budget.Bytes}");
        }

        [Test]
        internal static void TheLoadingBarFillsOnceTheCapIsRaised()
        {
            using Pair pair = Pair.Connected(Snapshots.Caps());
            var shown = new List<float>();
            var options = new SendOptions(Delivery.ReliableUnordered, 2) { Service = 3, MessageId = 4, Tag = 5 };
            pair.Server.Send(pair.Player, new byte[600_000], options);
            pair.PollUntil(() => pair.Server.GetSendProgress(pair.Player, 2)?.Done > 0);
            MessageProgress sent = pair.Server.GetSendProgress(pair.Player, 2)!.Value;
            Assert.Equal((600_000, Delivery.ReliableUnordered), (sent.Total, sent.Delivery));
            Assert.Equal((3, 4, 5u), (sent.Service, sent.MessageId, sent.Tag));

            Snapshots.RaiseCap(pair.Server, pair.Player);
            pair.PollUntil(() =>
            {
                Snapshots.ShowProgress(pair.Client, shown.Add);
                return pair.AtClient.Messages.Count > 0;
            });

            Assert.Sequence(shown.OrderBy(share => share), shown.ToArray());
            Assert.That(shown[0] > 0 && shown[0] < shown[^1] && shown[^1] < 1, "the bar has moved");
            Assert.Equal(null, pair.Client.GetReceiveProgress(2));
        }

        [Test]
        internal static void WithNoConnectionThereIsNoProgressAndNoCap()
        {
            using var pair = new Pair();
            Assert.Equal((null, null), (pair.Client.GetSendProgress(), pair.Server.GetReceiveProgress(new Peer(7))));
            Assert.Equal((false, false), (pair.Client.SetMaxSendRate(5000), pair.Server.SetMaxSendRate(Peer.None, 0)));
            using var old = new HawserClient(new EndpointSettings(Wire.AckUdp));
            Assert.Refused(HawserStatus.Unsupported, "the ack wire", () => old.SetMaxSendRate(5000));
            Assert.Refused(HawserStatus.Unsupported, "the ack wire", () => old.GetReceiveProgress());
        }

        [Test]
        internal static void APolicerDropsWhatAQueueWouldHoldAndAStallOnlyDelays()
        {
            using Pair pair = Pair.Connected();
            TimeSpan interval = TimeSpan.FromMilliseconds(301), stall = TimeSpan.FromMilliseconds(300);
            var clock = System.Diagnostics.Stopwatch.StartNew();
            pair.Server.SimulateLink(new SimulatedLink { StallLength = stall, StallInterval = interval });
            System.Threading.Thread.Sleep(5);
            Snapshots.Send(pair.Server, pair.Player, new byte[100]);
            pair.PollUntil(() => pair.AtClient.Messages.Count > 0);
            Assert.That(clock.Elapsed >= stall && pair.Server.GetStats().DroppedByLink == 0, "it was held, not lost");

            var policer = new SimulatedLink { PolicerSize = 2000, QueueLength = TimeSpan.FromSeconds(60) };
            Assert.Refused(HawserStatus.InvalidArgument, "needs a rate", () => pair.Server.SimulateLink(policer));
            policer.KilobitsPerSecond = 8;
            pair.Server.SimulateLink(policer);
            Snapshots.Send(pair.Server, pair.Player, new byte[5000]);
            pair.PollUntil(() => pair.Server.GetStats().DroppedByLink > 0);
        }
    }
}
