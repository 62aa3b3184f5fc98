#nullable enable

using Hawser.Interop;

namespace Hawser
{
    /// <summary>The settings of a <see cref="DatagramSocket"/>: no pings, and any size that UDP allows.</summary>
    public sealed class DatagramSocketSettings : EndpointSettings
    {
        private const int LargestUdpPayload = 65507;

        /// <summary>The defaults for <see cref="Wire.Datagram"/>, or for <see cref="Wire.Native"/>.</summary>
        public DatagramSocketSettings(Wire wire = Wire.Datagram)
            : base(Check.OneOf(wire, Wire.Datagram, Wire.Native))
        {
            Native.ping_interval_ms = 0;
            MaxUnreliableSize = LargestUdpPayload;
            DefaultDelivery = Delivery.Unreliable;
        }
    }
}
