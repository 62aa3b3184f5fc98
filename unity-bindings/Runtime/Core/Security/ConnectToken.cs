#nullable enable

using System;
using Hawser.Interop;
using static Hawser.Interop.NativeMethods;

namespace Hawser
{
    /// <summary>A sealed ticket that admits one player to one server once.</summary>
    /// <remarks>
    /// The game's backend issues it and hands it to the player over a secure channel, such as HTTPS.
    /// Whoever holds it can use it, so <c>ToString</c> does not reveal it.
    /// </remarks>
    public sealed class ConnectToken
    {
        /// <summary>The most bytes of the game's own data in a token.</summary>
        public const int MaxDataSize = (int)HAWSER_MAX_TOKEN_DATA_SIZE;

        private const string Empty = "The connect token is empty.";

        private readonly byte[] _bytes;

        private ConnectToken(byte[] bytes) => _bytes = bytes;

        internal ReadOnlySpan<byte> Bytes => _bytes;

        /// <summary>Makes a token. It needs no endpoint and no contact with the server.</summary>
        /// <param name="tokenKey">The server's <see cref="EndpointSettings.TokenKey"/>.</param>
        /// <param name="serverKey">The server's public key, which the client will pin.</param>
        /// <param name="playerId">The player. A second connection with the same id replaces the first.</param>
        /// <param name="lifetime">How long the token can be used to connect, from a second to a week.</param>
        /// <param name="serverId">The server's <see cref="EndpointSettings.ServerId"/>.</param>
        /// <param name="data">The game's own data, which the server can read and the player cannot.</param>
        /// <exception cref="HawserException">
        /// The lifetime is out of range, or the data is over <see cref="MaxDataSize"/>.
        /// </exception>
        public static unsafe ConnectToken Issue(
            SecretKey tokenKey,
            PublicKey serverKey,
            ulong playerId,
            TimeSpan lifetime,
            ulong serverId = 0,
            ReadOnlySpan<byte> data = default)
        {
            HawserLibrary.EnsureLoaded();
            var request = new HawserTokenRequest
            {
                player_id = playerId,
                server_id = serverId,
                lifetime_seconds = Check.Seconds(lifetime, nameof(lifetime)),
            };
            Check.NotNull(tokenKey, nameof(tokenKey)).CopyTo(request.token_key);
            Check.NotNull(serverKey, nameof(serverKey)).Bytes
                .CopyTo(new Span<byte>(request.server_key, KeyFormat.Size));

            byte* token = stackalloc byte[(int)HAWSER_MAX_TOKEN_SIZE];
            uint size = (uint)sizeof(HawserTokenRequest);
            uint length;
            fixed (byte* bytes = data)
            {
                NativeError.ThrowIfFailed(hawser_issue_token(
                    &request, size, bytes, (uint)data.Length, token, HAWSER_MAX_TOKEN_SIZE, &length));
            }

            return FromBytes(new ReadOnlySpan<byte>(token, (int)length));
        }

        /// <summary>Reads the text from <see cref="ExportText"/>. The contents are checked when it is used.</summary>
        /// <remarks>Spaces, line breaks, missing padding and the URL-safe alphabet are all accepted.</remarks>
        /// <exception cref="FormatException">The text is empty or not Base64.</exception>
        public static ConnectToken Parse(string text)
        {
            string digits = PastedText.Clean(text).Replace('-', '+').Replace('_', '/').TrimEnd('=');
            if (digits.Length == 0)
            {
                throw new FormatException(Empty);
            }

            try
            {
                return new ConnectToken(Convert.FromBase64String(digits.PadRight((digits.Length + 3) / 4 * 4, '=')));
            }
            catch (FormatException error)
            {
                throw new FormatException(
                    "The connect token is not Base64. It may have been cut short, or be in quotes.", error);
            }
        }

        /// <summary>Reads the bytes from <see cref="ExportBytes"/>. The contents are checked when it is used.</summary>
        /// <exception cref="ArgumentException">There are no bytes.</exception>
        public static ConnectToken FromBytes(ReadOnlySpan<byte> bytes) =>
            bytes.IsEmpty ? throw new ArgumentException(Empty, nameof(bytes)) : new ConnectToken(bytes.ToArray());

        /// <summary>The token as Base64, for handing to the player.</summary>
        public string ExportText() => Convert.ToBase64String(_bytes);

        /// <summary>The token as bytes, for handing to the player.</summary>
        public byte[] ExportBytes() => Bytes.ToArray();
    }
}
