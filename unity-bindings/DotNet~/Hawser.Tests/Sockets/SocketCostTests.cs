using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading.Tasks;
using Hawser.Sockets;
using Hawser.Tests.Support;
using NetworkStream = Hawser.Sockets.NetworkStream;
using Socket = Hawser.Sockets.Socket;

namespace Hawser.Tests.Sockets
{
    internal static class SocketCostTests
    {
        [Test]
        internal static void BlockingStreamCallsAllocateNothing()
        {
            using var server = new PlainServer();
            using var gateway = new EchoGateway();
            using IDisposable route = gateway.Route("game.test:7000");
            Socket routed = server.Tcp();
            routed.Connect("game.test", 7000);
            Assert.Equal(0, MeasureStream(routed));

            (Socket plain, System.Net.Sockets.Socket far) = server.Connect();
            plain.NoDelay = far.NoDelay = true;
            var echo = Task.Run(() =>
            {
                var buffer = new byte[64];
                for (int count; (count = far.Receive(buffer)) > 0;)
                {
                    far.Send(buffer, count, SocketFlags.None);
                }
            });
            Assert.Equal(0, MeasureStream(plain));
            plain.Close();
            echo.Wait();
        }

        [Test]
        internal static void BlockingDatagramCallsAllocateNothing()
        {
            using var server = new PlainServer();
            using var gateway = new EchoGateway();
            using IDisposable route = Gateway.RouteUdp("127.0.0.1:7000", gateway.Address);
            Socket socket = server.Udp();
            socket.Bind(new IPEndPoint(IPAddress.Loopback, 0));
            var data = new byte[8];
            foreach (EndPoint to in new[] { socket.LocalEndPoint!, new IPEndPoint(IPAddress.Loopback, 7000) })
            {
                EndPoint from = new IPEndPoint(IPAddress.Any, 0);
                Assert.Equal(0, Measure(() =>
                {
                    socket.SendTo(data, to);
                    socket.ReceiveFrom(data, ref from);
                }));
                Assert.Equal(to, from);
            }
        }

        [Test]
        internal static void ManyWaitingSocketsNeedNoThreadEach()
        {
            const int Count = 100;
            using var server = new PlainServer();
            int before = CountThreads();
            (Socket Game, System.Net.Sockets.Socket Server)[] pairs =
                Enumerable.Range(0, Count).Select(_ => server.Connect()).ToArray();
            Task<int>[] reads = pairs
                .Select(pair => pair.Game.ReceiveAsync(new ArraySegment<byte>(new byte[1]), SocketFlags.None))
                .ToArray();

            // The runtime starts a few of its own when it likes.
            Assert.That(CountThreads() - before < Count / 10, "the sockets share a thread");
            Array.ForEach(pairs, pair => pair.Server.Send(new byte[1]));
            Assert.Equal(Count, Task.WhenAll(reads).Result.Sum());
        }

        private static int CountThreads()
        {
            using var process = Process.GetCurrentProcess();
            return process.Threads.Count;
        }

        private static long MeasureStream(Socket socket)
        {
            using var stream = new NetworkStream(socket);
            var one = new byte[1];
            var list = new List<ArraySegment<byte>> { one };
            var selected = new List<Socket>();
            socket.ReceiveTimeout = (int)Wait.Patience.TotalMilliseconds;
            return Measure(() =>
            {
                socket.Send(one);
                socket.Send(list);
                stream.Write(one.AsSpan());
                stream.WriteByte(1);
                selected.Clear();
                selected.Add(socket);
                Socket.Select(selected, null, null, -1);
                bool isReady = socket.Poll(-1, SelectMode.SelectRead) && socket.Connected && stream.DataAvailable;
                int count = socket.Receive(one) + socket.Receive(list) + stream.Read(one.AsSpan()) + stream.ReadByte();
                Assert.That(isReady && count == 4, "each byte came back");
            });
        }

        private static long Measure(Action step)
        {
            long before = 0;
            for (int round = -20; round < 100; round++)
            {
                before = round == 0 ? GC.GetAllocatedBytesForCurrentThread() : before;
                step();
            }

            return GC.GetAllocatedBytesForCurrentThread() - before;
        }
    }
}
