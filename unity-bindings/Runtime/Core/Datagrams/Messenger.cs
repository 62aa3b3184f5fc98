#nullable enable

using System;

namespace Hawser
{
    /// <summary>A client of the datagram wire: messages, consumers, and word of whether the server is there.</summary>
    /// <remarks>
    /// It starts out connected and available. A server that is down, or a missing network, raises <c>Unavailable</c>,
    /// and the messenger keeps trying until it can raise <c>Available</c>. What is sent meanwhile may be lost.
    /// With <c>new MessengerSettings(Wire.Native)</c> at both ends the same code runs on the native wire.
    /// </remarks>
    public sealed class Messenger : HawserClient
    {
        private readonly bool _hasThemes;
        private readonly object _gate = new object();
        private volatile bool _isNetworkReachable = true;

        /// <summary>Makes a messenger, with the datagram wire's defaults if no settings are given.</summary>
        /// <exception cref="HawserException">A setting is out of range, or the native library is unusable.</exception>
        public Messenger(MessengerSettings? settings = null)
            : base(settings ??= new MessengerSettings()) => _hasThemes = settings.HasThemes;

        /// <summary>Whether it is connected, and its server has not been reported unavailable since.</summary>
        public bool IsAvailable => IsConnected && !IsServerMissing;

        /// <summary>
        /// Set it from the engine's <c>internetReachability</c>, every frame if you like. Without a network the server
        /// is unavailable at once, and with one again it is tried at once.
        /// </summary>
        public bool IsNetworkReachable
        {
            get => _isNetworkReachable;
            set
            {
                lock (_gate)
                {
                    if (value != _isNetworkReachable)
                    {
                        Raw.SetReachable(_isNetworkReachable = value);
                    }
                }
            }
        }

        /// <summary>Hands every message to a consumer, as bytes.</summary>
        public void AddConsumer(MessageHandler consumer) => Router.OnAny(consumer);

        /// <summary>Hands every message to a consumer, as a value.</summary>
        public void AddConsumer<T>(ISerializer<T> serializer, Action<T> consumer) => Router.OnAny(serializer, consumer);

        /// <summary>Removes a consumer, which may be the one that is running.</summary>
        /// <returns>False if the messenger did not have it.</returns>
        public bool RemoveConsumer(MessageHandler consumer) => Router.RemoveFromAny(consumer);

        /// <inheritdoc cref="RemoveConsumer(MessageHandler)"/>
        public bool RemoveConsumer<T>(Action<T> consumer) => Router.RemoveFromAny(consumer);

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
