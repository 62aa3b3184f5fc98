#nullable enable

using System;
using System.Net;
using System.Net.Sockets;

namespace Hawser.Interop
{
    // The default value is no address.
    internal unsafe partial struct HawserSocketAddress : IEquatable<HawserSocketAddress>
    {
        private const int V4Size = 4;
        private const int V6Size = 16;

        internal bool IsNone => version == 0;

        /// <summary>Of an IPv4 address, or of what would be one if this is mapped.</summary>
        internal byte FirstV4Byte => ip[version == 4 ? 0 : V6Size - V4Size];

        /// <summary>With <paramref name="asV6"/>, an IPv4 address takes its mapped form.</summary>
        internal static HawserSocketAddress From(IPAddress address, int port, bool asV6)
        {
            bool isV6 = address.AddressFamily == AddressFamily.InterNetworkV6;
            var native = new HawserSocketAddress
            {
                port = (ushort)port,
                scope = isV6 ? (uint)address.ScopeId : 0,
                version = (ushort)(isV6 || asV6 ? 6 : 4),
            };
            var bytes = new Span<byte>(native.ip, V6Size);
            if (asV6 && !isV6)
            {
                bytes.Slice(V6Size - V4Size - 2, 2).Fill(byte.MaxValue);
                bytes = bytes.Slice(V6Size - V4Size);
            }

            address.TryWriteBytes(bytes, out _);
            return native;
        }

        public bool Equals(HawserSocketAddress other)
        {
            fixed (byte* own = ip)
            {
                return port == other.port && version == other.version && scope == other.scope
                    && new ReadOnlySpan<byte>(own, V6Size).SequenceEqual(new ReadOnlySpan<byte>(other.ip, V6Size));
            }
        }

        public override bool Equals(object? obj) => obj is HawserSocketAddress other && Equals(other);

        public override int GetHashCode() => HashCode.Combine(ip[2], ip[3], ip[14], ip[15], port);

        internal IPAddress ToAddress()
        {
            fixed (byte* bytes = ip)
            {
                return version == 4
                    ? new IPAddress(new ReadOnlySpan<byte>(bytes, V4Size))
                    : new IPAddress(new ReadOnlySpan<byte>(bytes, V6Size), scope);
            }
        }

        internal IPEndPoint? ToEndPoint() => IsNone ? null : new IPEndPoint(ToAddress(), port);
    }
}
