#nullable enable

using System;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>A server's identity, or the secret that a backend and its servers share for tokens.</summary>
    /// <remarks>Keep it out of the game's client. <c>ToString</c> does not reveal it.</remarks>
    public sealed unsafe class SecretKey
    {
        private readonly byte[] _bytes;

        private SecretKey(byte[] bytes) => _bytes = bytes;

        /// <summary>What clients pin when this key is a server's identity.</summary>
        public PublicKey PublicKey
        {
            get
            {
                HawserLibrary.EnsureLoaded();
                byte* derived = stackalloc byte[KeyFormat.Size];
                fixed (byte* secret = _bytes)
                {
                    NativeError.ThrowIfFailed(NativeMethods.hawser_public_key(secret, derived));
                }

                return PublicKey.FromBytes(new ReadOnlySpan<byte>(derived, KeyFormat.Size));
            }
        }

        /// <summary>A new random key.</summary>
        public static SecretKey Generate()
        {
            HawserLibrary.EnsureLoaded();
            var bytes = new byte[KeyFormat.Size];
            fixed (byte* secret = bytes)
            {
                NativeError.ThrowIfFailed(NativeMethods.hawser_generate_key(secret));
            }

            return new SecretKey(bytes);
        }

        /// <summary>
        /// Reads the text from <see cref="ExportText"/>. Letter case, spaces and line breaks do not matter.
        /// </summary>
        /// <exception cref="FormatException">The text is not a key.</exception>
        public static SecretKey Parse(string text) => new SecretKey(KeyFormat.Parse(text));

        /// <summary>Reads the bytes from <see cref="ExportBytes"/>.</summary>
        /// <exception cref="ArgumentException">There are not 32 bytes, or all are zero.</exception>
        public static SecretKey FromBytes(ReadOnlySpan<byte> bytes) => new SecretKey(KeyFormat.Copy(bytes));

        /// <summary>The secret itself as 64 hexadecimal digits, for storing.</summary>
        public string ExportText() => KeyFormat.Format(_bytes);

        /// <summary>The secret itself as 32 bytes, for storing.</summary>
        public byte[] ExportBytes() => (byte[])_bytes.Clone();

        internal void CopyTo(byte* target) => _bytes.CopyTo(new Span<byte>(target, KeyFormat.Size));
    }
}
