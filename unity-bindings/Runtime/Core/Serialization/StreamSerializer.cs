#nullable enable

using System;
using System.Buffers;
using System.IO;

namespace Hawser
{
    internal sealed class StreamSerializer<T> : ISerializer<T>
    {
        private readonly Action<Stream, T> _write;
        private readonly Func<Stream, T> _read;

        internal StreamSerializer(Action<Stream, T> write, Func<Stream, T> read)
        {
            _write = write;
            _read = read;
        }

        public void Write(T value, IBufferWriter<byte> output)
        {
            using var stream = new MemoryStream();
            _write(stream, value);

            // Unlike the stream's length, this can still be had after a writer has closed the stream.
            _ = stream.TryGetBuffer(out ArraySegment<byte> written);
            output.Write<byte>(written);
        }

        public T Read(ReadOnlySpan<byte> data)
        {
            using var stream = new MemoryStream(data.ToArray(), writable: false);
            return _read(stream);
        }
    }
}
