#nullable enable

using System;

namespace Hawser
{
    /// <summary>Carries a message's id as the first byte of its datagram.</summary>
    internal static class Themes
    {
        [ThreadStatic]
        private static byte[]? s_datagram;

        /// <summary>The result is valid until this thread's next call.</summary>
        internal static ReadOnlySpan<byte> Prepend(ReadOnlySpan<byte> data, SendOptions options)
        {
            if (options.MessageId > byte.MaxValue)
            {
                throw new ArgumentOutOfRangeException(
                    nameof(options), $"The message id is {options.MessageId}, but a theme goes from 0 to 255.");
            }

            if (s_datagram is null || s_datagram.Length <= data.Length)
            {
                s_datagram = new byte[Math.Max(2 * data.Length, 512)];
            }

            s_datagram[0] = (byte)options.MessageId;
            data.CopyTo(s_datagram.AsSpan(1));
            return s_datagram.AsSpan(0, 1 + data.Length);
        }

        internal static void Strip(in RawEvent raw)
        {
            if (raw.Kind == EventKind.Message && !raw.Data.IsEmpty)
            {
                raw.Native.msg_id = raw.Data[0];
                raw.Native.offset++;
                raw.Native.length--;
            }
        }
    }
}
