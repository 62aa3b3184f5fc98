#nullable enable

using System;

namespace Hawser
{
    /// <summary>Decides how many frames to step as time passes. It reckons in ticks.</summary>
    /// <remarks>
    /// A late frame stalls the game, which adds delay. The pacer watches how close it came to running out of frames,
    /// and plays slightly faster or slower until that margin is the buffer asked for.
    /// </remarks>
    internal sealed class FramePacer
    {
        /// <summary>How much faster or slower it may play. The eye misses this much.</summary>
        private const double MaxSlew = 0.1;

        private static readonly TimeSpan s_watchWindow = TimeSpan.FromSeconds(2);
        private static readonly TimeSpan s_maxExcess = TimeSpan.FromMilliseconds(250);

        private readonly TimeSpan _tick;

        /// <summary>The time since the last frame was due. The next is due at 1.</summary>
        private double _phase;

        /// <summary>The time still to be gained by slewing, or lost if negative.</summary>
        private double _excess;
        private double _leastMargin = double.MaxValue;
        private double _watched;
        private bool _hasBegun;

        internal FramePacer(TimeSpan tick) => _tick = tick;

        /// <summary>Whether more frames were due than the last call could give.</summary>
        internal bool IsCatchingUp { get; private set; }

        internal float Interpolation => (float)Math.Max(_phase, 0);

        /// <param name="elapsed">The time since the last call.</param>
        /// <param name="behind">The frames that the server is known to have and the game has not stepped.</param>
        /// <param name="available">How many of those can be stepped now.</param>
        /// <param name="buffer">The margin to keep.</param>
        internal int PaceLive(TimeSpan elapsed, int behind, int available, TimeSpan buffer)
        {
            double passed = InTicks(elapsed), margin = InTicks(buffer);
            double gained = Math.Clamp(_excess, -MaxSlew * passed, MaxSlew * passed);
            _excess -= gained;
            _phase += passed + gained;

            bool isFarBehind = behind - _phase - margin > Math.Max(2, InTicks(s_maxExcess));
            if (behind > 0 && (!_hasBegun || IsCatchingUp || isFarBehind || margin == 0))
            {
                // Jump to where it would be had the newest frame just arrived on time.
                _phase = behind - margin;
                _hasBegun = true;
                Steer(excess: 0);
            }

            int due = Due(behind);
            int steps = Take(Math.Min(due, available));
            IsCatchingUp = steps < due;

            // What is still to be gained does not count, or it would be gained twice.
            _leastMargin = Math.Min(_leastMargin, behind - steps + 1 - _phase - _excess);
            _watched += passed;
            if (_watched >= InTicks(s_watchWindow))
            {
                Steer(_leastMargin + _excess - margin);
            }

            return steps;
        }

        internal int PaceReplay(TimeSpan elapsed, int available, double speed)
        {
            _phase = double.IsInfinity(speed) ? available : _phase + (InTicks(elapsed) * speed);
            return Take(Due(available));
        }

        private int Due(int most) => (int)Math.Clamp(_phase, 0, most);

        private int Take(int steps)
        {
            // Time spent without a frame is not owed, or every stall would end in a jump.
            _phase = Math.Min(_phase - steps, 1);
            return steps;
        }

        private void Steer(double excess) => (_excess, _leastMargin, _watched) = (excess, double.MaxValue, 0);

        private double InTicks(TimeSpan span) => (double)span.Ticks / _tick.Ticks;
    }
}
