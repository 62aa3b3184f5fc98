using System;
using System.Linq;
using System.Reflection;
using Hawser.Interop;
using Hawser.Tests.Support;

namespace Hawser.Tests
{
    internal static class StatsTests
    {
        [Test]
        internal static void TheyCountWhatWasSent()
        {
            using Pair pair = Pair.Connected();
            pair.Preload(new string('x', 5000), "b", "c");
            NetworkStats client = pair.Client.GetStats();
            NetworkStats player = pair.Server.GetStats(pair.Player).GetValueOrDefault();

            Assert.Equal((1, 3L, 0L), (client.Peers, client.MessagesSent, client.MessagesReceived));
            Assert.Equal((0L, 3L), (player.MessagesSent, player.MessagesReceived));
            Assert.That(client.BytesSent > 5002 && player.BytesReceived > 5002, "the bytes are counted at both ends");
            Assert.That(player.ReceiveQueueBytes >= 5002, "unpolled messages are in the receive queue");
            Assert.Equal(null, pair.Server.GetStats(Peer.None));
        }

        [Test]
        internal static void TheRoundTripIncludesTheSimulatedDelay()
        {
            using var pair = new Pair();
            pair.Client.SimulateLink(new SimulatedLink { Delay = TimeSpan.FromMilliseconds(30) });
            pair.Connect();
            pair.Preload("a");
            TimeSpan roundTrip = pair.Client.GetStats().RoundTrip;
            Assert.That(
                roundTrip >= TimeSpan.FromMilliseconds(59) && roundTrip < Wait.Patience,
                $"{roundTrip} covers the delay both ways");
        }

        [Test]
        internal static void EveryNativeFigureHasItsProperty()
        {
            FieldInfo[] fields = typeof(HawserStats).GetFields();
            object native = default(HawserStats);
            for (int index = 0; index < fields.Length; index++)
            {
                fields[index].SetValue(native, Convert.ChangeType(1000 * (index + 1), fields[index].FieldType, null));
            }

            var stats = new NetworkStats((HawserStats)native);
            Assert.Equal("RTT 1.0 ms, loss 0.3%, up 13000 B/s, down 14000 B/s", stats.ToString());
            Assert.Equal(TimeSpan.FromMilliseconds(2), stats.Jitter);

            // The first three change their names along with their units.
            foreach (FieldInfo field in fields.Skip(3))
            {
                string name = field.Name.Replace("_", "", StringComparison.Ordinal);
                PropertyInfo? property = typeof(NetworkStats)
                    .GetProperty(name, BindingFlags.IgnoreCase | BindingFlags.Instance | BindingFlags.Public);
                Assert.Equal($"{name} {field.GetValue(native)}", $"{name} {property?.GetValue(stats)}");
            }
        }
    }
}
