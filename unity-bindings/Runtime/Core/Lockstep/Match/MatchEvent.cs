#nullable enable

using System;
using Hawser.Interop;
using static Hawser.Interop.NativeMethods;

namespace Hawser
{
    /// <summary>Reads the data of an event about a match, a room or a recording.</summary>
    internal static unsafe class MatchEvent
    {
        private const int TextSize = 1024;

        internal static HawserMatch Read(in RawEvent raw)
        {
            HawserMatch match;
            fixed (byte* bytes = raw.Data)
            {
                NativeError.ThrowIfFailed(
                    hawser_read_match(bytes, (uint)raw.Data.Length, &match, (uint)sizeof(HawserMatch)));
            }

            return match;
        }

        internal static string Text(HawserMatch match) =>
            NativeText.Decode(new ReadOnlySpan<byte>(match.text, TextSize));

        internal static int? Seat(uint seat) => seat == HAWSER_NO_SEAT ? null : (int)seat;
    }
}
