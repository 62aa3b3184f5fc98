#nullable enable

namespace Hawser
{
    /// <summary>An awaited connect or join ended without a connection, or a lobby did not answer.</summary>
    /// <remarks>
    /// The message is a sentence that a player could be shown. The status is <see cref="HawserStatus.IO"/>.
    /// </remarks>
    public sealed class ConnectException : HawserException
    {
        internal ConnectException(Disconnection failure)
            : base(HawserStatus.IO, ErrorCause.Other, failure.Text) => Reason = failure.Reason;

        /// <summary>Why the connect failed.</summary>
        public DisconnectReason Reason { get; }
    }
}
