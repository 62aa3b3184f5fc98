using System;

namespace Hawser.OldPrograms
{
    /// <summary>A game's UDP client for the command wire.</summary>
    public sealed class OldUdpCommandClient : IDisposable
    {
        private readonly UdpLink _link;

        public OldUdpCommandClient(int port) => _link = UdpLink.Connect(port);

        public event Action<CommandPacket>? Received;

        public void Send(CommandPacket packet) => _link.Send(packet.ToUdpBytes());

        public void Update()
        {
            while (_link.TryReceive(out byte[] datagram, out _))
            {
                if (datagram.Length >= CommandPacket.HeaderSize)
                {
                    Received?.Invoke(CommandPacket.Parse(datagram, 0, datagram.Length));
                }
            }
        }

        public void Dispose() => _link.Dispose();
    }
}
