using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading.Tasks;
using Hawser.Sockets;

namespace Hawser.Demo.Tunnel
{
    /// <summary>An unchanged TCP game plays through a gateway, on a bad link and from two addresses.</summary>
    internal static class GatewayDemo
    {
        private static readonly SimulatedLink s_link = new() { Delay = TimeSpan.FromMilliseconds(50), Loss = 0.05 };

        /// <returns>Whether every byte came back.</returns>
        internal static async Task<bool> RunAsync()
        {
            using var gateway = new CliProcess();
            try
            {
                await PlayAsync(gateway);
                return true;
            }
            catch (Exception error) when (error is DemoException or SocketException or IOException)
            {
                gateway.Dispose();
                await Console.Error.WriteLineAsync($"{gateway.Log}FAILED: {error.Message}");
                return false;
            }
        }

        private static async Task PlayAsync(CliProcess gateway)
        {
            using var server = new TcpEchoServer();
            gateway.Start($"gateway --listen 127.0.0.1:0 --to tcp://{server.Address}");
            using var router = new Router(new IPEndPoint(IPAddress.Loopback, gateway.Port("address")));
            double roundTrip = 2 * s_link.Delay.TotalMilliseconds;
            Console.WriteLine($"An ordinary TCP client plays against an ordinary TCP server at {server.Address},");
            Console.WriteLine($"through a gateway at {gateway.Field("address")}. The link adds a {roundTrip} ms round");
            Console.WriteLine($"trip and drops {s_link.Loss:0%} of the packets in each direction.");
            Console.WriteLine();

            string key = gateway.Field("public_key");
            using IDisposable route = Gateway.Route($"{server.Address}", $"{router.Address}#{key}");
            Gateway.SimulateLink(s_link);
            IReadOnlyList<TimeSpan> delays = await TcpGame.PlayAsync(
                server.Address,
                halfway: () => Console.WriteLine($"Halfway, the player moves to {router.ChangeAddress()}."));
            await server.Served;

            Console.WriteLine();
            Console.WriteLine($"  {"round trip",-22}{"median",10}{"95%",10}{"worst",10}");
            Row("before the change", delays.Take(TcpGame.Messages / 2 - 10));
            Row("during the change", delays.Skip(TcpGame.Messages / 2 - 10).Take(40));
            Row("after the change", delays.Skip(TcpGame.Messages / 2 + 30));
            Console.WriteLine();
            Console.WriteLine($"OK: every byte of {delays.Count} messages came back, over one TCP connection.");
        }

        private static void Row(string name, IEnumerable<TimeSpan> delays)
        {
            double[] sorted = delays.Select(delay => delay.TotalMilliseconds).OrderBy(delay => delay).ToArray();
            string Cell(double share) => $"{sorted[(int)Math.Ceiling(share * sorted.Length) - 1],7:0} ms";
            Console.WriteLine($"  {name,-22}{Cell(0.5)}{Cell(0.95)}{Cell(1)}");
        }
    }
}
