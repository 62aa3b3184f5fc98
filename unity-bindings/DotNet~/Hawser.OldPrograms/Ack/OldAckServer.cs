using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Net;

namespace Hawser.OldPrograms
{
    /// <summary>A game's server for the ack wire. It knows a player by the id in the header.</summary>
    public sealed class OldAckServer : IDisposable
    {
        private readonly UdpLink _link = UdpLink.Listen(0);
        private readonly Stopwatch _clock = Stopwatch.StartNew();
        private readonly Dictionary<uint, OldAckConnection> _players = new();
        private readonly Dictionary<uint, EndPoint> _addresses = new();
        private readonly List<uint> _departed = new();
        private readonly OldAckSettings _settings;

        public OldAckServer(OldAckSettings settings) => _settings = settings;

        /// <summary>Raised before the player's first message.</summary>
        public event Action<OldAckConnection>? Joined;

        public int Port => _link.Port;

        public void Update()
        {
            while (_link.TryReceive(out byte[] datagram, out EndPoint from))
            {
                if (AckPacket.Parse(datagram) is { } packet)
                {
                    _addresses[packet.PlayerId] = from;
                    (_players.GetValueOrDefault(packet.PlayerId) ?? Admit(packet.PlayerId)).Receive(packet);
                }
            }

            foreach (OldAckConnection player in _players.Values)
            {
                player.Update();
                if (player.DisconnectReason is not null)
                {
                    _departed.Add(player.PlayerId);
                }
            }

            foreach (uint playerId in _departed)
            {
                _players.Remove(playerId);
            }

            _departed.Clear();
        }

        public void Dispose() => _link.Dispose();

        private OldAckConnection Admit(uint playerId)
        {
            void Transmit(byte[] datagram) => _link.SendTo(datagram, _addresses[playerId]);

            var player = new OldAckConnection(playerId, _settings, Transmit, () => _clock.ElapsedMilliseconds);
            _players.Add(playerId, player);
            Joined?.Invoke(player);
            return player;
        }
    }
}
