using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;
using Hawser.Sockets;
using Hawser.Tests.Support;
using Socket = Hawser.Sockets.Socket;
using TcpClient = Hawser.Sockets.TcpClient;
using TcpListener = Hawser.Sockets.TcpListener;

namespace Hawser.Tests.Sockets
{
    internal static class SocketLifetimeTests
    {
        private const string GatewayVariable = "HAWSER_TEST_GATEWAY";
        private const int LastWordsSize = 200_000;

        [Test]
        internal static void AShutdownWakesEveryWaiterAndALaterSocketStartsAfresh()
        {
            using var server = new PlainServer();
            (Socket game, System.Net.Sockets.Socket far) = server.Connect();
            Socket listener = server.Tcp();
            listener.Bind(new IPEndPoint(IPAddress.Loopback, 0));
            listener.Listen(1);
            Task<int> pending = game.ReceiveAsync(new ArraySegment<byte>(new byte[1]), SocketFlags.None);
            Blocked[] failing =
            {
                new(() => game.Receive(new byte[1])),
                new(() => game.Send(new byte[32 << 20])),
                new(() => listener.Accept()),
            };
            Blocked[] returning =
            {
                new(() => game.Poll(-1, SelectMode.SelectRead)),
                new(() => Socket.Select(new List<Socket> { listener }, null, null, -1)),
            };

            HawserEndpoint.DisposeAll();
            Assert.That(failing.All(call => call.Join() is SocketException), "each blocked call failed");
            Assert.That(returning.All(call => call.Join() is null), "each poll returned");
            Assert.Faults<SocketException>(pending, "shut down");
            Assert.That(!game.Connected, "the socket is closed");
            while (far.Receive(new byte[1 << 16]) > 0)
            {
            }

            // A game's OnDestroy comes later still.
            Assert.Throws<SocketException>(() => game.Send(new byte[1]), "shut down");
            Assert.Throws<ObjectDisposedException>(() => listener.Accept(), "shut down");
            Assert.Equal((null, null, 0), (game.RemoteEndPoint, game.LocalEndPoint, game.Available));
            game.LingerState = new LingerOption(true, 0);
            game.Shutdown(SocketShutdown.Both);
            game.Close();
            (game, far) = server.Connect();
            far.Send(new byte[1]);
            Assert.Equal(1, game.Receive(new byte[1]));
        }

        [Test]
        internal static void RoutesOutliveAShutdown()
        {
            using var server = new PlainServer();
            SecretKey key = SecretKey.Generate();
            using var first = new EchoGateway(new EndpointSettings { SecretKey = key });
            using IDisposable route = first.Route(server.Address.ToString());
            server.Tcp().Connect(server.Address);
            HawserEndpoint.DisposeAll();

            using var second = new HawserServer(new EndpointSettings { SecretKey = key });
            second.Listen(Pair.Loopback, first.Port);
            server.Tcp().Connect(server.Address);
            Wait.Until(() => second.Peers.Length == 1, second);
            Assert.That(!server.WasDialled, "nothing went plain");
        }

        [Test]
        internal static void AnExitDeliversWhatWasSentAndIsCleanWithReadersBlocked()
        {
            using var gateway = new EchoGateway(echoes: false);
            Isolated.RunInProcess(SayLastWords, start => start.Environment[GatewayVariable] = gateway.Address);
            Wait.Until(() => gateway.Bytes == LastWordsSize);
        }

#if NETSTANDARD
        // Only Mono has more than one domain, and can abort a thread.
        [Test]
        internal static void UnloadingADomainDeliversWhatWasSentWithReadersBlocked()
        {
            using var gateway = new EchoGateway(echoes: false);
            Environment.SetEnvironmentVariable(GatewayVariable, gateway.Address);
            var domain = AppDomain.CreateDomain("reloaded");
            domain.ExecuteAssembly(Isolated.Program, Isolated.Arguments(SayLastWords));
            AppDomain.Unload(domain);
            Wait.Until(() => gateway.Bytes == LastWordsSize && gateway.Server.Peers.IsEmpty);
        }

        [Test]
        internal static void AnAbortEndsABlockedCallAndLeavesTheSocketSound() =>
            AssertSoundAfter<ThreadAbortException>(thread => thread.Abort());

        [Test]
        internal static void AnInterruptAndThenAnAbortDoNotCrashMono() => Isolated.RunInProcess(StopManyReaders);

        private static int StopManyReaders()
        {
            for (int round = 0; round < 500; round++)
            {
                using var socket = new Socket(AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Udp);
                socket.Bind(new IPEndPoint(IPAddress.Loopback, 0));
                EndPoint itself = socket.LocalEndPoint!;
                var reader = new Blocked(() => ReadForEver(socket), pause: 1);

                // With traffic, the reader may be waiting for the socket's lock instead.
                for (int sent = 0; sent < round % 4; sent++)
                {
                    socket.SendTo(new byte[1], itself);
                }

                reader.Thread.Interrupt();
                reader.Thread.Abort();
                socket.Close();
                reader.Join();
                if (round % 10 == 0)
                {
                    GC.Collect();
                    GC.WaitForPendingFinalizers();
                }
            }

            return 0;
        }

        private static void ReadForEver(Socket socket)
        {
            while (socket.Receive(new byte[1]) > 0)
            {
            }
        }
#endif

