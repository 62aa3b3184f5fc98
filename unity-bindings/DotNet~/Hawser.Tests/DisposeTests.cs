using System;
using System.Threading;
using System.Threading.Tasks;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class DisposeTests
    {
        [Test]
        internal static void DisposingTellsThePeerAndFreesThePort()
        {
            using Pair pair = Pair.Connected();
            pair.Server.Send(pair.Player, Bytes("closing"));
            pair.Server.Dispose();
            pair.PollUntil(() => pair.AtClient.Departures.Count > 0);
            Assert.Sequence(pair.AtClient.Messages, "closing");
            Assert.Equal(DisconnectReason.PeerShutDown, pair.AtClient.Departures[0].Reason);

            using var successor = new HawserServer();
            Assert.Equal(pair.Port, successor.Listen(Loopback, pair.Port));
        }

        [Test]
        internal static void AfterwardsAFramesCallsAreHarmlessAndSettingUpThrows()
        {
            using Pair pair = Pair.Connected();
            pair.Dispose();

            Assert.Equal(
                (true, ConnectionState.Disconnected, 0),
                (pair.Client.IsDisposed, pair.Client.State, pair.Server.Peers.Length));
            Assert.Equal(0, pair.Client.Poll());
            Assert.Equal(SendResult.NotConnected, pair.Client.Send(Bytes("x")));
            Assert.Equal(false, pair.Server.Disconnect(pair.Player));
            Assert.Equal(0, pair.Client.GetStats().PacketsSent);
            pair.Client.Flush();
            pair.Client.Disconnect();

            Assert.Throws<ObjectDisposedException>(() => pair.Client.Connect(Loopback, pair.Port));
            Assert.Throws<ObjectDisposedException>(() => pair.Server.Listen(Loopback, 0));
            Assert.Throws<ObjectDisposedException>(() => pair.Server.SimulateLink(null));
        }

        [Test]
        internal static void DisposingWhileOtherThreadsUseTheEndpointIsSafe()
        {
            for (int round = 0; round < 20; round++)
            {
                using Pair pair = Pair.Connected(client: new EndpointSettings { Linger = TimeSpan.Zero });
                using var started = new CountdownEvent(2);
                void Use()
                {
                    started.Signal();
                    while (pair.Client.Send(Bytes("x")) != SendResult.NotConnected)
                    {
                        pair.Client.Poll();
                        pair.Client.Flush();
                        pair.Client.GetStats();
                        pair.Client.GetServerInfo();
                    }
                }

                Task[] users = { OnNewThread(Use), OnNewThread(Use) };
                started.Wait();
                Task.WaitAll(OnNewThread(pair.Client.Dispose), OnNewThread(pair.Client.Dispose));
                Task.WaitAll(users);
                Assert.Equal(true, pair.Client.IsDisposed);
            }
        }

        [Test]
        internal static void DisposeAllEndsEverythingAndASecondStartWorks()
        {
            using Pair pair = Pair.Connected();
            using var raw = new RawEndpoint();
            HawserEndpoint.DisposeAll();
            Assert.Equal((true, true), (pair.Server.IsDisposed, pair.Client.IsDisposed));
            Assert.Throws<ObjectDisposedException>(() => raw.Listen(Loopback, 0));

            using var again = new Pair();
            Assert.Equal(pair.Port, again.Server.Listen(Loopback, pair.Port));
            again.Connect();
        }

        private static Task OnNewThread(Action work) =>
            Task.Factory.StartNew(work, CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default);
    }
}
