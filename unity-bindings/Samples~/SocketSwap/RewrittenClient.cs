#nullable enable

using System;
using System.Net;

namespace Hawser.Samples.SocketSwap
{
    /// <summary>An optional further step: the same bytes on the wire, with no thread, queue, timer or Update.</summary>
    internal sealed class RewrittenClient : IGameClient
    {
        private static readonly MessageType<string> s_text = new(OldProtocol.Text, Serializers.Text);

        private readonly Messenger _messenger = new Messenger(new MessengerSettings
        {
            HasThemes = true, // The first byte of a datagram is its message's id.
            PingInterval = OldProtocol.PingInterval,
            PingTimeout = OldProtocol.PingInterval,
        });

        internal RewrittenClient(IPEndPoint server, Action<string> onText)
        {
            _messenger.Router.On(s_text, onText);
            _messenger.Connect(server.Address.ToString(), server.Port);
        }

        public bool IsServerAvailable => _messenger.IsAvailable;

        public void Send(string text) => _messenger.Send(s_text, text);

        public void Dispose() => _messenger.Dispose();
    }
}
