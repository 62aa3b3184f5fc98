#nullable enable

using System;
using System.Buffers;

namespace Hawser
{
    internal sealed unsafe class StructSerializer<T> : ISerializer<T>
        where T : unmanaged
    {
        public void Write(T value, IBufferWriter<byte> output) =>
            output.Write(new ReadOnlySpan<byte>(&value, sizeof(T)));

        public T Read(ReadOnlySpan<byte> data)
        {
            if (data.Length != sizeof(T))
            {
                throw new FormatException($"The body is {data.Length} bytes, but {typeof(T).Name} takes {sizeof(T)}.");
            }

            // Copied rather than cast, because a body can lie at any address and some processors mind.
            T value = default;
            data.CopyTo(new Span<byte>(&value, sizeof(T)));
            return value;
        }
    }
}
