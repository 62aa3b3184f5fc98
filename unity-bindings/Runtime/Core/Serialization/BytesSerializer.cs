#nullable enable

using System;
using System.Buffers;
using Hawser.Interop;

namespace Hawser
{
    internal sealed class BytesSerializer : ISerializer<byte[]>
    {
        public void Write(byte[] value, IBufferWriter<byte> output) =>
            output.Write(new ReadOnlySpan<byte>(Check.NotNull(value, nameof(value))));

        public byte[] Read(ReadOnlySpan<byte> data) => data.ToArray();
    }
}
