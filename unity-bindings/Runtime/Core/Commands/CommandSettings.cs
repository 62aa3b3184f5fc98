#nullable enable

using System;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>The settings of a <see cref="CommandClient"/> or a <see cref="CommandServer"/>.</summary>
    public sealed class CommandSettings : EndpointSettings
    {
        /// <summary>
        /// The defaults of <see cref="Wire.CommandTcp"/>, <see cref="Wire.CommandUdp"/> or <see cref="Wire.Native"/>.
        /// </summary>
        public CommandSettings(Wire wire = Wire.CommandTcp)
            : base(Check.OneOf(wire, Wire.CommandTcp, Wire.CommandUdp, Wire.Native))
        {
        }

        /// <summary>
        /// How many times in a row a client tries again after a failed connect or a lost connection. The default is 0.
        /// Commands over UDP have no connection to lose.
        /// </summary>
        public int ReconnectAttempts
        {
            get => (int)Native.reconnect_attempts;
            set => Native.reconnect_attempts = Check.NotNegative(value, nameof(ReconnectAttempts));
        }

        /// <summary>The first wait before trying again. It doubles each time.</summary>
        public TimeSpan ReconnectDelay
        {
            get => TimeSpan.FromMilliseconds(Native.reconnect_delay_ms);
            set => Native.reconnect_delay_ms = Check.Milliseconds(value, nameof(ReconnectDelay));
        }

        /// <summary>The longest wait. A connection that lasts this long starts the count afresh.</summary>
        public TimeSpan MaxReconnectDelay
        {
            get => TimeSpan.FromMilliseconds(Native.reconnect_max_delay_ms);
            set => Native.reconnect_max_delay_ms = Check.Milliseconds(value, nameof(MaxReconnectDelay));
        }

        internal override RedialPolicy? Redial =>
            Wire == Wire.Native && ReconnectAttempts > 0
                ? new RedialPolicy(ReconnectAttempts, ReconnectDelay, MaxReconnectDelay, isConnectionless: false)
                : null;
    }
}
