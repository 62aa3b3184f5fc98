using System;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class ConnectAsyncTests
    {
        [Test]
        internal static async Task ItCompletesWithNobodyPollingAndKeepsTheEvents()
        {
            using var pair = new Pair();
            await pair.Client.ConnectAsync(Loopback, pair.Port);
            Assert.Equal(true, pair.Client.IsConnected);
            Assert.Sequence(pair.AtClient.Story);

            pair.Server.Connected += connection => pair.Server.Send(connection.Peer, Bytes("welcome"));
            pair.PollUntil(() => pair.AtClient.Messages.Count > 0);
            Assert.Sequence(pair.AtClient.Story, "connected", "message");
        }

        [Test]
        internal static async Task ItDrivesAThreadlessClient()
        {
            using var pair = new Pair(client: new EndpointSettings { Threadless = true });
            await pair.Client.ConnectAsync(Loopback, pair.Port);
            Assert.Equal(true, pair.Client.IsConnected);
        }

        [Test]
        internal static void InAGameLoopItResumesOnTheGameThreadBetweenPolls()
        {
            using var pair = new Pair();
            var loop = new GameLoopContext();
            SynchronizationContext.SetSynchronizationContext(loop);
            bool polling = false;

            async Task<(Thread, bool)> JoinAsync()
            {
                await pair.Client.ConnectAsync(Loopback, pair.Port);
                return (Thread.CurrentThread, polling);
            }

            Task<(Thread, bool)> join = JoinAsync();
            Wait.Until(() =>
            {
                polling = true;
                pair.Client.Poll();
                polling = false;
                loop.RunPosted();
                return join.IsCompleted;
            });
            Assert.Equal((Thread.CurrentThread, false), join.Result);
        }

        [Test]
        internal static void CancellingFromAHandlerDoesNotRunTheContinuationInsideIt()
        {
            using Pair pair = Pair.Connected();
            using var other = new HawserClient();
            using var cancel = new CancellationTokenSource();
            other.SimulateLink(DeadLink);
            Task<Thread> resumedOn = other.ConnectAsync(Loopback, pair.Port, null, cancel.Token)
                .ContinueWith(
                    _ => Thread.CurrentThread,
                    default,
                    TaskContinuationOptions.ExecuteSynchronously,
                    TaskScheduler.Default);

            pair.Server.MessageReceived += _ => cancel.Cancel();
            pair.Preload("cancel");
            pair.Server.Poll();
            Assert.That(resumedOn.Result != Thread.CurrentThread, "the continuation ran on another thread");
        }

        [Test]
        internal static void AHandlerThatBlocksOnItDoesNotHang()
        {
            using Pair pair = Pair.Connected();
            pair.Client.Disconnected += _ => pair.Client.ConnectAsync(Loopback, pair.Port).Wait();
            pair.Server.Disconnect(pair.Player);
            pair.PollUntil(() => pair.AtClient.Arrivals.Count == 2);
            Assert.Sequence(pair.AtClient.Story, "connected", "disconnected", "connected");
        }

        [Test]
        internal static void ARefusalCarriesItsReasonAndIsAlsoAnEvent()
        {
            using var pair = new Pair(new EndpointSettings { MaxPeers = 1 });
            using var first = new HawserClient();
            pair.Join(first);
            ConnectException error =
                Assert.Faults<ConnectException>(pair.Client.ConnectAsync(Loopback, pair.Port), "The server is full.");
            Assert.Equal(
                (DisconnectReason.ServerFull, ConnectionState.Disconnected), (error.Reason, pair.Client.State));

            pair.Client.Poll();
            Assert.Equal(DisconnectReason.ServerFull, pair.AtClient.Departures.Single().Reason);
        }

        [Test]
        internal static void SilenceEndsInNoAnswer()
        {
            using var pair = new Pair(client: new EndpointSettings { ConnectTimeout = TimeSpan.FromMilliseconds(100) });
            pair.Server.SimulateLink(DeadLink);
            Assert.Equal(DisconnectReason.NoAnswer, pair.Refusal());
        }

        [Test]
        internal static void CancellingGivesUpAndTheClientCanConnectAgainAtOnce()
        {
            using var pair = new Pair();
            using var silent = new Pair();
            using var cancel = new CancellationTokenSource();
            silent.Server.SimulateLink(DeadLink);
            Task connect = pair.Client.ConnectAsync(Loopback, silent.Port, null, cancel.Token);

            cancel.Cancel();
            pair.Connect();
            Assert.Equal(cancel.Token, Assert.Faults<OperationCanceledException>(connect).CancellationToken);
            Assert.Equal(TaskStatus.Canceled, connect.Status);
            Assert.Sequence(pair.AtClient.Story, "disconnected", "connected");
        }

        [Test]
        internal static void ATokenThatIsAlreadyCancelledStartsNothing()
        {
            using var pair = new Pair();
            Assert.Equal(
                TaskStatus.Canceled,
                pair.Client.ConnectAsync(Loopback, pair.Port, null, new CancellationToken(true)).Status);
            Assert.Equal(ConnectionState.Disconnected, pair.Client.State);
        }

        [Test]
        internal static void CancellingAfterSuccessChangesNothing()
        {
            using var pair = new Pair();
            using var cancel = new CancellationTokenSource();
            pair.Client.ConnectAsync(Loopback, pair.Port, null, cancel.Token).Wait();
            cancel.Cancel();
            pair.Preload("still here");
            Assert.Equal(true, pair.Client.IsConnected);
        }

        [Test]
        internal static void DisconnectingOrDisposingEndsTheWait()
        {
            using var pair = new Pair();
            pair.Server.SimulateLink(DeadLink);
            Task connect = pair.Client.ConnectAsync(Loopback, pair.Port);
            pair.Client.Disconnect();
            Assert.Equal(DisconnectReason.Closed, Assert.Faults<ConnectException>(connect).Reason);

            connect = pair.Client.ConnectAsync(Loopback, pair.Port);
            pair.Client.Dispose();
            Assert.Faults<ObjectDisposedException>(connect);
        }
    }
}
