#nullable enable

using System;
using UnityEngine;

namespace Hawser.Adapters
{
    /// <summary>The settings of the Mirror and the Netcode transport. Each start reads them afresh.</summary>
    /// <remarks>Keys and tokens are not serialized, because a scene ships to every player.</remarks>
    [Serializable]
    public sealed class TransportSettings
    {
        /// <summary>The largest unreliable message, in bytes.</summary>
        public const int MaxUnreliableSize = 64 * Kibibyte;

        private const int Kibibyte = 1024;
        private const int MostMessageKiB = 64 * 1024;
        private const int MostQueueKiB = 1024 * 1024;

        [Tooltip("The UDP port that a server listens on and a client connects to. 0 gives a server any free port.")]
        [SerializeField] private ushort _port = 7777;

        [Tooltip("The server's own IP address. Leave it empty for all, or use 127.0.0.1 for this machine alone.")]
        [SerializeField] private string _listenAddress = "";

        [Tooltip("How many seconds a connect may take, and how long the other end may be silent.")]
        [SerializeField, Min(0.1f)] private float _timeoutSeconds = 10;

        [Tooltip("The most clients at once, not counting a host's own player. More are told that the server is full.")]
        [SerializeField, Min(1)] private int _maxPlayers = 100;

        [Tooltip("The most clients from one IP address. Behind a proxy, set 0 for no limit.")]
        [SerializeField, Min(0)] private int _maxPlayersPerAddress = 256;

        [Tooltip("The server's public key, as 64 hexadecimal digits. A client refuses any other server. "
            + "If it is empty, the link is encrypted but the server is not verified.")]
        [SerializeField] private string _pinnedServerKey = "";

        [Tooltip("The largest reliable message, in KiB. Give the server and its clients the same value.")]
        [SerializeField, Min(64)] private int _maxMessageKiB = 4 * 1024;

        [Tooltip("How many KiB may wait for one connection. One that falls further behind is disconnected.")]
        [SerializeField, Min(64)] private int _sendQueueKiB = 8 * 1024;

        [Tooltip("A bad network to try the game on. Switch it on at one end only.")]
        [SerializeField] private TransportSimulator _simulator = new TransportSimulator();

        /// <summary>The UDP port to listen on or connect to. 0 gives a server any free port.</summary>
        public ushort Port { get => _port; set => _port = value; }

        /// <summary>The server's own IP address, or empty for all of them.</summary>
        public string ListenAddress { get => _listenAddress; set => _listenAddress = value ?? ""; }

        /// <summary>How long a connect may take, and how long the other end may be silent.</summary>
        public float TimeoutSeconds { get => _timeoutSeconds; set => _timeoutSeconds = value; }

        /// <summary>The most clients at once, not counting a host's own player.</summary>
        public int MaxPlayers { get => _maxPlayers; set => _maxPlayers = value; }

        /// <summary>The most clients from one IPv4 address or IPv6 /64, or 0 for no limit.</summary>
        public int MaxPlayersPerAddress { get => _maxPlayersPerAddress; set => _maxPlayersPerAddress = value; }

        /// <summary>The only server that a client accepts, as the text of a <see cref="PublicKey"/>, or empty.</summary>
        public string PinnedServerKey { get => _pinnedServerKey; set => _pinnedServerKey = value ?? ""; }

        /// <summary>The largest reliable message, from 64 KiB to 64 MiB.</summary>
        public int MaxMessageKiB { get => _maxMessageKiB; set => _maxMessageKiB = value; }

        /// <summary>How much may wait for one connection before it is disconnected, from 64 KiB to 1 GiB.</summary>
        public int SendQueueKiB { get => _sendQueueKiB; set => _sendQueueKiB = value; }

        /// <summary>A bad network to try the game on.</summary>
        public TransportSimulator Simulator => _simulator;

        /// <summary>The client's ticket from the game's backend. It works once: set a new one for each connect.</summary>
        public ConnectToken? Token { get; set; }

        /// <inheritdoc cref="EndpointSettings.SecretKey"/>
        public SecretKey? SecretKey { get; set; }

        /// <inheritdoc cref="EndpointSettings.TokenKey"/>
        public SecretKey? TokenKey { get; set; }

        /// <inheritdoc cref="EndpointSettings.ServerId"/>
        public ulong ServerId { get; set; }

        // Mirror asks for this at any time, so a value that a start would refuse must not throw here.
        internal int MaxReliableSize => Math.Clamp(_maxMessageKiB, 64, MostMessageKiB) * Kibibyte;

        internal EndpointSettings ForServer()
        {
            RequireRange("Max Players", _maxPlayers, 1, 1 << 20);
            RequireRange("Max Players Per Address", _maxPlayersPerAddress, 0, 1 << 20);
            EndpointSettings settings = ForClient();
            settings.MaxPeers = _maxPlayers;
            settings.MaxPeersPerAddress = _maxPlayersPerAddress;
            settings.SecretKey = SecretKey;
            settings.TokenKey = TokenKey;
            settings.ServerId = ServerId;
            return settings;
        }

        internal EndpointSettings ForClient()
        {
            RequireRange("Timeout Seconds", _timeoutSeconds, 0.1, 3600);
            RequireRange("Max Message KiB", _maxMessageKiB, 64, MostMessageKiB);
            RequireRange("Send Queue KiB", _sendQueueKiB, 64, MostQueueKiB);
            return new EndpointSettings
            {
                Timeout = TimeSpan.FromSeconds(_timeoutSeconds),
                ConnectTimeout = TimeSpan.FromSeconds(_timeoutSeconds),
                MaxReliableSize = MaxReliableSize,
                MaxUnreliableSize = MaxUnreliableSize,
                SendQueueSize = _sendQueueKiB * Kibibyte,
            };
        }

        internal ConnectOptions ToConnectOptions()
        {
            try
            {
                bool pinned = !string.IsNullOrWhiteSpace(_pinnedServerKey);
                return new ConnectOptions
                {
                    ServerKey = pinned ? PublicKey.Parse(_pinnedServerKey) : null,
                    Token = Token,
                };
            }
            catch (FormatException error)
            {
                throw new ArgumentException($"Pinned Server Key is not a key. {error.Message}", error);
            }
        }

        private static void RequireRange(string label, double value, double least, double most)
        {
            if (!(value >= least && value <= most))
            {
                throw new ArgumentException(
                    FormattableString.Invariant($"{label} is {value:0.###}, but must be from {least} to {most}."));
            }
        }
    }
}
