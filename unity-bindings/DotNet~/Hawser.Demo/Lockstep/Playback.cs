using System;
using System.Diagnostics;
using System.IO;
using System.Threading;
using Hawser.Samples.Lockstep;

namespace Hawser.Demo.Lockstep
{
    /// <summary>Plays the server's recording through the same client, driver and game as a live match.</summary>
    internal static class Playback
    {
        private static readonly TimeSpan s_patience = TimeSpan.FromSeconds(5);

        /// <summary>The server finishes the file shortly after the match, so an unfinished one is read again.</summary>
        internal static Outcome Play(string path)
        {
            var clock = Stopwatch.StartNew();
            while (clock.Elapsed < s_patience)
            {
                if (PlayIfComplete(Read(path), clock) is Outcome outcome)
                {
                    return outcome;
                }

                Thread.Sleep(50);
            }

            throw new DemoException($"The replay still had no end {s_patience.TotalSeconds} s after the match.");
        }

        private static Outcome? PlayIfComplete(byte[] file, Stopwatch clock)
        {
            var game = new HarbourGame();
            using var client = new LockstepClient();
            using var driver = new LockstepDriver(client, game) { ReplaySpeed = double.PositiveInfinity };
            bool isComplete = false;
            driver.MatchEnded += ending => isComplete = ending.Cause != MatchEnd.CutShort;

            client.PlayReplay(file);
            while (!driver.HasEnded && clock.Elapsed < s_patience)
            {
                driver.Update(TimeSpan.FromMilliseconds(1));
                Thread.Sleep(1);
            }

            return isComplete ? new Outcome(game.Harbour.Frames, game.Harbour.Hash()) : null;
        }

        /// <summary>Windows opens a file that the server is still writing only if writing is shared.</summary>
        private static byte[] Read(string path)
        {
            using var file = new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite);
            using var contents = new MemoryStream();
            file.CopyTo(contents);
            return contents.ToArray();
        }
    }
}
