using System;
using System.Collections.Generic;
using System.Net;
using System.Net.Sockets;

namespace Hawser.OldPrograms
{
    /// <summary>A game's TCP server for the command wire.</summary>
    public sealed class OldTcpServer : IDisposable
    {
        private readonly TcpListener _listener = new(IPAddress.Loopback, 0);
        private readonly List<OldTcpConnection> _clients = new();

        public OldTcpServer() => _listener.Start();

        /// <summary>Raised before the client's first command.</summary>
        public event Action<OldTcpConnection>? Joined;

        public int Port => ((IPEndPoint)_listener.LocalEndpoint).Port;

        public void Update()
        {
            while (_listener.Pending())
            {
                _clients.Add(new OldTcpConnection(_listener.AcceptSocket()));
                Joined?.Invoke(_clients[^1]);
            }

            for (int i = _clients.Count - 1; i >= 0; i--)
            {
                _clients[i].Update();
                if (_clients[i].DisconnectReason is not null)
                {
                    _clients[i].Dispose();
                    _clients.RemoveAt(i);
                }
            }
        }

        public void Dispose()
        {
            _listener.Stop();
            _clients.ForEach(client => client.Dispose());
        }
    }
}
