#nullable enable

namespace Hawser
{
    /// <summary>Identifies a sent message that was delivered or lost.</summary>
    public readonly struct Receipt
    {
        internal Receipt(in RawEvent raw)
        {
            Peer = raw.Peer;
            Id = raw.Receipt;
            Channel = raw.Channel;
            Service = raw.Service;
            MessageId = raw.MessageId;
            Tag = raw.Tag;
        }

        /// <summary>Whom the message was for.</summary>
        public Peer Peer { get; }

        /// <summary>The message's <see cref="SendOptions.Receipt"/>.</summary>
        public uint Id { get; }

        /// <summary>The message's <see cref="SendOptions.Channel"/>.</summary>
        public byte Channel { get; }

        /// <summary>The message's <see cref="SendOptions.Service"/>.</summary>
        public ushort Service { get; }

        /// <summary>The message's <see cref="SendOptions.MessageId"/>.</summary>
        public ushort MessageId { get; }

        /// <summary>The message's <see cref="SendOptions.Tag"/>.</summary>
        public uint Tag { get; }
    }
}
