#nullable enable

using System;
using System.Collections.Generic;
using Hawser.Engine;
using UnityEngine;

namespace Hawser.EditorTools
{
    /// <summary>A server to develop a client against. It admits anyone who can reach it.</summary>
    internal sealed class DevelopmentServer : IDisposable
    {
        private const string TooSlow = "You fell too far behind.";
        private const string TooSlowOrTooLarge = "You fell too far behind, or a message was over your size limit.";

        private readonly HawserServer _server;
        private readonly List<Peer> _missed = new List<Peer>();

        /// <exception cref="HawserException">The address or the port cannot be had.</exception>
        /// <exception cref="ArgumentException">The port is out of range.</exception>
        internal DevelopmentServer(ServerKind kind, BindAddress address, int port)
        {
            _server = kind == ServerKind.Lockstep ? new LockstepHost() : new HawserServer();
            _server.UdpOnly += cause => Debug.LogWarning($"Hawser: {cause}");
            try
            {
                Port = _server.Listen(address.Host, port);
                if (_server is LockstepHost host)
                {
                    host.OpenLobby();
                }
                else
                {
                    _server.MessageReceived += kind == ServerKind.Relay ? Relay : (MessageHandler)Echo;
                }

                AddressForClients = address.ForClients(Port, _server.PublicKey);
                Announcement = $"Development server ({kind}): {address.Announce(Port, _server.PublicKey)}";
            }
            catch
            {
                _server.Dispose();
                throw;
            }
        }

        /// <summary>The port that clients dial.</summary>
        internal int Port { get; }

        internal string AddressForClients { get; }

        internal string Announcement { get; }

        internal bool IsRunning => !_server.IsDisposed;

        public void Dispose() => _server.Dispose();

        internal void Poll() => _server.Poll();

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
