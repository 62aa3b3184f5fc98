#nullable enable

using System;
using System.Collections.Generic;
using Hawser.Interop;

namespace Hawser.Sockets
{
    /// <summary>Lists of buffers, which are sent and received as one so that a datagram stays whole.</summary>
    internal static class BufferLists
    {
        internal static int Measure(IList<ArraySegment<byte>> buffers)
        {
            if (Check.NotNull(buffers, nameof(buffers)).Count == 0)
            {
                throw new ArgumentException("The list of buffers is empty.", nameof(buffers));
            }

            int size = 0;
            for (int index = 0; index < buffers.Count; index++)
            {
                Check.NotNull(buffers[index].Array, nameof(buffers));
                size = checked(size + buffers[index].Count);
            }

            return size;
        }

        internal static byte[] Join(IList<ArraySegment<byte>> buffers)
        {
            var whole = new byte[Measure(buffers)];
            Gather(buffers, whole);
            return whole;
        }

        internal static void Gather(IList<ArraySegment<byte>> buffers, Span<byte> whole)
        {
            for (int index = 0; index < buffers.Count; index++)
            {
                buffers[index].AsSpan().CopyTo(whole);
                whole = whole.Slice(buffers[index].Count);
            }
        }

        internal static void Scatter(ReadOnlySpan<byte> whole, IList<ArraySegment<byte>> buffers)
        {
            for (int index = 0; index < buffers.Count; index++)
            {
                int size = Math.Min(whole.Length, buffers[index].Count);
                whole.Slice(0, size).CopyTo(buffers[index]);
                whole = whole.Slice(size);
            }
        }
    }
}
