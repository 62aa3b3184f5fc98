using System;
using System.Net;

namespace Hawser.OldPrograms
{
    /// <summary>A game's UDP server for the command wire.</summary>
    public sealed class OldUdpCommandServer : IDisposable
    {
        private readonly UdpLink _link = UdpLink.Listen(0);

        public event Action<EndPoint, CommandPacket>? Received;

        public int Port => _link.Port;

        public void Send(EndPoint to, CommandPacket packet) => _link.SendTo(packet.ToUdpBytes(), to);

        public void Update()
        {
            while (_link.TryReceive(out byte[] datagram, out EndPoint from))
            {
                if (datagram.Length >= CommandPacket.HeaderSize)
                {
                    Received?.Invoke(from, CommandPacket.Parse(datagram, 0, datagram.Length));
                }
            }
        }

        public void Dispose() => _link.Dispose();
    }
}
