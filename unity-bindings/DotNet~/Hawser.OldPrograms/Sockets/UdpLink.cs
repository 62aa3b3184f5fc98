using System;
using System.Collections.Concurrent;
using System.Net;
using System.Net.Sockets;

namespace Hawser.OldPrograms
{
    /// <summary>A loopback UDP socket whose receive thread queues datagrams for the main thread.</summary>
    internal sealed class UdpLink : IDisposable
    {
        private readonly Socket _socket = new(AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Udp);
        private readonly ConcurrentQueue<(byte[] Bytes, EndPoint From)> _inbox = new();
        private readonly byte[] _buffer = new byte[ushort.MaxValue];
        private readonly EndPoint? _server;
        private readonly ReceiveThread _receiver;
        private EndPoint _lastSender = new IPEndPoint(IPAddress.Any, 0);
        private volatile bool _closed;

        private UdpLink(int localPort, EndPoint? server)
        {
            _server = server;
            _socket.ReceiveBufferSize = 1 << 20;
            _socket.Bind(new IPEndPoint(IPAddress.Loopback, localPort));
            if (_server is not null)
            {
                _socket.Connect(_server);
            }

            Port = ((IPEndPoint)_socket.LocalEndPoint).Port;
            _receiver = new ReceiveThread(Receive);
        }

        public int Port { get; }

        public long ReceiveThreadAllocatedBytes => _receiver.AllocatedBytes;

        public static UdpLink Listen(int port) => new(port, null);

        public static UdpLink Connect(int port) => new(0, new IPEndPoint(IPAddress.Loopback, port));

        public void Send(byte[] datagram)
        {
            try
            {
                _socket.Send(datagram);
            }
            catch (SocketException error) when (IsClosedPort(error))
            {
                // The same as a lost datagram.
            }
        }

        public void SendTo(byte[] datagram, EndPoint to) => _socket.SendTo(datagram, to);

        public bool TryReceive(out byte[] datagram, out EndPoint from)
        {
            bool any = _inbox.TryDequeue(out var next);
            (datagram, from) = next;
            return any;
        }

        public void Dispose()
        {
            _closed = true;
            _socket.Dispose();
            _receiver.Join();
        }

        private static bool IsClosedPort(SocketException error) =>
            error.SocketErrorCode is SocketError.ConnectionRefused or SocketError.ConnectionReset;

        private bool Receive()
        {
            try
            {
                int length = _server is null ? _socket.ReceiveFrom(_buffer, ref _lastSender) : _socket.Receive(_buffer);
                _inbox.Enqueue((_buffer[..length], _server ?? _lastSender));
            }
            catch (SocketException error) when (_closed || IsClosedPort(error))
            {
                // A server that is down may come back.
            }
            catch (ObjectDisposedException)
            {
                return false;
            }

            return !_closed;
        }
    }
}
