#nullable enable

using Hawser.Interop;

namespace Hawser
{
    /// <summary>One kind of message: its labels, its serializer and how it travels.</summary>
    /// <remarks>Declare each once, in code that both ends share, and use it to send and to subscribe.</remarks>
    public sealed class MessageType<T>
    {
        /// <summary>A message with an id, in service 0.</summary>
        public MessageType(ushort id, ISerializer<T> serializer, Delivery delivery = default, byte channel = 0)
            : this(service: 0, id, serializer, delivery, channel)
        {
        }

        /// <summary>A command of a service.</summary>
        public MessageType(
            ushort service, ushort id, ISerializer<T> serializer, Delivery delivery = default, byte channel = 0)
        {
            Serializer = Check.NotNull(serializer, nameof(serializer));
            Options = new SendOptions(delivery, channel) { Service = service, MessageId = id };
        }

        /// <summary>What writes and reads its body.</summary>
        public ISerializer<T> Serializer { get; }

        /// <summary>Its labels, delivery and channel.</summary>
        public SendOptions Options { get; }

        internal SendOptions OptionsWith(uint tag)
        {
            SendOptions options = Options;
            options.Tag = tag;
            return options;
        }
    }
}
