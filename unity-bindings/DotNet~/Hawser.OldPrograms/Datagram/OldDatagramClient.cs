using System;
using System.Diagnostics;

namespace Hawser.OldPrograms
{
    /// <summary>A game's client for the datagram wire. It pings a quiet server to learn whether it is there.</summary>
    public sealed class OldDatagramClient : IDisposable
    {
        private readonly UdpLink _link;
        private readonly Stopwatch _quiet = Stopwatch.StartNew();
        private long? _pingedAtMs;

        public OldDatagramClient(int port) => _link = UdpLink.Connect(port);

        public event Action<byte[]>? Received;

        public event Action<bool>? AvailabilityChanged;

        public int PingAfterMs { get; set; } = 4000;

        public int PingTimeoutMs { get; set; } = 4000;

        public bool IsAvailable { get; private set; } = true;

        public int PingsAnswered { get; private set; }

        public long ReceiveThreadAllocatedBytes => _link.ReceiveThreadAllocatedBytes;

        public void Send(byte[] datagram)
        {
            if (datagram.Length > Themes.MaxDatagramSize)
            {
                throw new ArgumentException($"A datagram holds {Themes.MaxDatagramSize} bytes.", nameof(datagram));
            }

            _link.Send(datagram);
        }

        public void Update()
        {
            while (_link.TryReceive(out byte[] datagram, out _))
            {
                _quiet.Restart();
                _pingedAtMs = null;
                SetAvailable(true);
                if (Themes.IsPing(datagram))
                {
                    PingsAnswered++;
                }
                else if (datagram.Length <= Themes.MaxDatagramSize)
                {
                    Received?.Invoke(datagram);
                }
            }

            long quietMs = _quiet.ElapsedMilliseconds;
            if (quietMs - (_pingedAtMs ?? 0) >= PingAfterMs)
            {
                _pingedAtMs = quietMs;
                _link.Send(new[] { Themes.Ping });
            }

            if (quietMs >= PingAfterMs + PingTimeoutMs)
            {
                SetAvailable(false);
            }
        }

        public void Dispose() => _link.Dispose();

        private void SetAvailable(bool available)
        {
            if (available != IsAvailable)
            {
                IsAvailable = available;
                AvailabilityChanged?.Invoke(available);
            }
        }
    }
}
