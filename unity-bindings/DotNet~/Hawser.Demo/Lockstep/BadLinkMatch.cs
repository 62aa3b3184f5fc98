using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Hawser.Samples.Lockstep;

namespace Hawser.Demo.Lockstep
{
    /// <summary>Ten players on bad links. One is destroyed and comes back with only the seat's secret.</summary>
    internal sealed class BadLinkMatch : IDisposable
    {
        private const string RoomName = "harbour";
        private const int Seats = Harbour.MaxSeats;
        private const int Frames = 180;
        private const int FramesPerProgressLine = 20;
        private const int UnluckySeat = 6;
        private const int DestroyedAt = 60;
        private const int RejoinsAt = 90;
        private const double Loss = 0.10;
        private const int LeastRoundTripMs = 20;
        private const int MostRoundTripMs = 250;

        private static readonly TimeSpan s_patience = TimeSpan.FromSeconds(28);

        private readonly ServerProcess _server;
        private readonly LobbyClient _lobby;
        private readonly SortedDictionary<int, Player> _players = new();
        private readonly Stopwatch _clock = new();
        private string _savedSecret = "";
        private TimeSpan _lastUpdate;
        private int _nextProgressLine = FramesPerProgressLine;

        internal BadLinkMatch(ServerProcess server)
        {
            _server = server;
            _lobby = new LobbyClient(ServerProcess.Host, server.LobbyPort);
        }

        /// <summary>The player on the best link, by whose frames the script goes.</summary>
        private Player Witness => _players[0];

        internal async Task LogInAsync()
        {
            Console.WriteLine(
                $"{Seats} players log in over TCP, and play {Frames} frames at {Loss * 100:0}% loss each way "
                + $"with round trips from {LeastRoundTripMs} to {MostRoundTripMs} ms.");
            var settings = new MatchSettings { Seats = Seats, MaxInputSize = 1, MaxFrames = Frames };
            while (_players.Count < Seats)
            {
                Invitation invitation = await _lobby.JoinOrCreateAsync(RoomName, settings);
                Seat(invitation);
                if (invitation.Seat == UnluckySeat)
                {
                    _savedSecret = invitation.Secret!.ExportText();
                }
            }
        }

        /// <returns>Each seat's outcome.</returns>
        internal Outcome[] Play()
        {
            _clock.Start();
            PlayUntil(() => Witness.CurrentFrame >= DestroyedAt, $"frame {DestroyedAt}");
            _players[UnluckySeat].Dispose();
            _players.Remove(UnluckySeat);
            Tell($"The client in seat {UnluckySeat} is destroyed, and its game with it.");

            PlayUntil(() => Witness.CurrentFrame >= RejoinsAt, $"frame {RejoinsAt}");
            Rejoin();

            PlayUntil(() => _players.Values.All(player => player.HasEnded), "the end of the match");
            foreach ((int seat, Player player) in _players)
            {
                if (player.LastSteeredAt <= RejoinsAt)
                {
                    throw new DemoException($"No input from seat {seat} was applied after frame {RejoinsAt}.");
                }
            }

            return _players.Values.Select(player => player.Outcome).ToArray();
        }

        public void Dispose()
        {
            foreach (Player player in _players.Values)
            {
                player.Dispose();
            }
        }

        private void Seat(Invitation invitation)
        {
            int seat = invitation.Seat!.Value;
            int roundTripMs = LeastRoundTripMs + (MostRoundTripMs - LeastRoundTripMs) * seat / (Seats - 1);
            var delay = TimeSpan.FromMilliseconds(roundTripMs / 2);
            var link = new SimulatedLink { Seed = (ulong)seat + 1, Delay = delay, Loss = Loss };
            _players.Add(seat, new Player(invitation, link));
        }

        private void Rejoin()
        {
            Tell("A new client shows the lobby that seat's secret.");
            Task<Invitation> asking = _lobby.RejoinAsync(RoomName, SeatSecret.Parse(_savedSecret));
            PlayUntil(() => asking.IsCompleted, "the lobby's answer to the rejoin");
            Seat(asking.GetAwaiter().GetResult());

            int missed = Witness.CurrentFrame;
            PlayUntil(() => _players[UnluckySeat].CurrentFrame >= missed, "the new client to catch up");
            Tell($"It has caught up from frame 1 to frame {_players[UnluckySeat].CurrentFrame}, and plays on.");
        }

        /// <summary>Every player's game loop, on one thread.</summary>
        private void PlayUntil(Func<bool> isDone, string awaited)
        {
            while (!isDone())
            {
                TimeSpan now = _clock.Elapsed;
                if (now > s_patience)
                {
                    throw new DemoException(
                        $"Still waiting for {awaited} after {s_patience.TotalSeconds} s. The players are at frames "
                        + $"{string.Join(", ", _players.Values.Select(player => player.CurrentFrame))}.");
                }

                _server.CheckRunning();
                foreach (Player player in _players.Values)
                {
                    player.Update(now - _lastUpdate);
                }

                _lastUpdate = now;
                ShowProgress();
                Thread.Sleep(8);
            }
        }

        private void ShowProgress()
        {
            if (Witness.CurrentFrame >= _nextProgressLine)
            {
                _nextProgressLine += FramesPerProgressLine;
                IEnumerable<int> scores = Witness.Harbour.Boats.ToArray().Select(boat => boat.Score);
                Tell($"Frame {Witness.CurrentFrame,3} of {Frames}. Crates aboard: {string.Join(" ", scores)}");
            }
        }

        private void Tell(string news) => Console.WriteLine($"  {_clock.Elapsed.TotalSeconds,4:0.0} s  {news}");
    }
}
