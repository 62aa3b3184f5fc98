#nullable enable

using System;
using Hawser.Interop;
using static Hawser.Interop.NativeMethods;

namespace Hawser
{
    /// <summary>
    /// Room for the events of one <see cref="RawEndpoint.Poll"/>. Reuse one, and polling allocates nothing.
    /// </summary>
    /// <remarks>It is for one thread at a time.</remarks>
    public sealed class EventBatch
    {
        /// <summary>Makes an empty batch.</summary>
        /// <param name="capacity">The most events that one poll takes.</param>
        /// <param name="bufferSize">The room for their data, in bytes. It grows when one message needs more.</param>
        public EventBatch(int capacity = 256, int bufferSize = 64 * 1024)
        {
            Events = new HawserEvent[Check.Positive(capacity, nameof(capacity))];
            Buffer = new byte[Check.NotNegative(bufferSize, nameof(bufferSize))];
        }

        /// <summary>The number of events that the last poll took.</summary>
        public int Count { get; private set; }

        internal HawserEvent[] Events { get; }

        internal byte[] Buffer { get; private set; }

        /// <summary>The event at a place from 0 to below <see cref="Count"/>, oldest first.</summary>
        public RawEvent this[int index] =>
            (uint)index < (uint)Count
                ? new RawEvent(this, index)
                : throw new ArgumentOutOfRangeException(nameof(index));

        internal void Clear() => Count = 0;

        /// <summary>Replaces the contents with the endpoint's next events, and returns the native status.</summary>
        internal unsafe int Fill(ulong handle)
        {
            while (true)
            {
                int status;
                uint count = 0;
                fixed (HawserEvent* events = Events)
                fixed (byte* buffer = Buffer)
                {
                    status =
                        hawser_poll_received(handle, events, (uint)Events.Length, buffer, (uint)Buffer.Length, &count);
                }

                Count = (int)count;
                if (status != HAWSER_ERR_BUFFER_TOO_SMALL)
                {
                    return status;
                }

                // Doubling keeps a run of ever larger messages from allocating each time.
                Buffer = new byte[Math.Max(Events[0].length, 2L * Buffer.Length)];
            }
        }
    }
}
