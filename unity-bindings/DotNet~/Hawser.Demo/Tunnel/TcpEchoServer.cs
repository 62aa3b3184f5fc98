using System;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Threading.Tasks;

namespace Hawser.Demo.Tunnel
{
    /// <summary>An ordinary TCP server that knows nothing of Hawser. It echoes a single connection.</summary>
    internal sealed class TcpEchoServer : IDisposable
    {
        private readonly Socket _listener = new(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);

        internal TcpEchoServer()
        {
            _listener.Bind(new IPEndPoint(IPAddress.Loopback, 0));
            _listener.Listen(1);
            Served = ServeAsync();
        }

        internal IPEndPoint Address => (IPEndPoint)_listener.LocalEndPoint!;

        /// <summary>Completes when the client has ended its stream and all is echoed.</summary>
        internal Task Served { get; }

        public void Dispose() => _listener.Dispose();

        private async Task ServeAsync()
        {
            using Socket socket = await _listener.AcceptAsync();
            socket.NoDelay = true;
            using Stream stream = new NetworkStream(socket);
            await stream.CopyToAsync(stream);
        }
    }
}
