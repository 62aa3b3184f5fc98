#nullable enable

using System;
using System.Collections.Generic;

namespace Hawser.EditorTools
{
    /// <summary>A server to develop a client against. It admits anyone who can reach it.</summary>
    internal sealed class DevelopmentServer : IDisposable
    {
        internal const string Loopback = "127.0.0.1";

        private const string TooSlow = "You fell too far behind.";
        private const string TooSlowOrTooLarge = "You fell too far behind, or a message was over your size limit.";

        private readonly HawserServer _server;
        private readonly ServerKind _kind;
        private readonly string _address;
        private readonly List<Peer> _missed = new List<Peer>();

        /// <exception cref="HawserException">The address or the port cannot be had.</exception>
        /// <exception cref="ArgumentException">The port is out of range.</exception>
        internal DevelopmentServer(ServerKind kind, string address, int port)
        {
            _kind = kind;
            _address = ToLiteral(address);
            _server = kind == ServerKind.Lockstep ? new LockstepHost() : new HawserServer();
            try
            {
                Port = _server.Listen(_address, port);
                if (_server is LockstepHost host)
                {
                    Port = host.OpenLobby(_address, port);
                }
                else
                {
                    _server.MessageReceived += kind == ServerKind.Relay ? Relay : (MessageHandler)Echo;
                }
            }
            catch
            {
                _server.Dispose();
                throw;
            }
        }

        /// <summary>The port that clients dial. For lockstep it is the lobby's.</summary>
        internal int Port { get; }

        internal bool IsRunning => !_server.IsDisposed;

        public void Dispose() => _server.Dispose();

        public override string ToString() => $"{_kind} server on {_address}, port {Port}";

        internal void Poll() => _server.Poll();

        // To Listen a blank means every address, which a field that was merely cleared must not open.
        private static string ToLiteral(string address)
        {
            bool isLocal = address.Length == 0 || address.Equals("localhost", StringComparison.OrdinalIgnoreCase);
            return isLocal ? Loopback : address;
        }

        private void Echo(Message message)
        {
            if (_server.Send(message.Peer, message.Data, message.Options) == SendResult.QueueFull)
            {
                _server.Disconnect(message.Peer, TooSlow);
            }
        }

        private void Relay(Message message)
        {
            _missed.Clear();
            _server.Broadcast(message.Data, message.Options, except: message.Peer, _missed);
            foreach (Peer peer in _missed)
            {
                _server.Disconnect(peer, TooSlowOrTooLarge);
            }
        }
    }
}
