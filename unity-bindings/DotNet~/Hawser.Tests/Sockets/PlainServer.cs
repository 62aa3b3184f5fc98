using System;
using System.Collections.Generic;
using System.Net;
using System.Net.Sockets;
using Hawser.Tests.Support;
using Ours = Hawser.Sockets.Socket;

namespace Hawser.Tests.Sockets
{
    /// <summary>A listener of the runtime's own, which owns both ends of the connections that it makes.</summary>
    internal sealed class PlainServer : IDisposable
    {
        private readonly Socket _listener = new(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        private readonly List<IDisposable> _owned = new();

        internal PlainServer()
        {
            _listener.Bind(new IPEndPoint(IPAddress.Loopback, 0));
            _listener.Listen(128);
        }

        internal IPEndPoint Address => (IPEndPoint)_listener.LocalEndPoint!;

        internal int Port => Address.Port;

        internal bool WasDialled => _listener.Poll(0, SelectMode.SelectRead);

        public void Dispose()
        {
            _owned.ForEach(socket => socket.Dispose());
            _listener.Dispose();
        }

        /// <summary>Sends a byte, and expects it back.</summary>
        internal static void AssertEchoes(Ours socket)
        {
            var buffer = new byte[2];
            socket.Send(new byte[] { 7 });
            Assert.Equal((1, (byte)7), (socket.Receive(buffer), buffer[0]));
        }

        internal Ours Tcp(AddressFamily family = AddressFamily.InterNetwork) =>
            Own(new Ours(family, SocketType.Stream, ProtocolType.Tcp));

        internal Ours Udp() => Own(new Ours(AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Udp));

        internal Socket Accept() => Own(_listener.Accept());

        internal (Ours Game, Socket Server) Connect()
        {
            Ours game = Tcp();
            game.Connect(Address);
            return (game, Accept());
        }

        private T Own<T>(T socket)
            where T : IDisposable
        {
            _owned.Add(socket);
            return socket;
        }
    }
}
