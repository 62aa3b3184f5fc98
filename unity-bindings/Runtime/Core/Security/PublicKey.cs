#nullable enable

using System;

namespace Hawser
{
    /// <summary>The key by which clients recognise a server. It is no secret, so it can ship in the game.</summary>
    public sealed class PublicKey : IEquatable<PublicKey>
    {
        private readonly byte[] _bytes;

        private PublicKey(byte[] bytes) => _bytes = bytes;

        /// <summary>The key's 32 bytes.</summary>
        public ReadOnlySpan<byte> Bytes => _bytes;

        /// <summary>Whether both are the same key, or both are null.</summary>
        public static bool operator ==(PublicKey? left, PublicKey? right) => Equals(left, right);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(PublicKey? left, PublicKey? right) => !Equals(left, right);

        /// <summary>
        /// Reads the text from <see cref="ToString"/>. Letter case, spaces and line breaks do not matter.
        /// </summary>
        /// <exception cref="FormatException">The text is not a key.</exception>
        public static PublicKey Parse(string text) => new PublicKey(KeyFormat.Parse(text));

        /// <summary>Reads a copy of <see cref="Bytes"/>.</summary>
        /// <exception cref="ArgumentException">There are not 32 bytes, or all are zero.</exception>
        public static PublicKey FromBytes(ReadOnlySpan<byte> bytes) => new PublicKey(KeyFormat.Copy(bytes));

        /// <inheritdoc/>
        public bool Equals(PublicKey? other) => other is not null && Bytes.SequenceEqual(other.Bytes);

        /// <inheritdoc/>
        public override bool Equals(object? obj) => Equals(obj as PublicKey);

        /// <inheritdoc/>
        public override int GetHashCode() => BitConverter.ToInt32(_bytes, 0);

        /// <summary>The key as 64 hexadecimal digits.</summary>
        public override string ToString() => KeyFormat.Format(_bytes);
    }
}
