#nullable enable

namespace Hawser.Adapters
{
    /// <summary>Why a connection ended, in the few kinds that the frameworks tell apart.</summary>
    internal enum FarewellKind
    {
        /// <summary>The other end left or shut down.</summary>
        Left,
        TimedOut,
        NoAnswer,
        NameNotResolved,

        /// <summary>The server is full, or has another version.</summary>
        Refused,

        /// <summary>A token or the server's key was not accepted.</summary>
        NotAuthenticated,

        /// <summary>One end could not keep up with the other.</summary>
        Congested,

        /// <summary>This end tried to send a reliable message that is over the limit.</summary>
        TooLarge,
        ProtocolError,

        /// <summary>The connection was broken off, or the same player connected from elsewhere.</summary>
        Dropped,

        /// <summary>A fault at this end.</summary>
        Failed,
    }

    /// <summary>The end of a connection, with a sentence that a player could be shown.</summary>
    internal sealed class Farewell
    {
        /// <summary>The disconnect code that tells the other transport of a full queue.</summary>
        internal const uint CongestedCode = 1;

        /// <summary>The disconnect code that tells the other transport of a message over the limit.</summary>
        internal const uint TooLargeCode = 2;

        internal Farewell(FarewellKind kind, string text)
        {
            Kind = kind;
            Text = text;
        }

        internal FarewellKind Kind { get; }

        internal string Text { get; }

        internal static FarewellKind Classify(DisconnectReason reason, uint code) => reason switch
        {
            _ when code == CongestedCode => FarewellKind.Congested,
            _ when code == TooLargeCode => FarewellKind.ProtocolError,
            DisconnectReason.ClosedByPeer or DisconnectReason.PeerShutDown => FarewellKind.Left,
            DisconnectReason.Timeout => FarewellKind.TimedOut,
            DisconnectReason.NoAnswer or DisconnectReason.HandshakeTimeout => FarewellKind.NoAnswer,
            DisconnectReason.NameNotResolved => FarewellKind.NameNotResolved,
            DisconnectReason.ServerFull or DisconnectReason.VersionMismatch or DisconnectReason.Refused
                or DisconnectReason.TooManyFromAddress => FarewellKind.Refused,
            DisconnectReason.ServerKeyMismatch or DisconnectReason.TokenRequired or DisconnectReason.TokenInvalid
                or DisconnectReason.TokenExpired or DisconnectReason.TokenUsed or DisconnectReason.TokenWrongServer =>
                FarewellKind.NotAuthenticated,
            DisconnectReason.MemoryLimit => FarewellKind.Congested,
            DisconnectReason.ProtocolError or DisconnectReason.MessageTooLarge => FarewellKind.ProtocolError,
            DisconnectReason.SocketError or DisconnectReason.InternalError => FarewellKind.Failed,
            _ => FarewellKind.Dropped,
        };
    }
}
