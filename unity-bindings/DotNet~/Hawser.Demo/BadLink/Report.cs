using System;
using System.Linq;
using System.Runtime.InteropServices;

namespace Hawser.Demo.BadLink
{
    /// <summary>What the demo prints before and after the run.</summary>
    internal static class Report
    {
        private static readonly (string Name, double Share)[] s_percentiles =
            { ("median", 0.5), ("90%", 0.9), ("99%", 0.99), ("worst", 1) };

        internal static void Introduce(int port, SimulatedLink link)
        {
            double roundTrip = 2 * link.Delay.TotalMilliseconds;
            Console.WriteLine($"Hawser {HawserLibrary.Version} on {RuntimeInformation.FrameworkDescription}");
            Console.WriteLine();
            Console.WriteLine($"A C# client and server talk over UDP on 127.0.0.1:{port}. The link simulator adds a");
            Console.WriteLine($"{roundTrip} ms round trip and drops {link.Loss:0%} of the packets in each direction.");
            Console.WriteLine();
        }

        internal static void Connected(TimeSpan elapsed)
        {
            Console.WriteLine(
                $"Connected in {elapsed.TotalMilliseconds:0} ms, encrypted, with the server's key pinned.");
            Console.WriteLine();
        }

        internal static void Latencies(SimulatedLink link, params NumberedStream[] streams)
        {
            Console.WriteLine();
            Console.WriteLine(
                $"From Send to the handler, of which the link itself takes {link.Delay.TotalMilliseconds} ms:");
            Row("", s_percentiles.Select(percentile => percentile.Name).ToArray());
            foreach (NumberedStream stream in streams.Where(stream => stream.Received > 0))
            {
                TimeSpan[] sorted = stream.Latencies.OrderBy(latency => latency).ToArray();
                Row(
                    stream.Name,
                    s_percentiles.Select(percentile => Milliseconds(Percentile(sorted, percentile.Share))).ToArray());
            }
        }

        internal static void Stats(NetworkStats client, NetworkStats server)
        {
            void Both(string name, Func<NetworkStats, string> figure) => Row(name, figure(client), figure(server));

            Console.WriteLine();
            Console.WriteLine("What GetStats reports at each end:");
            Row("", "client", "server");
            Both("round trip", stats => Milliseconds(stats.RoundTrip));
            Both("jitter", stats => Milliseconds(stats.Jitter));
            Both("recent loss", stats => $"{stats.Loss:0.0%}");
            Both("messages sent", stats => $"{stats.MessagesSent}");
            Both("packets sent", stats => $"{stats.PacketsSent}");
            Both("packets lost", stats => $"{stats.PacketsLost}");
            Both("resends", stats => $"{stats.Resends}");
            Both("sending", stats => $"{stats.SendRate / 1000.0:0.0} kB/s");
        }

        internal static void Verdict(Disconnection? farewell, params NumberedStream[] streams)
        {
            Console.WriteLine();
            if (farewell != null)
            {
                Console.WriteLine($"The server saw the client leave ({farewell.Reason}): \"{farewell.Text}\"");
            }

            foreach (NumberedStream stream in streams)
            {
                Console.WriteLine(stream.Fault is null
                    ? $"OK: {stream.Name}, all {stream.Received} messages arrived once and in order."
                    : $"FAILED: {stream.Name}, {stream.Fault}.");
            }
        }

        private static TimeSpan Percentile(TimeSpan[] sorted, double share) =>
            sorted[(int)Math.Ceiling(share * sorted.Length) - 1];

        private static string Milliseconds(TimeSpan span) => $"{span.TotalMilliseconds:0.0} ms";

        private static void Row(string name, params string[] cells) =>
            Console.WriteLine($"  {name,-18}{string.Concat(cells.Select(cell => $"{cell,12}"))}");
    }
}
