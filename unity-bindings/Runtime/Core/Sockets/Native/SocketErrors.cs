#nullable enable

using System.Net.Sockets;
using static Hawser.Interop.NativeMethods;

namespace Hawser.Sockets
{
    /// <summary>Turns the library's statuses into the runtime's errors and exceptions.</summary>
    internal static class SocketErrors
    {
        internal static SocketError From(int status) => status switch
        {
            // The socket was closed during the call.
            HAWSER_ERR_INVALID_HANDLE or (int)SocketError.NotSocket => SocketError.Interrupted,
            < 0 => SocketError.InvalidArgument,
            _ => (SocketError)status,
        };

        internal static SocketException For(SocketError error, string reason = "") =>
            reason.Length == 0 ? new SocketException((int)error) : new ExplainedException(error, reason);

        // .NET Standard has no constructor that takes both a code and a message.
        private sealed class ExplainedException : SocketException
        {
            private readonly string _reason;

            internal ExplainedException(SocketError error, string reason)
                : base((int)error) => _reason = reason;

            public override string Message => $"{base.Message.TrimEnd().TrimEnd('.')}: {_reason}";
        }
    }
}
