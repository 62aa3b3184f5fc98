using System;
using System.Net;

namespace Hawser.OldPrograms
{
    /// <summary>The datagram sample's server: it answers a ping with a ping, and any text with thanks.</summary>
    public sealed class OldDatagramServer : IDisposable
    {
        public const string Answer = "Thanks!";

        private readonly UdpLink _link = UdpLink.Listen(0);

        /// <summary>Raised for everything but pings.</summary>
        public event Action<EndPoint, byte[]>? Received;

        public int Port => _link.Port;

        public int PingsAnswered { get; private set; }

        public void Send(EndPoint to, byte[] datagram) => _link.SendTo(datagram, to);

        public void Update()
        {
            while (_link.TryReceive(out byte[] datagram, out EndPoint from))
            {
                if (Themes.IsPing(datagram))
                {
                    PingsAnswered++;
                    Send(from, datagram);
                }
                else if (datagram.Length <= Themes.MaxDatagramSize)
                {
                    Received?.Invoke(from, datagram);
                    if (Themes.DecodeText(datagram) is not null)
                    {
                        Send(from, Themes.EncodeText(Answer));
                    }
                }
            }
        }

        public void Dispose() => _link.Dispose();
    }
}
