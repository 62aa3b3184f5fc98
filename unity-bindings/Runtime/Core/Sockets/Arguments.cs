#nullable enable

using System;
using System.Net.Sockets;
using Hawser.Interop;

namespace Hawser.Sockets
{
    /// <summary>Checks arguments, and names a bad one as the runtime's sockets do.</summary>
    internal static class Arguments
    {
        internal static Memory<byte> Slice(byte[] buffer, int offset, int size)
        {
            if ((uint)offset > Check.NotNull(buffer, nameof(buffer)).Length)
            {
                throw new ArgumentOutOfRangeException(nameof(offset));
            }

            return (uint)size <= buffer.Length - offset
                ? new Memory<byte>(buffer, offset, size)
                : throw new ArgumentOutOfRangeException(nameof(size));
        }

        internal static int Length(byte[] buffer) => Check.NotNull(buffer, nameof(buffer)).Length;

        internal static AddressFamily Internet(AddressFamily family) =>
            family is AddressFamily.InterNetwork or AddressFamily.InterNetworkV6
                ? family
                : throw new ArgumentException("The family must be InterNetwork or InterNetworkV6.", nameof(family));

        internal static bool Peeks(SocketFlags flags)
        {
            NoFlags(flags & ~SocketFlags.Peek);
            return flags == SocketFlags.Peek;
        }

        internal static void NoFlags(SocketFlags flags)
        {
            if (flags != SocketFlags.None)
            {
                throw SocketErrors.For(SocketError.OperationNotSupported, $"Hawser does not offer {flags} here");
            }
        }
    }
}
