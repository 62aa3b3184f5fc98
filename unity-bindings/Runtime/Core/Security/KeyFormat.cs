#nullable enable

using System;
using System.Globalization;
using System.Linq;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>Keys as bytes and as hexadecimal text.</summary>
    internal static class KeyFormat
    {
        internal const int Size = (int)NativeMethods.HAWSER_KEY_SIZE;

        internal static bool IsUnset(ReadOnlySpan<byte> key) => key.SequenceEqual(new byte[Size]);

        internal static byte[] Copy(ReadOnlySpan<byte> bytes) =>
            FindFault(bytes) is string fault ? throw new ArgumentException(fault, nameof(bytes)) : bytes.ToArray();

        internal static byte[] Parse(string text)
        {
            string digits = PastedText.Clean(text);
            foreach (char character in digits)
            {
                if (!Uri.IsHexDigit(character))
                {
                    throw new FormatException(
                        $"A key has only the digits 0-9 and a-f, but this one contains '{character}'.");
                }
            }

            if (digits.Length != 2 * Size)
            {
                throw new FormatException(
                    $"A key has {2 * Size} hexadecimal digits, but this one has {digits.Length}.");
            }

            var key = new byte[Size];
            for (int index = 0; index < Size; index++)
            {
                key[index] = Convert.ToByte(digits.Substring(2 * index, 2), 16);
            }

            return FindFault(key) is string fault ? throw new FormatException(fault) : key;
        }

        internal static string Format(byte[] key) =>
            string.Concat(key.Select(value => value.ToString("x2", CultureInfo.InvariantCulture)));

        // The library reads all zeros as "no key", which would switch a server's token check off.
        private static string? FindFault(ReadOnlySpan<byte> key) =>
            key.Length != Size ? $"A key has {Size} bytes, but this one has {key.Length}."
            : IsUnset(key) ? "The key is all zeros, so it was never set."
            : null;
    }
}
