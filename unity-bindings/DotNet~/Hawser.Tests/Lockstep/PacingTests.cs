using System;
using System.Collections.Generic;
using System.Linq;
using Hawser.Tests.Support;

namespace Hawser.Tests.Lockstep
{
    /// <summary>Renders at 100 Hz against frames of 50 ms, on passed-in time.</summary>
    internal static class PacingTests
    {
        private const int TickMs = 50;
        private const int RenderMs = 10;

        [Test]
        internal static void JitterWithinTheBufferNeverShows()
        {
            List<int> stepped = Play(600, frame => (frame * TickMs) + (frame * 7 % 4 * 10));
            AssertGaps(stepped, TickMs - RenderMs, TickMs + RenderMs);
            AssertDelay(stepped, 600, atLeast: 50, atMost: 70);
        }

        [Test]
        internal static void TheDelayFromAStallIsWonBackWithoutAJump()
        {
            List<int> stepped = Play(300, frame => Math.Max(frame, frame is >= 100 and < 104 ? 104 : 0) * TickMs);
            AssertDelay(stepped, 105, atLeast: 150, atMost: 200);
            AssertGaps(stepped.Skip(100), TickMs - RenderMs, TickMs + RenderMs);
            AssertDelay(stepped, 300, atLeast: 20, atMost: 50);
        }

        [Test]
        internal static void ALongStallIsFastForwarded()
        {
            List<int> stepped = Play(200, frame => Math.Max(frame, frame is >= 100 and < 140 ? 140 : 0) * TickMs);
            AssertDelay(stepped, 142, atLeast: 20, atMost: 50);
        }

        [Test]
        internal static void DelayDoesNotCreepWhenTheClocksDisagree()
        {
            foreach (double rate in new[] { 0.995, 1.005 })
            {
                int Arrival(int frame) => (int)(frame * TickMs * rate);
                List<int> stepped = Play(20_000, Arrival);
                int[] delays = stepped.Select((time, index) => time - Arrival(index + 1)).ToArray();
                Assert.That(delays.Max() <= 70, $"a delay of {delays.Max()} ms is small");
                AssertGaps(stepped, TickMs - RenderMs, TickMs + RenderMs);
            }
        }

        [Test]
        internal static void WithNoBufferEachFrameIsSteppedAsItArrives()
        {
            static int Arrival(int frame) => (frame * TickMs) + (frame % 3 * 20);
            Assert.Sequence(Play(50, Arrival, bufferMs: 0), Enumerable.Range(1, 50).Select(Arrival).ToArray());
        }

        [Test]
        internal static void ACatchUpLastsUntilTheNewestFrameIsNear()
        {
            var pacer = new FramePacer(Ms(TickMs));
            (int, bool) Pace(int behind, int available) =>
                (pacer.PaceLive(TimeSpan.Zero, behind, available, Ms(30)), pacer.IsCatchingUp);

            Assert.Equal((64, true), Pace(behind: 100, available: 64));
            Assert.Equal((0, true), Pace(behind: 36, available: 0));
            Assert.Equal((33, true), Pace(behind: 36, available: 33));
            Assert.Equal((2, false), Pace(behind: 3, available: 3));
        }

        /// <summary>When each frame was stepped, given when each arrives.</summary>
        private static List<int> Play(int frames, Func<int, int> arrivalMs, int bufferMs = 30)
        {
            var pacer = new FramePacer(Ms(TickMs));
            var stepped = new List<int>();
            for (int now = 0, arrived = 0; stepped.Count < frames; now += RenderMs)
            {
                while (arrivalMs(arrived + 1) <= now)
                {
                    arrived++;
                }

                int behind = arrived - stepped.Count;
                stepped.AddRange(Enumerable.Repeat(now, pacer.PaceLive(Ms(RenderMs), behind, behind, Ms(bufferMs))));
                Assert.That(pacer.Interpolation is >= 0 and <= 1, "the interpolation is a fraction");
            }

            return stepped;
        }

        private static void AssertGaps(IEnumerable<int> times, int least, int most) =>
            Assert.Sequence(
                times.Zip(times.Skip(1), (one, next) => next - one).Where(gap => gap < least || gap > most));

        private static void AssertDelay(List<int> stepped, int frame, int atLeast, int atMost)
        {
            int delay = stepped[frame - 1] - (frame * TickMs);
            Assert.That(delay >= atLeast && delay <= atMost, $"{delay} ms is from {atLeast} to {atMost}");
        }

        private static TimeSpan Ms(int count) => TimeSpan.FromMilliseconds(count);
    }
}
