#nullable enable

using System;
using System.Collections.Generic;
using Hawser.Engine;
using UnityEngine;

namespace Hawser.Samples.Lockstep
{
    /// <summary>Hosts a match, seats the player and some bots in it, and shows the player's copy of the game.</summary>
    public sealed class HarbourSample : MonoBehaviour
    {
        private const float Margin = 10;
        private const float PanelWidth = 240;

        private readonly List<Sailor> _sailors = new List<Sailor>();
        private readonly HelmKeys _keys = new HelmKeys();

        [Tooltip("Run the host here too. Switch it off to join another copy of this sample, or a dedicated server.")]
        [SerializeField] private bool _hosts = true;

        [Tooltip("The lobby's address. A host gives one of its own, such as its Wi-Fi address, to let others in.")]
        [SerializeField] private string _address = "127.0.0.1";

        [Tooltip("The lobby's port. For a host, 0 picks a free one.")]
        [SerializeField] private int _port;

        [Tooltip("Players who give the same name meet in one match.")]
        [SerializeField] private string _room = "harbour";

        [Tooltip("The match starts when this many have joined, bots included.")]
        [SerializeField, Range(1, Harbour.MaxSeats)] private int _seats = 4;

        [Tooltip("How many of the seats this copy fills with bots.")]
        [SerializeField, Range(0, Harbour.MaxSeats - 1)] private int _bots = 3;

        [Tooltip("The length of the match, in frames.")]
        [SerializeField, Min(1)] private int _frames = 900;

        [Tooltip("The time from one frame to the next. Less makes the game faster.")]
        [SerializeField, Range(10, 200)] private int _tickMilliseconds = 66;

        private LockstepHost? _host;
        private string _status = "";

        /// <summary>The player, and then the bots.</summary>
        internal IReadOnlyList<Sailor> Sailors => _sailors;

        private static void DrawScores(Sailor player, Harbour harbour)
        {
            GUILayout.Label(player.HasEnded ? "The match is over." : $"{player.TimeLeft.TotalSeconds:0} s left");
            for (int seat = 0; seat < harbour.Boats.Length; seat++)
            {
                GUILayout.Label($"{(seat == player.Seat ? "You" : $"Boat {seat + 1}")}: {harbour.Boats[seat].Score}");
            }
        }

        private void OnEnable()
        {
            Application.runInBackground = true;
            try
            {
                (string address, int port) = AddressText.Parse(_address, _port);
                address = address.Length == 0 ? "127.0.0.1" : address; // To Listen, a blank means every address.
                _host = _hosts ? new LockstepHost() : null;
                _host?.Listen(address, port); // UDP, for frames.
                port = _host?.OpenLobby(address, port) ?? port; // TCP, for logging in.
                _status = $"Lobby on {address}, port {port}.";
                TakeSeats(new LobbyClient(address, port));
            }
            catch (Exception error) when (error is HawserException or ArgumentException or FormatException)
            {
                _status = $"The match did not start: {error.Message}";
            }
        }

        private void OnDisable()
        {
            _sailors.ForEach(sailor => sailor.Dispose());
            _sailors.Clear();
            _host?.Dispose();
        }

        // A key that is let go in another window sends no event.
        private void OnApplicationFocus(bool hasFocus) => _keys.ReleaseAll();

        private void Update()
        {
            for (int index = 0; index < _sailors.Count; index++)
            {
                _sailors[index].Update(Time.unscaledDeltaTime, index == 0 ? _keys.Held : (Helm?)null);
            }
        }

        private void OnGUI()
        {
            _keys.Read(Event.current);
            GUILayout.BeginArea(new Rect(Margin, Margin, PanelWidth - 2 * Margin, Screen.height - Margin));
            GUILayout.Label(_status);
#if ENABLE_INPUT_SYSTEM && !ENABLE_LEGACY_INPUT_MANAGER
            GUILayout.Label("For keys and clicks, set Active Input Handling to Both in Player Settings.");
#endif
            GUILayout.Label("Steer the white boat to the crates with the arrows or WASD. Space rams, and steals one.");
            Sailor? player = _sailors.Count > 0 ? _sailors[0] : null;
            if (player?.Problem is string problem)
            {
                GUILayout.Label(problem);
            }

            if (player?.Harbour != null)
            {
                DrawScores(player, player.Harbour);
            }
            else if (player is { Problem: null })
            {
                GUILayout.Label("Waiting for every seat to be taken.");
            }

            bool restarts = GUILayout.Button("New match");
            GUILayout.EndArea();
            if (restarts)
            {
                OnDisable();
                OnEnable();
            }
            else if (player?.Harbour != null && Event.current.type == EventType.Repaint)
            {
                float side = Math.Min(Screen.width - PanelWidth, Screen.height) - 2 * Margin;
                var square = new Rect(PanelWidth, Margin, side, side);
                HarbourView.Draw(square, player.Harbour, player.Seat, player.Interpolation);
            }
        }

        private void TakeSeats(LobbyClient lobby)
        {
            var settings = new MatchSettings
            {
                Seats = _seats,
                MaxFrames = _frames,
                Tick = TimeSpan.FromMilliseconds(_tickMilliseconds),
            };
            while (_sailors.Count < Math.Min(1 + _bots, _seats))
            {
                _sailors.Add(new Sailor(lobby, _room, settings));
            }
        }
    }
}
