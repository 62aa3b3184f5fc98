#nullable enable

using System;
using System.Buffers;
using Google.Protobuf;

namespace Hawser
{
    /// <summary>Writes and reads one generated message class of Google.Protobuf.</summary>
    internal sealed class ProtobufSerializer<T> : ISerializer<T>
        where T : IMessage<T>
    {
        private readonly MessageParser<T> _parser;

        internal ProtobufSerializer(MessageParser<T> parser) => _parser = parser;

        public void Write(T value, IBufferWriter<byte> output) => value.WriteTo(output);

        public T Read(ReadOnlySpan<byte> data) => _parser.ParseFrom(data);
    }
}
