#nullable enable

using System;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>The settings of an <see cref="AckClient"/> or an <see cref="AckServer"/>.</summary>
    /// <remarks>
    /// The native wire measures and repairs a link in its own way, and ignores the times and limits added here.
    /// </remarks>
    public sealed class AckSettings : EndpointSettings
    {
        /// <summary>The defaults of <see cref="Wire.AckUdp"/>, or of <see cref="Wire.Native"/>.</summary>
        public AckSettings(Wire wire = Wire.AckUdp)
            : base(Check.OneOf(wire, Wire.AckUdp, Wire.Native)) => DefaultDelivery = Delivery.Unreliable;

        /// <summary>The message id of this end's heartbeats.</summary>
        public ushort HeartbeatMessageId
        {
            get => Native.heartbeat_msg_id;
            set => Native.heartbeat_msg_id = value;
        }

        /// <summary>The message id of the other end's heartbeats, which the game does not see.</summary>
        public ushort PeerHeartbeatMessageId
        {
            get => Native.peer_heartbeat_msg_id;
            set => Native.peer_heartbeat_msg_id = value;
        }

        /// <summary>Whether heartbeats are sent from the start. See <see cref="AckClient.Heartbeats"/>.</summary>
        public bool Heartbeats
        {
            get => Native.heartbeats != 0;
            set => Native.heartbeats = value ? (ushort)1 : (ushort)0;
        }

        /// <summary>A heartbeat carries the acks after this long with nothing sent.</summary>
        public TimeSpan HeartbeatInterval
        {
            get => TimeSpan.FromMilliseconds(Native.heartbeat_interval_ms);
            set => Native.heartbeat_interval_ms = Check.Milliseconds(value, nameof(HeartbeatInterval));
        }

        /// <summary>The heartbeat interval while the link is bad.</summary>
        public TimeSpan SlowHeartbeatInterval
        {
            get => TimeSpan.FromMilliseconds(Native.slow_heartbeat_interval_ms);
            set => Native.slow_heartbeat_interval_ms = Check.Milliseconds(value, nameof(SlowHeartbeatInterval));
        }

        /// <summary>How often a sweep runs, and how old an unacknowledged packet must be for it to be lost.</summary>
        public TimeSpan LossTimeout
        {
            get => TimeSpan.FromMilliseconds(Native.loss_timeout_ms);
            set => Native.loss_timeout_ms = Check.Milliseconds(value, nameof(LossTimeout));
        }

        /// <summary>How often a reliable message is sent again before it is reported lost.</summary>
        public int MaxResends
        {
            get => (int)Native.max_resends;
            set => Native.max_resends = Check.NotNegative(value, nameof(MaxResends));
        }

        /// <summary>The connection ends above this round trip.</summary>
        public TimeSpan MaxRoundTrip
        {
            get => TimeSpan.FromMilliseconds(Native.max_rtt_ms);
            set => Native.max_rtt_ms = Check.Milliseconds(value, nameof(MaxRoundTrip));
        }

        /// <summary>Unless it is 0, the default, the connection ends above this loss, from 0 to 1.</summary>
        public double MaxLoss
        {
            get => Native.max_loss_ppm / Check.PartsPerMillion;
            set => Native.max_loss_ppm = Check.Share(value, nameof(MaxLoss));
        }

        /// <summary>The link is bad above this round trip.</summary>
        public TimeSpan BadRoundTrip
        {
            get => TimeSpan.FromMilliseconds(Native.bad_rtt_ms);
            set => Native.bad_rtt_ms = Check.Milliseconds(value, nameof(BadRoundTrip));
        }

        /// <summary>The link is bad above this loss, from 0 to 1.</summary>
        public double BadLoss
        {
            get => Native.bad_loss_ppm / Check.PartsPerMillion;
            set => Native.bad_loss_ppm = Check.Share(value, nameof(BadLoss));
        }

        /// <summary>A server follows a player to a new address once the old one has been quiet for this long.</summary>
        public TimeSpan AddressHold
        {
            get => TimeSpan.FromMilliseconds(Native.address_hold_ms);
            set => Native.address_hold_ms = Check.Milliseconds(value, nameof(AddressHold));
        }
    }
}
