#nullable enable

using System;
using Hawser.Dispatch;

namespace Hawser
{
    /// <summary>A client of the ack wire: messages by id, unreliable by default, with word of each one lost.</summary>
    /// <remarks>
    /// A message's <see cref="Message.Tag"/> is a player's id: this one's, unless the server names another.
    /// With <c>new AckSettings(Wire.Native)</c> at both ends the same code runs on the native wire.
    /// </remarks>
    public sealed class AckClient : HawserClient
    {
        private readonly HandlerList<Action<TimeSpan>> _roundTripChanged = new();
        private readonly HandlerList<Action<double>> _lossChanged = new();
        private readonly object _gate = new object();
        private readonly AckEmulation? _emulation;
        private readonly ushort _heartbeatId;
        private readonly TimeSpan _measureInterval;
        private volatile uint _playerId;
        private volatile bool _heartbeats;
        private TimeSpan _measureAt;
        private NetworkStats _measured;

        /// <summary>Makes a client, with the ack wire's defaults if no settings are given.</summary>
        /// <exception cref="HawserException">A setting is out of range, or the native library is unusable.</exception>
        public AckClient(AckSettings? settings = null)
            : base(settings ??= new AckSettings())
        {
            _emulation = AckEmulation.For(settings);
            _heartbeatId = settings.HeartbeatMessageId;
            _measureInterval = settings.LossTimeout;
            _playerId = settings.PlayerId;
            _heartbeats = settings.Heartbeats;
        }

        /// <summary>
        /// The smoothed round trip has changed. It is looked at once in each <see cref="AckSettings.LossTimeout"/>.
        /// </summary>
        public event Action<TimeSpan>? RoundTripChanged
        {
            add => _roundTripChanged.Add(value);
            remove => _roundTripChanged.Remove(value);
        }

        /// <summary>
        /// The share of packets lost, from 0 to 1, has changed. It is looked at as often as the round trip.
        /// </summary>
        public event Action<double>? LossChanged
        {
            add => _lossChanged.Add(value);
            remove => _lossChanged.Remove(value);
        }

        /// <summary>The server never answered, or has stopped. <c>Disconnected</c> follows.</summary>
        public event Action<Disconnection>? TimedOut;

        /// <summary>The id that the server knows this player by. It can be set after logging in.</summary>
        public uint PlayerId
        {
            get => _playerId;
            set
            {
                lock (_gate)
                {
                    _playerId = value;
                    Raw.SetPlayerId(value);
                    if (_emulation != null)
                    {
                        // On the ack wire the next heartbeat would bring the news.
                        var news = new SendOptions(Delivery.ReliableOrdered) { MessageId = _heartbeatId, Tag = value };
                        Raw.Send(Server, default, news);
                    }
                }
            }
        }

        /// <summary>Whether heartbeats are sent. The native wire keeps itself alive either way.</summary>
        public bool Heartbeats
        {
            get => _heartbeats;
            set => Raw.SetHeartbeats(_heartbeats = value);
        }

        /// <summary>Queues a message for the server.</summary>
        public SendResult Send(ushort id, ReadOnlySpan<byte> data, Delivery delivery = default) =>
            Send(data, new SendOptions(delivery) { MessageId = id });

        /// <summary>Serializes a value and queues it for the server.</summary>
        public SendResult Send<T>(ushort id, T value, ISerializer<T> serializer, Delivery delivery = default) =>
            Send(value, serializer, new SendOptions(delivery) { MessageId = id });

        private protected override ReadOnlySpan<byte> Outgoing(ReadOnlySpan<byte> data, ref SendOptions options)
        {
            if (_emulation != null)
            {
                AckEmulation.Watch(ref options);
                options.Tag = PlayerId;
            }

            return data;
        }

        private protected override void Incoming(in RawEvent raw)
        {
            _emulation?.Filter(raw);

            // Filled in at this end, so that the server can send one message to many players in one call.
            if (_emulation != null && raw.Kind == EventKind.Message && raw.Tag == 0)
            {
                raw.Native.tag = PlayerId;
            }
        }

        private protected override void OnEnding(Disconnection ending)
        {
            if (ending.Reason is DisconnectReason.Timeout or DisconnectReason.NoAnswer
                or DisconnectReason.HandshakeTimeout)
            {
                Handlers.Raise(TimedOut, ending);
            }
        }

        private protected override void OnPolled()
        {
            bool isWatched = _roundTripChanged.Snapshot.Length + _lossChanged.Snapshot.Length > 0;
            if (!isWatched || Clock.Now < _measureAt || !IsConnected)
            {
                return;
            }

            NetworkStats before = _measured;
            _measured = GetStats();
            _measureAt = Clock.Now + _measureInterval;
            if (_measured.RoundTrip != before.RoundTrip)
            {
                Handlers.Raise(_roundTripChanged, _measured.RoundTrip);
            }

            if (_measured.Loss != before.Loss)
            {
                Handlers.Raise(_lossChanged, _measured.Loss);
            }
        }
    }
}