        [Test]
        internal static void AnInterruptEndsABlockedCallAndLeavesTheSocketSound() =>
            AssertSoundAfter<ThreadInterruptedException>(thread => thread.Interrupt());

        [Test]
        internal static void AForgottenSocketIsClosedUnlessAnOperationIsPending()
        {
            using var server = new PlainServer();
            var received = new TaskCompletionSource<int>();
            Forget(server, _ => { });
            System.Net.Sockets.Socket idle = server.Accept();
            Forget(server, socket => socket.BeginReceive(
                new byte[1], 0, 1, SocketFlags.None, call => received.SetResult(socket.EndReceive(call)), null));
            System.Net.Sockets.Socket busy = server.Accept();

            Wait.Until(() =>
            {
                GC.Collect();
                GC.WaitForPendingFinalizers();
                return idle.Poll(0, SelectMode.SelectRead);
            });
            Assert.Equal((0, false), (idle.Receive(new byte[1]), busy.Poll(0, SelectMode.SelectRead)));
            busy.Send(new byte[1]);
            Assert.Equal(1, received.Task.Result);
        }

        [Test]
        internal static void ACancelledReceiveTakesNoBytes()
        {
            using var server = new PlainServer();
            using var source = new CancellationTokenSource();
            (Socket game, System.Net.Sockets.Socket far) = server.Connect();
            Task<int> read = game.ReceiveAsync(new byte[1].AsMemory(), SocketFlags.None, source.Token).AsTask();
            source.Cancel();
            far.Send(new byte[1]);
            Assert.Faults<OperationCanceledException>(read);
            Assert.Equal(1, game.Receive(new byte[1]));
        }

        [Test]
        internal static void ADatagramSocketWorksAgainAfterADisconnect()
        {
            using var server = new PlainServer();
            Socket game = server.Udp(), far = server.Udp();
            far.Bind(new IPEndPoint(IPAddress.Loopback, 0));
            game.Connect(far.LocalEndPoint!);
            game.Disconnect(reuseSocket: true);
            game.Connect(far.LocalEndPoint!);
            game.Send(new byte[2]);
            far.SendTo(new byte[3], game.LocalEndPoint!);
            Assert.Equal((2, 3), (far.Receive(new byte[4]), game.Receive(new byte[4])));
        }

        [Test]
        internal static void AListenerHandsOutClientsUntilItIsStopped()
        {
            var listener = new TcpListener(IPAddress.Loopback, 0);
            listener.Start();
            Task<TcpClient> accept = listener.AcceptTcpClientAsync();
            using var client = new TcpClient(Pair.Loopback, ((IPEndPoint)listener.LocalEndpoint).Port);
            using TcpClient accepted = accept.Result;
            client.GetStream().WriteByte(7);
            Assert.Equal((7, false), (accepted.GetStream().ReadByte(), listener.Pending()));

            var reader = new Blocked(() => accepted.GetStream().ReadByte());
            accept = listener.AcceptTcpClientAsync();
            listener.Stop();
            accepted.Close();
            Assert.Faults<ObjectDisposedException>(accept);
            Assert.That(reader.Join() is IOException, "the reader was woken");
        }

        private static void AssertSoundAfter<T>(Action<Thread> stop)
        {
            using var server = new PlainServer();
            (Socket game, System.Net.Sockets.Socket far) = server.Connect();
            var reader = new Blocked(() => game.Receive(new byte[1]));
            var writer = new Blocked(() => game.Send(new byte[32 << 20]));
            Wait.Until(() => far.Available > 0);
            IAsyncResult queued = game.BeginSend(new byte[] { 7 }, 0, 1, SocketFlags.None, null, null);
            stop(reader.Thread);
            stop(writer.Thread);
            Assert.That(reader.Join() is T && writer.Join() is T, $"both calls threw a {typeof(T).Name}");

            var buffer = new byte[1 << 16];
            while (buffer[far.Receive(buffer) - 1] != 7)
            {
            }

            far.Send(new byte[1]);
            Assert.Equal((1, 1), (game.EndSend(queued), game.Receive(buffer)));
        }

        // On a thread of its own, so that no stale stack slot keeps the socket alive.
        [SuppressMessage("Reliability", "CA2000", Justification = "That is the test.")]
        private static void Forget(PlainServer server, Action<Socket> use)
        {
            var owner = new Thread(() =>
            {
                var socket = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
                socket.Connect(server.Address);
                use(socket);
            });
            owner.Start();
            owner.Join();
        }

        // Nothing here is closed, and no exception is caught.
        [SuppressMessage("Reliability", "CA2000", Justification = "That is the test.")]
        private static int SayLastWords()
        {
            Gateway.Route("game.test:7000", Environment.GetEnvironmentVariable(GatewayVariable)!);
            Socket socket = new TcpClient("game.test", 7000).Client;
            new Thread(() =>
            {
                try
                {
                    socket.Receive(new byte[1]);
                }
                finally
                {
                    Console.Write(socket.RemoteEndPoint);
                }
            })
            { IsBackground = true }.Start();
            socket.BeginReceive(new byte[1], 0, 1, SocketFlags.None, call => socket.EndReceive(call), null);
            Gateway.SimulateLink(new SimulatedLink { Delay = TimeSpan.FromMilliseconds(20) });
            socket.Send(new byte[LastWordsSize]);
            return 0;
        }
    }
}
