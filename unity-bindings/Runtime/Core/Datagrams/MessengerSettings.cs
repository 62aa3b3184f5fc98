#nullable enable

using System;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>The settings of a <see cref="Messenger"/> or a <see cref="MessengerServer"/>.</summary>
    /// <remarks>
    /// On the native wire the sum of the two ping times takes the place of <see cref="EndpointSettings.Timeout"/> and
    /// <see cref="EndpointSettings.ConnectTimeout"/>, so that a silent server is noticed no later.
    /// </remarks>
    public sealed class MessengerSettings : EndpointSettings
    {
        /// <summary>The defaults of <see cref="Wire.Datagram"/>, or of <see cref="Wire.Native"/>.</summary>
        public MessengerSettings(Wire wire = Wire.Datagram)
            : base(Check.OneOf(wire, Wire.Datagram, Wire.Native))
        {
            DefaultDelivery = Delivery.Unreliable;
            ReconnectAttempts = int.MaxValue;
            ReconnectAfterKick = true;
            Native.reconnect_optimistic = 1;
        }

        /// <summary>A client pings after this long with nothing received. Zero means no pings.</summary>
        public TimeSpan PingInterval
        {
            get => TimeSpan.FromMilliseconds(Native.ping_interval_ms);
            set => Native.ping_interval_ms = Check.Milliseconds(value, nameof(PingInterval));
        }

        /// <summary>The server is unavailable once a ping has gone unanswered for this long.</summary>
        public TimeSpan PingTimeout
        {
            get => TimeSpan.FromMilliseconds(Native.ping_timeout_ms);
            set => Native.ping_timeout_ms = Check.Milliseconds(value, nameof(PingTimeout));
        }

        /// <summary>
        /// Whether each datagram starts with a theme: one byte that says what follows. The theme is then the message's
        /// id, for sending and for routing, and is no part of its data.
        /// </summary>
        public bool HasThemes { get; set; }

        internal override HawserConfig ToNative()
        {
            HawserConfig native = base.ToNative();

            // A server that is back is found no later than a ping would find it.
            uint ping = native.ping_interval_ms > 0 ? native.ping_interval_ms : native.ping_timeout_ms;
            native.reconnect_max_delay_ms = Math.Min(native.reconnect_max_delay_ms, Math.Max(ping, 1));
            if (Wire == Wire.Native && PingInterval > TimeSpan.Zero)
            {
                native.timeout_ms = Check.Milliseconds(PingInterval + PingTimeout, nameof(PingTimeout));
                native.connect_timeout_ms = native.timeout_ms;
            }

            return native;
        }
    }
}
