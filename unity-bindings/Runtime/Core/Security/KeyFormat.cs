#nullable enable

using System;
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
            byte[] key = HexText.Parse(text, Size, "key");
            return FindFault(key) is string fault ? throw new FormatException(fault) : key;
        }

        internal static string Format(byte[] key) => HexText.Format(key);

        // The library reads all zeros as "no key", which would switch a server's token check off.
        private static string? FindFault(ReadOnlySpan<byte> key) =>
            key.Length != Size ? $"A key has {Size} bytes, but this one has {key.Length}."
            : IsUnset(key) ? "The key is all zeros, so it was never set."
            : null;
    }
}
