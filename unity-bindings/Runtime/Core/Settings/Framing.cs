#nullable enable

using System;
using System.Text;
using Hawser.Interop;
using static Hawser.Interop.NativeMethods;

namespace Hawser
{
    /// <summary>
    /// How <see cref="Wire.Stream"/> finds messages in its bytes. Sending writes what receiving removes.
    /// </summary>
    public sealed class Framing
    {
        private const int MaxPatternSize = 8;

        private readonly uint _kind;

        /// <summary>The delimiter or the magic number.</summary>
        private readonly byte[] _pattern;

        private readonly (uint Offset, uint Width, bool IsBigEndian, int Adjustment, uint Strip) _length;

        private Framing(uint kind, byte[] pattern, (uint, uint, bool, int, uint) length = default) =>
            (_kind, _pattern, _length) = (kind, pattern, length);

        /// <summary>A message is whatever one read brought, and a send adds nothing.</summary>
        public static Framing None { get; } = new Framing(HAWSER_FRAMING_NONE, Array.Empty<byte>());

        /// <summary>Each frame says how long it is.</summary>
        /// <remarks>
        /// Stripped bytes that are neither the magic number nor the length are a number in the same byte order: the
        /// message's <see cref="Message.MessageId"/> if they are one or two, and its <see cref="Message.Tag"/> if they
        /// are three or four. If the length is not stripped, a sender leaves room for it, and Hawser fills it in.
        /// </remarks>
        /// <param name="width">The length's own size, 1 to 4.</param>
        /// <param name="bigEndian">Whether its highest byte comes first. <c>BitConverter</c> writes it last.</param>
        /// <param name="offset">How many bytes come before it. By default, those of the magic number.</param>
        /// <param name="adjustment">
        /// Added to the length to give the number of bytes that follow it: -2 for two bytes that count themselves.
        /// </param>
        /// <param name="strip">
        /// How many bytes at the frame's start are not part of the message. By default, all up to the length's end.
        /// </param>
        /// <param name="magic">Up to 8 bytes that every frame starts with. They are checked, and written.</param>
        public static Framing LengthField(
            int width, bool bigEndian, int? offset = null, int adjustment = 0, int? strip = null, byte[]? magic = null)
        {
            uint size = Check.NotNegative(width, nameof(width));
            uint start = Check.NotNegative(offset ?? magic?.Length ?? 0, nameof(offset));
            uint stripped = strip is int count ? Check.NotNegative(count, nameof(strip)) : start + size;
            return new Framing(
                HAWSER_FRAMING_LENGTH_FIELD,
                Pattern(magic, nameof(magic)),
                (start, size, bigEndian, adjustment, stripped));
        }

        /// <summary>Each message is followed by this text, of 1 to 8 bytes as UTF-8, and cannot hold it.</summary>
        public static Framing Delimiter(string delimiter) =>
            Delimiter(Encoding.UTF8.GetBytes(Check.NotNull(delimiter, nameof(delimiter))));

        /// <summary>Each message is followed by these 1 to 8 bytes, and cannot hold them.</summary>
        public static Framing Delimiter(ReadOnlySpan<byte> delimiter) =>
            new Framing(HAWSER_FRAMING_DELIMITER, Pattern(delimiter, nameof(delimiter)));

        internal unsafe void CopyTo(HawserConfig* native)
        {
            native->framing = _kind;
            if (_kind == HAWSER_FRAMING_DELIMITER)
            {
                native->delimiter_size = (uint)_pattern.Length;
                _pattern.CopyTo(new Span<byte>(native->delimiter, MaxPatternSize));
                return;
            }

            native->length_offset = _length.Offset;
            native->length_width = _length.Width;
            native->length_big_endian = _length.IsBigEndian ? (ushort)1 : (ushort)0;
            native->length_adjustment = _length.Adjustment;
            native->length_strip = _length.Strip;
            native->magic_size = (uint)_pattern.Length;
            _pattern.CopyTo(new Span<byte>(native->magic, MaxPatternSize));
        }

        private static byte[] Pattern(ReadOnlySpan<byte> bytes, string name) =>
            bytes.Length <= MaxPatternSize
                ? bytes.ToArray()
                : throw new ArgumentException(
                    $"The {name} is {bytes.Length} bytes, over the limit of {MaxPatternSize}.", name);
    }
}
