using System;
using System.Diagnostics;
using System.Linq;
using System.Threading;

namespace Hawser.Demo.Swap
{
    /// <summary>One client's turn against a server, and what it cost.</summary>
    internal sealed class Run
    {
        internal const int MessagesPerFrame = 8;
        internal const int WarmUpFrames = 250;
        internal const int Frames = 500;

        // A stalled server must not be flooded until its socket drops datagrams.
        private const int MostUnanswered = 8 * MessagesPerFrame;

        private static readonly TimeSpan s_patience = TimeSpan.FromSeconds(10);

        private readonly Echoes _echoes = new((WarmUpFrames + Frames) * MessagesPerFrame);
        private readonly long[] _frameTicks = new long[Frames];
        private readonly Stopwatch _waiting = new();

        internal Run(Func<Echoes, GameClient> connect)
        {
            using GameClient client = connect(_echoes);
            Play(client, new long[WarmUpFrames]);

            long before = GC.GetAllocatedBytesForCurrentThread() + client.ReceiveThreadBytes();
            Play(client, _frameTicks);
            long after = GC.GetAllocatedBytesForCurrentThread() + client.ReceiveThreadBytes();
            BytesPerMessage = (after - before) / (double)(Frames * MessagesPerFrame);
        }

        internal string? Fault => _echoes.Fault;

        internal int Echoed => _echoes.Returned;

        internal double BytesPerMessage { get; }

        internal double MedianMicroseconds => PerMessage(_frameTicks.OrderBy(ticks => ticks).ElementAt(Frames / 2));

        internal double MeanMicroseconds => PerMessage(_frameTicks.Average());

        private static double PerMessage(double ticks) => ticks * 1e6 / Stopwatch.Frequency / MessagesPerFrame;

        private void Play(GameClient client, long[] frameTicks)
        {
            for (int frame = 0; frame < frameTicks.Length && Fault is null; frame++)
            {
                long start = Stopwatch.GetTimestamp();
                for (int i = 0; i < MessagesPerFrame; i++)
                {
                    client.Send(_echoes.Next());
                }

                client.Flush();
                frameTicks[frame] = Stopwatch.GetTimestamp() - start;
                frameTicks[frame] += TakeEchoes(client, frame == frameTicks.Length - 1 ? 0 : MostUnanswered);
            }
        }

        /// <returns>The ticks spent inside the client.</returns>
        private long TakeEchoes(GameClient client, int mostUnanswered)
        {
            long ticks = 0;
            _waiting.Restart();
            do
            {
                Thread.Sleep(2);
                long start = Stopwatch.GetTimestamp();
                client.Update();
                ticks += Stopwatch.GetTimestamp() - start;
                if (_waiting.Elapsed > s_patience)
                {
                    _echoes.Fail($"only {_echoes.Returned} of {_echoes.Sent} messages came back");
                }
            }
            while (_echoes.Sent - _echoes.Returned > mostUnanswered && Fault is null);
            return ticks;
        }
    }
}
