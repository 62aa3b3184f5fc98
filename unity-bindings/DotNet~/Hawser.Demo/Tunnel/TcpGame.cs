using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading.Tasks;
using TcpClient = Hawser.Sockets.TcpClient; // The game's only change.

namespace Hawser.Demo.Tunnel
{
    /// <summary>An ordinary TCP client: a length before each message, and a thread that blocks in a read.</summary>
    internal static class TcpGame
    {
        internal const int Messages = 360;

        private const int SendsPerSecond = 60;
        private const int PatienceMilliseconds = 15_000;

        /// <returns>The round trip of each message, all of whose bytes came back.</returns>
        internal static async Task<IReadOnlyList<TimeSpan>> PlayAsync(IPEndPoint server, Action halfway)
        {
            using var client = new TcpClient { NoDelay = true, ReceiveTimeout = PatienceMilliseconds };
            await client.ConnectAsync(server.Address, server.Port);
            using Stream stream = client.GetStream();
            var sentAt = new TimeSpan[Messages];
            Stopwatch clock = Stopwatch.StartNew();
            Task<TimeSpan[]> reading = Task.Factory.StartNew(
                () => Read(stream, clock), default, TaskCreationOptions.LongRunning, TaskScheduler.Default);

            for (int number = 0; number < Messages && !reading.IsCompleted; number++)
            {
                await Task.Delay(Math.Max(0, number * 1000 / SendsPerSecond - (int)clock.ElapsedMilliseconds));
                if (number == Messages / 2)
                {
                    halfway();
                }

                byte[] body = Body(number);
                sentAt[number] = clock.Elapsed;
                await stream.WriteAsync(BitConverter.GetBytes((ushort)body.Length).Concat(body).ToArray().AsMemory());
            }

            client.Client.Shutdown(SocketShutdown.Send);
            return (await reading).Zip(sentAt, (heard, sent) => heard - sent).ToArray();
        }

        private static TimeSpan[] Read(Stream stream, Stopwatch clock)
        {
            using var reader = new BinaryReader(stream, System.Text.Encoding.UTF8, leaveOpen: true);
            var heardAt = new TimeSpan[Messages];
            for (int number = 0; number < Messages; number++)
            {
                if (!reader.ReadBytes(reader.ReadUInt16()).SequenceEqual(Body(number)))
                {
                    throw new DemoException($"Message {number} came back changed.");
                }

                heardAt[number] = clock.Elapsed;
            }

            return stream.ReadByte() == -1 ? heardAt : throw new DemoException("More came back than was sent.");
        }

        private static byte[] Body(int number) =>
            Enumerable.Range(0, 32 + number % 64).Select(index => (byte)(number * 31 + index * 7)).ToArray();
    }
}
