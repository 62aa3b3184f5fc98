#nullable enable

using System;

namespace Hawser
{
    /// <summary>The server of a <see cref="Messenger"/>, or of the old clients that it replaces.</summary>
    /// <remarks>
    /// It answers pings by itself and makes a peer of each sender, up to <see cref="EndpointSettings.MaxPeers"/>.
    /// </remarks>
    public sealed class MessengerServer : HawserServer
    {
        private readonly bool _hasThemes;

        /// <summary>Makes a server, with the datagram wire's defaults if no settings are given.</summary>
        /// <exception cref="HawserException">A setting is out of range, or the native library is unusable.</exception>
        public MessengerServer(MessengerSettings? settings = null)
            : base(settings ??= new MessengerSettings()) => _hasThemes = settings.HasThemes;

        private protected override ReadOnlySpan<byte> Outgoing(ReadOnlySpan<byte> data, ref SendOptions options) =>
            _hasThemes ? Themes.Prepend(data, options) : data;

        private protected override void Incoming(in RawEvent raw)
        {
            if (_hasThemes)
            {
                Themes.Strip(raw);
            }
        }
    }
}
