#nullable enable

using System;
using System.Buffers;
using System.Text;
using Hawser.Interop;

namespace Hawser
{
    internal sealed class TextSerializer : ISerializer<string>
    {
        private static readonly byte[] s_byteOrderMark = { 0xEF, 0xBB, 0xBF };
        private static readonly UTF8Encoding s_strict = new UTF8Encoding(false, throwOnInvalidBytes: true);

        // Not strict: a text field that cuts an emoji in half must not make a send throw. The half becomes U+FFFD.
        public void Write(string value, IBufferWriter<byte> output)
        {
            Span<byte> room = output.GetSpan(Encoding.UTF8.GetByteCount(Check.NotNull(value, nameof(value))));
            output.Advance(value.Length == 0 ? 0 : Encoding.UTF8.GetBytes(value.AsSpan(), room));
        }

        public string Read(ReadOnlySpan<byte> data)
        {
            ReadOnlySpan<byte> text = data.StartsWith(s_byteOrderMark) ? data.Slice(s_byteOrderMark.Length) : data;
            try
            {
                return text.IsEmpty ? "" : s_strict.GetString(text);
            }
            catch (DecoderFallbackException error)
            {
                throw new FormatException("The text is not valid UTF-8.", error);
            }
        }
    }
}
