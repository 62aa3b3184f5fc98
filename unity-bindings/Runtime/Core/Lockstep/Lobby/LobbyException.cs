#nullable enable

namespace Hawser
{
    /// <summary>A lobby turned a request down.</summary>
    /// <remarks>
    /// The message is the lobby's sentence for a player, so do not display it as rich text. The status is
    /// <see cref="HawserStatus.IO"/>.
    /// </remarks>
    public sealed class LobbyException : HawserException
    {
        internal LobbyException(LobbyRefusal refusal, string text)
            : base(HawserStatus.IO, ErrorCause.Other, text) => Refusal = refusal;

        /// <summary>Why it refused.</summary>
        public LobbyRefusal Refusal { get; }
    }
}
