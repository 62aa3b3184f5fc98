#nullable enable

using System;
using System.Collections.Concurrent;
using System.Diagnostics;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using UdpClient = Hawser.Sockets.UdpClient; // The swap. Nothing else in this file knows of Hawser.

namespace Hawser.Samples.SocketSwap
{
    /// <summary>The game's own client, with a thread, a queue and timers written by hand.</summary>
    internal sealed class SwappedClient : IGameClient
    {
        private readonly UdpClient _socket = new UdpClient();
        private readonly ConcurrentQueue<byte[]> _received = new ConcurrentQueue<byte[]>();
        private readonly Stopwatch _sinceHeard = Stopwatch.StartNew();
        private readonly Stopwatch _sincePing = Stopwatch.StartNew();
        private readonly Action<string> _onText;
        private volatile bool _isDisposed;

        internal SwappedClient(IPEndPoint server, Action<string> onText)
        {
            _onText = onText;
            _socket.Connect(server);
            new Thread(Receive) { IsBackground = true }.Start();
        }

        public bool IsServerAvailable => _sinceHeard.Elapsed < 2 * OldProtocol.PingInterval;

        public void Send(string text) => Send(OldProtocol.Encode(text));

        public void Dispose()
        {
            _isDisposed = true;
            _socket.Dispose();
        }

        /// <summary>The game must call it every frame. While it does not, no ping is sent.</summary>
        internal void Update()
        {
            while (_received.TryDequeue(out byte[] datagram))
            {
                _sinceHeard.Restart();
                _sincePing.Restart();
                if (OldProtocol.Decode(datagram) is string text)
                {
                    _onText(text);
                }
            }

            if (_sincePing.Elapsed >= OldProtocol.PingInterval)
            {
                _sincePing.Restart();
                Send(new[] { OldProtocol.Ping });
            }
        }

        private void Send(byte[] datagram) => _socket.Send(datagram, datagram.Length);

        private void Receive()
        {
            while (!_isDisposed)
            {
                try
                {
                    IPEndPoint? sender = null;
                    _received.Enqueue(_socket.Receive(ref sender)); // A new array for every datagram.
                }
                catch (SocketException)
                {
                    // The server's port is closed, or the socket is being closed.
                }
                catch (ObjectDisposedException)
                {
                    return;
                }
            }
        }
    }
}
