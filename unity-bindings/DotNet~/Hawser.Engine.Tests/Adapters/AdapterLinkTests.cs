using System;
using System.Threading;
using Hawser.Adapters;
using Hawser.Tests.Support;

namespace Hawser.Tests.Adapters
{
    internal static class AdapterLinkTests
    {
        [Test]
        internal static void TheCapsAndTheSimulatorsLimitsTakeEffect() => Node.WithEach(match =>
        {
            match.Server.Settings.MaxTotalSendRate = 4000;
            Assert.Equal(4000, match.Server.Settings.ForServer(1).MaxTotalSendRate);
            Node client = match.Join(node => node.Settings.MaxSendRate = 5000);
            Assert.That(client.GetStats().Bandwidth <= 5000, "the client keeps to its cap");

            var simulator = new TransportSimulator { Enabled = true, PolicerKilobytes = 20, StallMs = 300 };
            Assert.Equal(0, simulator.ToLink()!.PolicerSize);
            simulator.KilobitsPerSecond = 1000;
            SimulatedLink link = simulator.ToLink()!;
            Assert.Equal((1000, 20_000), (link.KilobitsPerSecond, link.PolicerSize));
            Assert.Equal(TimeSpan.FromMilliseconds(300), link.StallLength);
        });

        [Test]
        internal static void UnderOverloadOldBatchesAreDroppedAndNotSentLate() => Node.WithEach(match =>
        {
            const int Count = 200;
            Node client = match.Join(node => node.Settings.MaxSendRate = 50_000);
            SendInFrames(match, client, Count, size: 1100);
            int inTime = match.Server.Manager.ReceivedCount;
            match.Player.RunUntil(() => match.Server.Manager.ReceivedCount + client.GetStats().DroppedExpired == Count);

            // The cap lets 44 through in a second.
            int late = match.Server.Manager.ReceivedCount - inTime;
            Assert.That(inTime > 0 && late < 22, $"{inTime} came while it sent, and {late} afterwards");
        });

        [Test]
        internal static void MirrorsLargeUnreliableMessagesAreRepaired()
        {
            using var match = new Match<Node>(() => new MirrorNode());
            Node client = match.Join(node =>
            {
                TransportSimulator link = node.Settings.Simulator;
                (link.Enabled, link.DelayMs, link.JitterMs, link.LossPercent) = (true, 0, 0, 5);
            });
            SendInFrames(match, client, count: 100, size: 20_000);
            int before = match.Server.Manager.ReceivedCount;
            SendInFrames(match, client, count: 100, size: 20_000);

            // Without repair, four in ten would.
            int arrived = match.Server.Manager.ReceivedCount - before;
            Assert.That(arrived > 70, $"{arrived} of 100 arrived");
        }

        private static void SendInFrames(Match<Node> match, Node client, int count, int size)
        {
            for (int sent = 0; sent < count; sent++)
            {
                client.Manager.Send(0, new byte[size], client.Unreliable);
                Thread.Sleep(TimeSpan.FromMilliseconds(4));
                match.Player.RunFrame();
            }
        }
    }
}
