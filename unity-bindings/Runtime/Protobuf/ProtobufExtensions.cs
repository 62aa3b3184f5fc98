#nullable enable

using System;
using System.Buffers;
using Google.Protobuf;

namespace Hawser
{
    /// <summary>Serializes Google.Protobuf's messages, and lets the ack and command classes send them.</summary>
    public static class ProtobufExtensions
    {
        private static readonly ISerializer<IMessage> s_writer = new Writer();

        /// <summary>The serializer of a generated class: <c>Login.Parser.ToSerializer()</c>.</summary>
        public static ISerializer<T> ToSerializer<T>(this MessageParser<T> parser)
            where T : IMessage<T> => new ProtobufSerializer<T>(NotNull(parser, nameof(parser)));

        /// <summary>Queues a message for the server.</summary>
        public static SendResult Send(this AckClient client, ushort id, IMessage body, Delivery delivery = default) =>
            NotNull(client, nameof(client)).Send(id, body, s_writer, delivery);

        /// <summary>Queues a message for one player.</summary>
        public static SendResult Send(
            this AckServer server, Peer peer, ushort id, IMessage body, Delivery delivery = default) =>
            NotNull(server, nameof(server)).Send(peer, id, body, s_writer, delivery);

        /// <summary>Queues a command for the server.</summary>
        public static SendResult Send(
            this CommandClient client, ushort service, ushort command, IMessage body, uint tag = 0) =>
            NotNull(client, nameof(client)).Send(service, command, body, s_writer, tag);

        /// <summary>Queues a command for one peer.</summary>
        public static SendResult Send(
            this CommandServer server, Peer peer, ushort service, ushort command, IMessage body, uint tag = 0) =>
            NotNull(server, nameof(server)).Send(peer, service, command, body, s_writer, tag);

        private static T NotNull<T>(T? value, string name)
            where T : class => value ?? throw new ArgumentNullException(name);

        // Sending needs no parser, so one writer serves every class.
        private sealed class Writer : ISerializer<IMessage>
        {
            public void Write(IMessage value, IBufferWriter<byte> output) => value.WriteTo(output);

            public IMessage Read(ReadOnlySpan<byte> data) => throw new NotSupportedException("It only writes.");
        }
    }
}
