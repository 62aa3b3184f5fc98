using System;
using System.Threading;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class AllocationTests
    {
        private const int Count = 100_000;

        [Test]
        internal static void SendsPollsEventsAndReceiptsAllocateNothing()
        {
            using var server = new HawserServer();
            using var client = new HawserClient();
            int echoes = 0, receipts = 0, sent = 0;
            server.MessageReceived += message => server.Send(message.Peer, message.Data, message.Options);
            client.MessageReceived += _ => echoes++;
            client.Delivered += _ => receipts++;
            client.ConnectAsync(Loopback, server.Listen(Loopback, 0)).Wait();
            var data = new byte[64];

            long allocated = Measure(() =>
            {
                client.Send(data, new SendOptions { Receipt = (uint)++sent, MessageId = 7 });
                server.Poll();
                client.Poll();

                // Catching up after each thousand keeps the queues from filling.
                while (sent % 1000 == 0 && (echoes < sent || receipts < sent))
                {
                    Thread.Sleep(1);
                    HawserEndpoint.PollAll();
                }
            });

            Assert.Equal(0, allocated);
            Assert.That(sent >= Count && echoes == sent && receipts == sent, "every message was echoed and confirmed");
        }

        [Test]
        internal static void AFramesOtherCallsAllocateNothing()
        {
            using var server = new HawserServer();
            using var client = new HawserClient();
            client.ConnectAsync(Loopback, server.Listen(Loopback, 0)).Wait();
            Wait.Until(() => server.Peers.Length == 1, server, client);
            var data = new byte[8];
            int healthyFrames = 0, frames = 0;

            long allocated = Measure(() =>
            {
                HawserEndpoint.PollAll();
                server.Broadcast(data, Delivery.Unreliable);
                bool healthy =
                    client.IsConnected && client.GetStats().Peers == 1 && server.GetStats(server.Peers[0]).HasValue;
                healthyFrames += healthy ? 1 : 0;
                frames++;
                HawserEndpoint.FlushAll();
            });

            Assert.Equal(0, allocated);
            Assert.Equal(frames, healthyFrames);
        }

        [Test]
        internal static void ALoadingBarAllocatesNothing()
        {
            using Pair pair = Pair.Connected(new EndpointSettings { MaxSendRate = 1000, Linger = TimeSpan.Zero });
            pair.Server.Send(pair.Player, new byte[1 << 20]);
            Wait.Until(() => pair.Client.GetReceiveProgress() != null);
            bool alwaysShown = true;

            long allocated = Measure(() => alwaysShown &=
                pair.Client.GetReceiveProgress()?.Fraction < 1 && pair.Server.GetSendProgress(pair.Player)?.Total > 0);

            Assert.Equal((0, true), (allocated, alwaysShown));
        }

        [Test]
        internal static void RefusedSendsAllocateNothing()
        {
            using Pair pair =
                Pair.Connected(client: new EndpointSettings { SendQueueSize = 4096, Linger = TimeSpan.Zero });
            var data = new byte[1000];
            pair.Client.SimulateLink(DeadLink);
            Wait.Until(() => pair.Client.Send(data) == SendResult.QueueFull);
            bool alwaysRefused = true;

            long allocated = Measure(() =>
                alwaysRefused &= pair.Client.Send(data) == SendResult.QueueFull
                    && pair.Server.Send(Peer.None, data) == SendResult.NotConnected);

            Assert.Equal(0, allocated);
            Assert.Equal(true, alwaysRefused);
        }

        [Test]
        internal static void TheMeasureNoticesAnAllocation()
        {
            Assert.That(Measure(() => GC.KeepAlive(new byte[1])) >= Count, "each array is counted");
        }

        /// <summary>The bytes that this thread allocates in <see cref="Count"/> steps, once the code is warm.</summary>
        private static long Measure(Action step)
        {
            Repeat(step, 2000);
            long before = GC.GetAllocatedBytesForCurrentThread();
            Repeat(step, Count);
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }

        private static void Repeat(Action step, int times)
        {
            for (int done = 0; done < times; done++)
            {
                step();
            }
        }
    }
}
