using System;
using System.Diagnostics;

namespace Hawser.OldPrograms
{
    /// <summary>A game's client for the ack wire.</summary>
    public sealed class OldAckClient : IDisposable
    {
        private readonly UdpLink _link;

        public OldAckClient(int port, uint playerId, OldAckSettings settings)
        {
            _link = UdpLink.Connect(port);
            var clock = Stopwatch.StartNew();
            Connection = new OldAckConnection(playerId, settings, _link.Send, () => clock.ElapsedMilliseconds);
        }

        public OldAckConnection Connection { get; }

        public long ReceiveThreadAllocatedBytes => _link.ReceiveThreadAllocatedBytes;

        public void Update()
        {
            while (_link.TryReceive(out byte[] datagram, out _))
            {
                if (AckPacket.Parse(datagram) is { } packet)
                {
                    Connection.Receive(packet);
                }
            }

            Connection.Update();
        }

        public void Dispose() => _link.Dispose();
    }
}
