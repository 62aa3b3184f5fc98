#nullable enable

using System;
using System.Buffers;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>Room to put a message together. Each thread reuses one, which disposing hands back.</summary>
    internal sealed class SendBuffer : IBufferWriter<byte>, IDisposable
    {
        private const int LargestKept = 1 << 20;

        [ThreadStatic]
        private static SendBuffer? s_spare;

        private byte[] _bytes = new byte[1024];
        private int _length;

        internal ReadOnlySpan<byte> Written => new ReadOnlySpan<byte>(_bytes, 0, _length);

        internal static SendBuffer Serialize<T>(T value, ISerializer<T> serializer)
        {
            // Taken away while in use, because a serializer may itself send.
            SendBuffer buffer = s_spare ?? new SendBuffer();
            s_spare = null;
            Check.NotNull(serializer, nameof(serializer)).Write(value, buffer);
            return buffer;
        }

        public void Advance(int count) =>
            _length += (uint)count <= (uint)(_bytes.Length - _length)
                ? count
                : throw new ArgumentOutOfRangeException(nameof(count), "The serializer advanced past its buffer.");

        public Memory<byte> GetMemory(int sizeHint = 0) => Reserve(sizeHint).AsMemory(_length);

        public Span<byte> GetSpan(int sizeHint = 0) => Reserve(sizeHint).AsSpan(_length);

        public void Dispose()
        {
            _length = 0;
            s_spare = _bytes.Length <= LargestKept ? this : null;
        }

        private byte[] Reserve(int size)
        {
            int needed = checked(_length + Math.Max(size, 1));
            if (needed > _bytes.Length)
            {
                Array.Resize(ref _bytes, Math.Max(needed, 2 * _bytes.Length));
            }

            return _bytes;
        }
    }
}
