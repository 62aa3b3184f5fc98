using System;
using System.Collections.Generic;

namespace Hawser.OldPrograms
{
    /// <summary>One end of the ack wire, with the faults that games shipped. Each is marked "Quirk".</summary>
    public sealed class OldAckConnection
    {
        private const int RememberedArrivals = 64;

        private readonly OldAckSettings _settings;
        private readonly Action<byte[]> _transmit;
        private readonly Func<long> _clockMs;
        private readonly Queue<ushort> _arrivals = new();
        private readonly Dictionary<ushort, (ushort MessageId, long SentAt)> _unacknowledged = new();
        private readonly List<ushort> _expired = new();
        private ushort _nextPacketId;

        // Quirk: before anything has arrived, this acknowledges packet 0.
        private ushort _ackId;
        private long _lastSentAt;
        private long _lastAckedAt;
        private long _lastSweptAt;
        private int _sentSinceSweep;

        public OldAckConnection(uint playerId, OldAckSettings settings, Action<byte[]> transmit, Func<long> clockMs)
        {
            PlayerId = playerId;
            _settings = settings;
            _transmit = transmit;
            _clockMs = clockMs;
            _lastSentAt = _lastAckedAt = _lastSweptAt = _clockMs();
        }

        /// <summary>Raised for everything but heartbeats. Quirk: duplicates are raised again.</summary>
        public event Action<AckPacket>? Received;

        /// <summary>Raised with the packet id of a message that was acknowledged.</summary>
        public event Action<ushort>? Acknowledged;

        /// <summary>Raised with the message id of a message that a sweep gave up.</summary>
        public event Action<ushort>? Lost;

        public uint PlayerId { get; }

        public double RttMs { get; private set; }

        public double Loss { get; private set; }

        /// <summary>Null while the connection lasts.</summary>
        public string? DisconnectReason { get; private set; }

        /// <summary>Returns the id of the packet that carries the message.</summary>
        public ushort Send(ushort messageId, byte[] body)
        {
            var packet = new AckPacket
            {
                PacketId = _nextPacketId++,
                AckId = _ackId,
                AckBits = AckBits(),
                MessageId = messageId,
                PlayerId = PlayerId,
                Body = body,
            };
            _lastSentAt = _clockMs();
            _unacknowledged[packet.PacketId] = (messageId, _lastSentAt);
            _sentSinceSweep++;
            _transmit(packet.ToBytes());
            return packet.PacketId;
        }

        public void Receive(AckPacket packet)
        {
            if (DisconnectReason is not null)
            {
                return;
            }

            // Quirk: the last to arrive, not the highest.
            _ackId = packet.PacketId;
            _arrivals.Enqueue(packet.PacketId);
            if (_arrivals.Count > RememberedArrivals)
            {
                _arrivals.Dequeue();
            }

            Acknowledge(packet.AckId);
            // Quirk: stops short of bit 31.
            for (int bit = 0; bit < 31; bit++)
            {
                if ((packet.AckBits & (1u << bit)) != 0)
                {
                    Acknowledge((ushort)(packet.AckId - 1 - bit));
                }
            }

            if (packet.MessageId != _settings.HeartbeatId)
            {
                Received?.Invoke(packet);
            }
        }

        public void Update()
        {
            if (DisconnectReason is not null)
            {
                return;
            }

            long now = _clockMs();
            if (now - _lastSweptAt >= _settings.LossTimeoutMs)
            {
                Sweep(now);
            }

            DisconnectReason =
                now - _lastAckedAt > _settings.AckTimeoutMs ? "timeout"
                : RttMs > _settings.MaxRttMs ? "rtt"
                : Loss > _settings.MaxLoss ? "loss"
                : null;
            if (DisconnectReason is null && now - _lastSentAt >= _settings.HeartbeatMs)
            {
                Send(_settings.HeartbeatId, HeartbeatBody());
            }
        }

        /// <summary>A protobuf whose field 1 is the Unix time in milliseconds.</summary>
        private static byte[] HeartbeatBody()
        {
            var body = new List<byte>(8) { 0x08 };
            long rest = DateTimeOffset.UtcNow.ToUnixTimeMilliseconds();
            for (; rest >= 0x80; rest >>= 7)
            {
                body.Add((byte)(rest | 0x80));
            }

            body.Add((byte)rest);
            return body.ToArray();
        }

        private uint AckBits()
        {
            uint bits = 0;
            foreach (ushort id in _arrivals)
            {
                int bit = (ushort)(_ackId - id) - 1;
                // Quirk: lets 32 through, and C# takes a shift by 32 as a shift by 0.
                if (bit is >= 0 and <= 32)
                {
                    bits |= 1u << bit;
                }
            }

            return bits;
        }

        private void Acknowledge(ushort packetId)
        {
            if (!_unacknowledged.Remove(packetId, out var sent))
            {
                return;
            }

            _lastAckedAt = _clockMs();
            SampleRtt(_lastAckedAt - sent.SentAt);
            if (sent.MessageId != _settings.HeartbeatId)
            {
                Acknowledged?.Invoke(packetId);
            }
        }

        private void Sweep(long now)
        {
            _lastSweptAt = now;
            _expired.Clear();
            foreach (var entry in _unacknowledged)
            {
                if (now - entry.Value.SentAt > _settings.LossTimeoutMs)
                {
                    _expired.Add(entry.Key);
                }
            }

            if (_sentSinceSweep > 0)
            {
                // Quirk: integer division, so anything short of total loss counts as none.
                Loss = (0.8 * Loss) + (0.2 * (_expired.Count / _sentSinceSweep));
                _sentSinceSweep = 0;
            }

            foreach (ushort packetId in _expired)
            {
                _unacknowledged.Remove(packetId, out var sent);
                SampleRtt(_settings.LossTimeoutMs);
                if (sent.MessageId != _settings.HeartbeatId)
                {
                    Lost?.Invoke(sent.MessageId);
                }
            }
        }

        private void SampleRtt(long sampleMs) => RttMs = (0.9 * RttMs) + (0.1 * sampleMs);
    }
}
