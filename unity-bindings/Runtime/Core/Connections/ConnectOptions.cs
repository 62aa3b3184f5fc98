#nullable enable

using System;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>What a client brings to a connect on the native wire. All of it is optional.</summary>
    public sealed class ConnectOptions
    {
        /// <summary>The most bytes that <see cref="Payload"/> can hold.</summary>
        public const int MaxPayloadSize = (int)NativeMethods.HAWSER_MAX_CONNECT_PAYLOAD_SIZE;

        /// <summary>Refuse any server that does not hold this key.</summary>
        /// <remarks>
        /// The address can carry it instead, as <c>host:port#KEY</c>. A server at a public address needs its key or a
        /// token: see <see cref="EndpointSettings.AllowUnverifiedServer"/>.
        /// </remarks>
        public PublicKey? ServerKey { get; set; }

        /// <summary>The player's ticket from the game's backend. It pins its server's key too.</summary>
        public ConnectToken? Token { get; set; }

        /// <summary>
        /// Bytes that the server gets as <see cref="Connection.Payload"/>, such as the game's version.
        /// </summary>
        public ReadOnlyMemory<byte> Payload { get; set; }
    }
}
