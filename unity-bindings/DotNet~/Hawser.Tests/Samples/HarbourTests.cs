using System;
using System.Linq;
using Hawser.Samples.Lockstep;
using Hawser.Tests.Support;

namespace Hawser.Tests.Samples
{
    internal static class HarbourTests
    {
        private const ulong Seed = 2718;

        [Test]
        internal static void TheSameFramesGiveTheSameHashAndAnotherSeedDoesNot()
        {
            Harbour first = Crewed(Seed), second = Crewed(Seed), reseeded = Crewed(Seed + 1);
            for (int frame = 0; frame < 500; frame++)
            {
                Array.ForEach(new[] { first, second, reseeded }, harbour => Play(harbour, 1));
                Assert.Equal(first.Hash(), second.Hash());
                Assert.That(first.Hash() != reseeded.Hash(), "the seed matters");
            }
        }

        /// <summary>The suite runs on .NET and on Mono. A change to the rules changes this number.</summary>
        [Test]
        internal static void EveryRuntimeReachesTheSameHash()
        {
            Harbour harbour = Crewed(Seed);
            Play(harbour, 4000);
            harbour.SetCrewed(3, false);
            Play(harbour, 1000);
            harbour.SetCrewed(3, true);
            Play(harbour, 5000);
            Assert.Equal("9b65c26591ab83b4", $"{harbour.Hash():x16}");
        }

        [Test]
        internal static void AnyChangedInputChangesTheHashOfItsFrame()
        {
            foreach (Helm control in new[] { Helm.North, Helm.South, Helm.East, Helm.West, Helm.Ram })
            {
                for (int frames = 0; frames < 100; frames++)
                {
                    int seat = frames % Harbour.MaxSeats;
                    Assert.That(
                        HashAfter(frames, seat, Helm.None) != HashAfter(frames, seat, control),
                        $"{control} from seat {seat} matters after {frames} frames");
                }
            }
        }

        [Test]
        internal static void AnInputOfAnotherSizeIsIgnored()
        {
            Harbour harbour = Crewed(Seed);
            ulong before = harbour.Hash();
            harbour.Steer(0, ReadOnlySpan<byte>.Empty);
            harbour.Steer(0, new byte[] { 1, 1 });
            Assert.Equal(before, harbour.Hash());
        }

        [Test]
        internal static void ABoatWaitsForItsPlayerWithItsCargo()
        {
            Harbour harbour = Crewed(Seed);
            Play(harbour, 1000);
            Boat boat = harbour.Boats[3];
            (Point place, int score) = (boat.Position, boat.Score);
            Assert.That(score > 0, "it has cargo to lose");

            harbour.SetCrewed(3, false);
            Play(harbour, 1000);
            Assert.Equal((place, score), (boat.Position, boat.Score));

            harbour.SetCrewed(3, true);
            Play(harbour, 10);
            Assert.That(!boat.Position.Equals(place), "it sails again");
        }

        [Test]
        internal static void BoatsStayInTheWaterAndLoseCratesToRams()
        {
            Harbour harbour = Crewed(Seed);
            Boat[] boats = harbour.Boats.ToArray();
            int thefts = 0;
            for (int frame = 0; frame < 2000; frame++)
            {
                int[] before = boats.Select(boat => boat.Score).ToArray();
                Play(harbour, 1);
                thefts += boats.Where((boat, seat) => boat.Score < before[seat]).Count();
                Assert.That(boats.All(boat => IsAfloat(boat.Position.X) && IsAfloat(boat.Position.Y)), "all float");
                Assert.That(boats.All(boat => boat.Score >= 0), "nobody owes crates");
            }

            Assert.That(thefts > 0, "a ram stole a crate");
        }

        [Test]
        internal static void TooManySeatsAreRefused() =>
            Assert.Throws<ArgumentOutOfRangeException>(() => _ = new Harbour(11, Seed), "1 to 10 players");

        [Test]
        internal static void PlayingAndHashingAllocateNothing()
        {
            Harbour harbour = Crewed(Seed);
            Play(harbour, 1000);
            ulong previous = harbour.Hash();
            int changes = 0;

            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int frame = 0; frame < 5000; frame++)
            {
                Play(harbour, 1);
                ulong hash = harbour.Hash();
                changes += hash == previous ? 0 : 1;
                previous = hash;
            }

            Assert.Equal(0, GC.GetAllocatedBytesForCurrentThread() - before);
            Assert.Equal(5000, changes);
        }

        private static bool IsAfloat(int coordinate) => coordinate is >= Boat.Radius and <= Harbour.Size - Boat.Radius;

        private static Harbour Crewed(ulong seed)
        {
            var harbour = new Harbour(Harbour.MaxSeats, seed);
            for (int seat = 0; seat < Harbour.MaxSeats; seat++)
            {
                harbour.SetCrewed(seat, true);
            }

            return harbour;
        }

        private static ulong HashAfter(int frames, int seat, Helm flipped)
        {
            Harbour harbour = Crewed(Seed);
            Play(harbour, frames);
            harbour.Steer(seat, new[] { (byte)(Autopilot.Choose(harbour, seat) ^ flipped) });
            harbour.Advance();
            return harbour.Hash();
        }

        private static void Play(Harbour harbour, int frames)
        {
            Span<byte> input = stackalloc byte[1];
            for (int frame = 0; frame < frames; frame++)
            {
                for (int seat = 0; seat < Harbour.MaxSeats; seat++)
                {
                    input[0] = (byte)Autopilot.Choose(harbour, seat);
                    harbour.Steer(seat, input);
                }

                harbour.Advance();
            }
        }
    }
}
