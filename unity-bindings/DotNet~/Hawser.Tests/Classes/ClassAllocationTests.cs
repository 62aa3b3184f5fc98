using System;
using System.Diagnostics;
using System.Numerics;
using System.Threading;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class ClassAllocationTests
    {
        [Test(Wire.AckUdp, Wire.Native)]
        internal static void TheAckClassesAllocateNothing(Wire wire)
        {
            var settings = new AckSettings(wire) { PlayerId = 1, Timeout = Wait.Patience };
            AssertEchoesAllocateNothing(() => new AckServer(settings), () => new AckClient(settings));
        }

        [Test(Wire.CommandTcp, Wire.Native)]
        internal static void TheCommandClassesAllocateNothing(Wire wire)
        {
            var settings = new CommandSettings(wire) { ReconnectAttempts = 1 };
            AssertEchoesAllocateNothing(() => new CommandServer(settings), () => new CommandClient(settings));
        }

        [Test]
        internal static void TheStreamWireAllocatesNothing()
        {
            var settings = new EndpointSettings(Wire.Stream) { Framing = Framing.LengthField(2, true, strip: 4) };
            AssertEchoesAllocateNothing(() => new HawserServer(settings), () => new HawserClient(settings));
        }

        [Test(Wire.Datagram, Wire.Native)]
        internal static void TheMessengerClassesAllocateNothing(Wire wire)
        {
            var settings = new MessengerSettings(wire) { HasThemes = true };
            AssertEchoesAllocateNothing(() => new MessengerServer(settings), () => new Messenger(settings));
        }

        [Test(Wire.Datagram, Wire.Native)]
        internal static void TheDatagramSocketAllocatesNothing(Wire wire)
        {
            var settings = new DatagramSocketSettings(wire);
            using DatagramSocket near = new(Loopback, 0, settings), far = new(Loopback, 0, settings);
            var data = new byte[16];
            int echoes = 0;
            far.Received += (datagram, sender) => far.Send(datagram, sender);
            near.Received += (_, _) => echoes++;
            Assert.Equal(0, Measure(() => near.Send(data, Loopback, far.Port), () => echoes, near, far));
        }

        /// <summary>A struct is routed by type at the server, and comes back through a room.</summary>
        private static void AssertEchoesAllocateNothing(Func<HawserServer> makeServer, Func<HawserClient> makeClient)
        {
            using HawserServer server = makeServer();
            using HawserClient client = makeClient();
            var type = new MessageType<Vector3>(id: 3, Serializers.Struct<Vector3>());
            int echoes = 0;
            server.Connected += connection => server.Rooms.Join(connection.Peer, "deck");
            server.Router.On(type, (position, message) => server.Rooms.RoomOf(message.Peer)!.Broadcast(type, position));
            client.Router.On(type, position => echoes += (int)position.Z);
            client.Connect(Loopback, server.Listen(Loopback, 0));
            Assert.Equal(0, Measure(() => client.Send(type, new Vector3(0, 0, 1)), () => echoes, server, client));
        }

        /// <summary>The bytes that 2,000 echoes allocate once warm. Small bursts keep loopback lossless.</summary>
        private static long Measure(Action send, Func<int> echoes, HawserEndpoint first, HawserEndpoint second)
        {
            var clock = Stopwatch.StartNew();
            long before = 0;
            for (int sent = 1; sent <= 2200; sent++)
            {
                send();
                while (sent % 20 == 0 && echoes() < sent)
                {
                    Assert.That(clock.Elapsed < Wait.Patience, "every message is echoed");
                    Thread.Sleep(1);
                    first.Poll();
                    second.Poll();
                }

                before = sent == 200 ? GC.GetAllocatedBytesForCurrentThread() : before;
            }

            return GC.GetAllocatedBytesForCurrentThread() - before;
        }
    }
}
