#nullable enable

using System;
using System.Globalization;
using System.Linq;

namespace Hawser
{
    /// <summary>Bytes as hexadecimal text that people copy and paste.</summary>
    internal static class HexText
    {
        internal static byte[] Parse(string text, int size, string noun)
        {
            string digits = PastedText.Clean(text);
            foreach (char character in digits)
            {
                if (!Uri.IsHexDigit(character))
                {
                    throw new FormatException(
                        $"A {noun} has only the digits 0-9 and a-f, but this one contains '{character}'.");
                }
            }

            if (digits.Length != 2 * size)
            {
                throw new FormatException(
                    $"A {noun} has {2 * size} hexadecimal digits, but this one has {digits.Length}.");
            }

            var bytes = new byte[size];
            for (int index = 0; index < size; index++)
            {
                bytes[index] = Convert.ToByte(digits.Substring(2 * index, 2), 16);
            }

            return bytes;
        }

        internal static string Format(byte[] bytes) =>
            string.Concat(bytes.Select(value => value.ToString("x2", CultureInfo.InvariantCulture)));
    }
}
