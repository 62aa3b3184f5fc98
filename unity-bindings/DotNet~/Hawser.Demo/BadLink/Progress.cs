using System;

namespace Hawser.Demo.BadLink
{
    /// <summary>Prints a line twice a second while the messages flow, and one when all have arrived.</summary>
    internal sealed class Progress
    {
        private const int BarWidth = 20;

        private static readonly TimeSpan s_interval = TimeSpan.FromMilliseconds(500);

        private readonly NumberedStream _up;
        private readonly NumberedStream _down;
        private TimeSpan _nextLine = s_interval;

        internal Progress(NumberedStream up, NumberedStream down)
        {
            _up = up;
            _down = down;
        }

        internal void Show(TimeSpan elapsed, NetworkStats client)
        {
            int received = _up.Received + _down.Received;
            int total = _up.Count + _down.Count;
            if (elapsed < _nextLine && received < total)
            {
                return;
            }

            _nextLine += s_interval;
            string bar = new string('#', BarWidth * received / total).PadRight(BarWidth, '.');
            Console.WriteLine(
                $"  {elapsed.TotalSeconds,4:0.0} s  [{bar}]  {received,4} of {total} messages   "
                + $"RTT {client.RoundTrip.TotalMilliseconds,3:0} ms   {client.DroppedByLink,3} packets lost");
        }
    }
}
