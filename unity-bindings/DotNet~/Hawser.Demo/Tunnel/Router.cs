using System;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;

namespace Hawser.Demo.Tunnel
{
    /// <summary>The player's NAT router. It forwards UDP to the gateway, from a port that can change.</summary>
    internal sealed class Router : IDisposable
    {
        private readonly Socket _tcpPort = new(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        private readonly UdpClient _inside;
        private readonly IPEndPoint _gateway;
        private UdpClient? _outside;
        private IPEndPoint? _player;
        private volatile bool _isDisposed;

        internal Router(IPEndPoint gateway)
        {
            // The player may dial the TCP port of the same number, which must not be another program's.
            _tcpPort.Bind(new IPEndPoint(IPAddress.Loopback, 0));
            _inside = new UdpClient((IPEndPoint)_tcpPort.LocalEndPoint!);
            _gateway = gateway;
            ChangeAddress();
            _ = ForwardAsync(_inside, datagram =>
            {
                _player = datagram.RemoteEndPoint;
                Volatile.Read(ref _outside)!.Send(datagram.Buffer, datagram.Buffer.Length, _gateway);
            });
        }

        internal EndPoint Address => _inside.Client.LocalEndPoint!;

        /// <summary>The old port falls silent, as when a phone leaves its Wi-Fi. Returns the new one.</summary>
        internal EndPoint ChangeAddress()
        {
            var outside = new UdpClient(new IPEndPoint(IPAddress.Loopback, 0));
            Interlocked.Exchange(ref _outside, outside)?.Dispose();
            _ = ForwardAsync(outside, datagram => _inside.Send(datagram.Buffer, datagram.Buffer.Length, _player));
            return outside.Client.LocalEndPoint!;
        }

        public void Dispose()
        {
            _isDisposed = true;
            _inside.Dispose();
            _outside?.Dispose();
            _tcpPort.Dispose();
        }

        private async Task ForwardAsync(UdpClient from, Action<UdpReceiveResult> pass)
        {
            while (!_isDisposed && (from == _inside || from == Volatile.Read(ref _outside)))
            {
                try
                {
                    pass(await from.ReceiveAsync());
                }
                catch (Exception error) when (error is SocketException or ObjectDisposedException)
                {
                    // A socket was closed under it, which costs one datagram.
                }
            }
        }
    }
}
