#nullable enable

using System.Net.Sockets;
using static Hawser.Interop.NativeMethods;

namespace Hawser.Sockets
{
    /// <summary>Turns the library's statuses into the runtime's errors and exceptions.</summary>
    internal static class SocketErrors
    {
        /// <summary>Nothing was done, as the route's token is spent. Games never see it.</summary>
        internal const SocketError TokenNeeded = (SocketError)HAWSER_SOCKET_TOKEN_NEEDED;

        internal static SocketError From(int status) => status switch
        {
            // The socket was closed during the call.
            HAWSER_ERR_INVALID_HANDLE or (int)SocketError.NotSocket => SocketError.Interrupted,
            < 0 => SocketError.InvalidArgument,
            _ => (SocketError)status,
        };

        /// <summary>For when a new token has not helped, or there is no route left to ask for one.</summary>
        internal static SocketError Final(SocketError error) => error == TokenNeeded ? SocketError.AccessDenied : error;

        internal static SocketException For(SocketError error, string reason = "") =>
            reason.Length == 0 ? new SocketException((int)error) : new ExplainedSocketException(error, reason);

        // .NET Standard has no constructor that takes both a code and a message.
        private sealed class ExplainedSocketException : SocketException
        {
            private readonly string _reason;

            internal ExplainedSocketException(SocketError error, string reason)
                : base((int)error) => _reason = reason;

            public override string Message => $"{base.Message.TrimEnd().TrimEnd('.')}: {_reason}";
        }
    }
}
