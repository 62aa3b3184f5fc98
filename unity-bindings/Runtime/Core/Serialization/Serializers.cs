#nullable enable

using System;
using System.IO;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>The serializers that need no other library. For JSON, see <see cref="JsonFormat"/>.</summary>
    public static class Serializers
    {
        /// <summary>The body as it is. Each message read is a new array, which the handler may keep.</summary>
        public static ISerializer<byte[]> Bytes { get; } = new BytesSerializer();

        /// <summary>UTF-8 text. Reading skips a byte order mark, and fails on bytes that are not UTF-8.</summary>
        public static ISerializer<string> Text { get; } = new TextSerializer();

        /// <summary>A struct's bytes as they lie in memory, padding included. It allocates nothing.</summary>
        /// <remarks>Both ends need the same fields in the same order. A body of another size fails to parse.</remarks>
        public static ISerializer<T> Struct<T>()
            where T : unmanaged => new StructSerializer<T>();

        /// <summary>Adapts a serializer that works on streams, as protobuf-net and many hand-written ones do.</summary>
        /// <param name="write">Writes a value to the stream. It may seek in the stream, and close it.</param>
        /// <param name="read">Reads a value from a stream that holds one body, and is closed afterwards.</param>
        public static ISerializer<T> Stream<T>(Action<Stream, T> write, Func<Stream, T> read) =>
            new StreamSerializer<T>(Check.NotNull(write, nameof(write)), Check.NotNull(read, nameof(read)));
    }
}
