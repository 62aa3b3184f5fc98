using System;
using System.Net;
using System.Net.Sockets;
using System.Threading.Tasks;
using Hawser.Interop;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class BadInputTests
    {
        [Test]
        internal static void Nulls()
        {
            using var pair = new Pair();
            using var raw = new RawEndpoint();
            SecretKey key = SecretKey.Generate();
            TimeSpan minute = TimeSpan.FromMinutes(1);
            Assert.Throws<ArgumentNullException>(() => pair.Client.Connect(null!, 1), "host");
            Assert.Throws<ArgumentNullException>(() => pair.Server.Listen(null!, 0), "address");
            Assert.Throws<ArgumentNullException>(() => raw.Poll(null!), "batch");
            Assert.Throws<ArgumentNullException>(() => PublicKey.Parse(null!), "text");
            Assert.Throws<ArgumentNullException>(() => ConnectToken.Issue(null!, key.PublicKey, 1, minute), "tokenKey");
            Assert.Throws<ArgumentNullException>(() => ConnectToken.Issue(key, null!, 1, minute), "serverKey");
        }

        [Test]
        internal static void PortsOutOfRange()
        {
            using var pair = new Pair();
            Assert.Throws<ArgumentOutOfRangeException>(() => pair.Server.Listen(65536), "65536");
            Assert.Throws<ArgumentOutOfRangeException>(() => pair.Client.Connect(Loopback, -1), "-1");
            Assert.Refused(HawserStatus.InvalidArgument, "port", () => pair.Client.Connect(Loopback, 0));
            Assert.Equal(ConnectionState.Disconnected, pair.Client.State);
        }

        [Test]
        internal static void APortInUse()
        {
            using var pair = new Pair();
            using var rival = new HawserServer();
            HawserException error =
                Assert.Refused(HawserStatus.IO, $"{pair.Port}", () => rival.Listen(Loopback, pair.Port));
            Assert.Equal(ErrorCause.AddressInUse, error.Cause);
        }

        [Test]
        internal static void HostsThatCannotBeUsed()
        {
            using var pair = new Pair();
            Assert.Refused(HawserStatus.InvalidArgument, "harbour", () => pair.Server.Listen("harbour", 0));
            Assert.Refused(HawserStatus.InvalidArgument, "host", () => pair.Client.Connect("  ", pair.Port));
        }

        [Test]
        internal static void ANameThatDoesNotResolve()
        {
            // No label may be this long, so the resolver refuses without asking anyone.
            using var client = new HawserClient();
            Task connect = client.ConnectAsync(new string('a', 70) + ".invalid", 7777);
            Assert.Equal(
                DisconnectReason.NameNotResolved,
                Assert.Faults<ConnectException>(connect, "could not be resolved").Reason);
        }

        [Test]
        internal static void TextThatWouldNotArriveAsWritten()
        {
            using Pair pair = Pair.Connected();
            Assert.Throws<ArgumentException>(() => pair.Server.Listen(Loopback + "\0x", 0), "NUL");
            Assert.Throws<ArgumentException>(() => pair.Client.Disconnect("half \ud83d"), "surrogate");
            Assert.Equal(true, pair.Client.IsConnected);
        }

        [Test]
        internal static void UnknownConstants()
        {
            using Pair pair = Pair.Connected();
            foreach (int delivery in new[] { 5, 257, -1 })
            {
                HawserException error = Assert.Refused(
                    HawserStatus.InvalidArgument, "delivery", () => pair.Client.Send(Bytes(""), (Delivery)delivery));
                Assert.Equal(ErrorCause.UnknownConstant, error.Cause);
            }

            Assert.Refused(HawserStatus.InvalidArgument, "wire", () => _ = new EndpointSettings((Wire)99));
            Assert.Refused(
                HawserStatus.InvalidArgument,
                "channel",
                () => pair.Client.Send(default, new SendOptions { Channel = 32 }));
            Assert.Refused(
                HawserStatus.InvalidArgument,
                "channel",
                () => pair.Server.Broadcast(Bytes(""), new SendOptions { Channel = 32 }));
        }

        [Test]
        internal static void DataOverItsLimit()
        {
            var settings = new EndpointSettings { MaxReliableSize = 100, MaxUnreliableSize = 50 };
            using var pair = new Pair(settings, settings);
            var options = new ConnectOptions { Payload = new byte[ConnectOptions.MaxPayloadSize + 1] };
            Assert.Refused(HawserStatus.TooLarge, "513 bytes", () => pair.Connect(options));

            pair.Connect();
            Assert.Refused(
                HawserStatus.TooLarge, "101 bytes, over the limit of 100", () => pair.Client.Send(new byte[101]));
            Assert.Refused(
                HawserStatus.TooLarge,
                "51 bytes, over the limit of 50",
                () => pair.Client.Send(new byte[51], Delivery.Unreliable));
            Assert.Refused(HawserStatus.TooLarge, "101 bytes", () => pair.Server.Broadcast(new byte[101]));
            Assert.Refused(
                HawserStatus.TooLarge,
                "257 bytes",
                () => pair.Client.Disconnect(new string('x', Disconnection.MaxTextSize + 1)));
            Assert.Equal(SendResult.Queued, pair.Client.Send(new byte[100]));
        }

        [Test]
        internal static void CountsOutOfRange()
        {
            using var client = new HawserClient();
            using var raw = new RawEndpoint();
            Assert.Throws<ArgumentOutOfRangeException>(() => client.Poll(0), "maxEvents is 0");
            Assert.Throws<ArgumentOutOfRangeException>(() => _ = new EventBatch(capacity: 0), "capacity is 0");
            Assert.Throws<ArgumentOutOfRangeException>(() => _ = new EventBatch()[0], "index");
            Assert.Throws<ArgumentException>(
                () => raw.SendToMany(new Peer[2], default, default, new SendResult[1]), "room for 1");
        }

        [Test]
        internal static void APercentageWhereAShareBelongs()
        {
            var link = new SimulatedLink();
            Assert.Throws<ArgumentOutOfRangeException>(() => link.Loss = 10, "write 0.1 for 10%");
            Assert.Throws<ArgumentOutOfRangeException>(() => link.Reorder = double.NaN, "Reorder");
        }

        [Test]
        internal static void AMalformedPacketIsDroppedAndCounted()
        {
            using Pair pair = Pair.Connected();
            using var stranger = new UdpClient(new IPEndPoint(IPAddress.Loopback, 0));
            stranger.Send(new byte[] { 1, 2, 3 }, 3, new IPEndPoint(IPAddress.Loopback, pair.Port));
            pair.PollUntil(() => pair.Server.GetStats().DroppedMalformed == 1);
            Assert.Sequence(pair.AtServer.Story, "connected");
        }

        [Test]
        internal static unsafe void MistakesInNativeCallsKeepTheirStatusAndCause()
        {
            static (HawserStatus, ErrorCause) Outcome(int status)
            {
                HawserException error = NativeError.Last(status);
                return (error.Status, error.Cause);
            }

            HawserConfig config = new EndpointSettings().ToNative();
            ulong handle;
            NativeError.ThrowIfFailed(NativeMethods.hawser_create(&config, &handle));
            byte* notUtf8 = stackalloc byte[] { 0xFF, 0 };
            Assert.Equal(
                (HawserStatus.InvalidArgument, ErrorCause.NotUtf8),
                Outcome(NativeMethods.hawser_listen(handle, notUtf8, 0, null)));
            Assert.Equal(
                (HawserStatus.InvalidArgument, ErrorCause.NullPointer),
                Outcome(NativeMethods.hawser_send(handle, null, null, 0)));
            Assert.Equal(
                (HawserStatus.InvalidArgument, ErrorCause.StructSize),
                Outcome(NativeMethods.hawser_config_init(&config, 3, 0)));
            NativeError.ThrowIfFailed(NativeMethods.hawser_destroy(handle));
            Assert.Equal((HawserStatus.InvalidHandle, ErrorCause.Other), Outcome(NativeMethods.hawser_flush(handle)));
        }
    }
}
