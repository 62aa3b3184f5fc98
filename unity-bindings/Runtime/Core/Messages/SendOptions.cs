#nullable enable

using Hawser.Interop;

namespace Hawser
{
    /// <summary>How a message travels. The default is reliable and ordered on channel 0, on the native wire.</summary>
    /// <remarks>
    /// A <see cref="Hawser.Delivery"/> converts to it: <c>client.Send(data, Delivery.Unreliable)</c>.
    /// </remarks>
    public struct SendOptions
    {
        /// <summary>The number of channels.</summary>
        public const int ChannelCount = (int)NativeMethods.HAWSER_CHANNELS;

        /// <summary>A delivery mode on a channel.</summary>
        public SendOptions(Delivery delivery, byte channel = 0)
            : this()
        {
            Delivery = delivery;
            Channel = channel;
        }

        /// <summary>What is promised about the message's arrival.</summary>
        public Delivery Delivery { get; set; }

        /// <summary>
        /// Below <see cref="ChannelCount"/>. Loss or a large message on one channel never holds up another.
        /// </summary>
        public byte Channel { get; set; }

        /// <summary>A label for the game's own routing. On the native wire a zero label takes no bytes.</summary>
        public ushort Service { get; set; }

        /// <summary>A label for the game's own routing, such as the message's type.</summary>
        public ushort MessageId { get; set; }

        /// <summary>A label for the game's own routing, such as a request's number.</summary>
        public uint Tag { get; set; }

        /// <summary>
        /// If not zero, exactly one <see cref="HawserEndpoint.Delivered"/> or <see cref="HawserEndpoint.Lost"/>
        /// event carries this value, for each peer that the message was queued for.
        /// </summary>
        public uint Receipt { get; set; }

        /// <summary>It passes the messages that wait after a reconnect.</summary>
        internal bool IsGreeting { get; set; }

        /// <summary>That delivery mode on channel 0.</summary>
        public static implicit operator SendOptions(Delivery delivery) => new SendOptions(delivery);
    }
}
