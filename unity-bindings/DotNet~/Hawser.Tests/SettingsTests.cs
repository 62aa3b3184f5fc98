using System;
using System.Linq;
using System.Threading;
using Hawser.Interop;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class SettingsTests
    {
        [Test]
        internal static void DefaultsComeFromTheLibrary()
        {
            var settings = new EndpointSettings();
            Assert.Equal((Wire.Native, false, Cipher.Auto), (settings.Wire, settings.Threadless, settings.Cipher));
            Assert.Equal(
                (0u, Delivery.ReliableOrdered, 0ul), (settings.PlayerId, settings.DefaultDelivery, settings.ServerId));
            Assert.Equal((4096, 1200), (settings.MaxPeers, settings.MaxPacketSize));
            Assert.Equal(256, settings.MaxPeersPerAddress);
            Assert.Equal((false, false), (settings.RequiresApproval, settings.AllowUnverifiedServer));
            Assert.Equal(TimeSpan.FromSeconds(4), settings.ApprovalTimeout);
            Assert.Equal((4 << 20, 64 << 10), (settings.MaxReliableSize, settings.MaxUnreliableSize));
            Assert.Equal(
                (8 << 20, 8 << 20, 256L << 20),
                (settings.SendQueueSize, settings.ReceiveQueueSize, settings.MemoryLimit));
            TimeSpan[] spans =
            {
                settings.Timeout, settings.ConnectTimeout, settings.KeepAlive,
                settings.DisconnectTimeout, settings.Linger, settings.UnreliableExpiry,
            };
            Assert.Sequence(spans.Select(span => span.TotalMilliseconds), 10_000, 5000, 1000, 5000, 250, 2000);
        }

        [Test]
        internal static void EachSettingReachesItsOwnNativeField()
        {
            TimeSpan tooLong = TimeSpan.FromHours(2);
            AssertRefused("max_peers is 0", new() { MaxPeers = 0 });
            AssertRefused("max_peers_per_address is 2000000", new() { MaxPeersPerAddress = 2_000_000 });
            AssertRefused("max_reliable_size is 0", new() { MaxReliableSize = 0 });
            AssertRefused("max_unreliable_size is 0", new() { MaxUnreliableSize = 0 });
            AssertRefused("max_packet_size is 7", new() { MaxPacketSize = 7 });
            AssertRefused("send_queue_size is 8", new() { SendQueueSize = 8 });
            AssertRefused("receive_queue_size is 9", new() { ReceiveQueueSize = 9 });
            AssertRefused($"memory_limit is {long.MaxValue}", new() { MemoryLimit = long.MaxValue });
            AssertRefused("max_send_rate is 64 bytes", new() { MaxSendRate = 64 });
            AssertRefused("max_total_send_rate is 65 bytes", new() { MaxTotalSendRate = 65 });
            AssertRefused("timeout is 7200s", new() { Timeout = tooLong });
            AssertRefused("connect_timeout is 7200s", new() { ConnectTimeout = tooLong });
            AssertRefused("keepalive is 7200s", new() { KeepAlive = tooLong });
            AssertRefused("disconnect_timeout is 7200s", new() { DisconnectTimeout = tooLong });
            AssertRefused("approval_timeout is 7200s", new() { ApprovalTimeout = tooLong });
            AssertRefused("linger is 7200s", new() { Linger = tooLong });
            AssertRefused("unreliable_expiry is 7200s", new() { UnreliableExpiry = tooLong });
            AssertRefused("`cipher` is 77", new() { Cipher = (Cipher)77 });
            AssertRefused("`redundancy` is 77", new() { Redundancy = (Redundancy)77 });
        }

        [Test]
        internal static unsafe void ChannelPrioritiesReachTheNativeStruct()
        {
            var settings = new EndpointSettings();
            settings.ChannelPriorities[31] = 9;
            HawserConfig native = settings.ToNative();
            Assert.Equal((0, 9), (native.channel_priorities[30], native.channel_priorities[31]));
        }

        [Test]
        internal static void ValuesThatTheAbiCannotHoldAreRefusedByName()
        {
            var settings = new EndpointSettings();
            Assert.Throws<ArgumentOutOfRangeException>(() => settings.MaxPeers = -1, "MaxPeers is -1");
            Assert.Throws<ArgumentOutOfRangeException>(() => settings.MemoryLimit = -1, "MemoryLimit is -1");
            Assert.Throws<ArgumentOutOfRangeException>(() => settings.Timeout = Timeout.InfiniteTimeSpan, "Timeout");
            Assert.Throws<ArgumentOutOfRangeException>(() => settings.Linger = TimeSpan.MaxValue, "Linger");
        }

        [Test]
        internal static void AFractionOfAMillisecondDoesNotBecomeZero()
        {
            Assert.Equal(TimeSpan.FromMilliseconds(1), new EndpointSettings { Linger = TimeSpan.FromTicks(1) }.Linger);
        }

        [Test]
        internal static void AThreadlessPairTalksWhilePolled()
        {
            var settings = new EndpointSettings { Threadless = true, Cipher = Cipher.ChaCha20Poly1305 };
            using Pair pair = Pair.Connected(settings, settings);
            pair.Client.Send(Bytes("ahoy"));
            pair.PollUntil(() => pair.AtServer.Messages.Count > 0);
            Assert.Sequence(pair.AtServer.Messages, "ahoy");
        }

        internal static void AssertRefused(string text, EndpointSettings settings)
        {
            HawserException error =
                Assert.Refused(HawserStatus.InvalidArgument, text, () => new HawserServer(settings).Dispose());
            Assert.That(
                error.Message.StartsWith(text, StringComparison.Ordinal), $"<{error.Message}> starts with <{text}>");
        }
    }
}
