#nullable enable

using System;
using System.Net.Sockets;
using Hawser.Interop;
using static Hawser.Interop.NativeMethods;

namespace Hawser.Sockets
{
    // How a socket ends, and what calls throw. A game expects ObjectDisposedException only after its own Close, so a
    // socket that Hawser's shutdown has closed acts like a broken connection.
    internal sealed unsafe partial class NativeSocket
    {
        private const string ShutdownReason = "Hawser has shut down and closed the socket.";

        // Longer than the gateway's endpoint can take to close.
        private const int ExitMilliseconds = 10_000;

        internal bool IsClosed => _isClosed;

        internal bool IsClosedByShutdown => _isClosed && !_isClosedByOwner;

        internal void ThrowIfDisposed()
        {
            if (_isClosedByOwner)
            {
                throw new ObjectDisposedException(typeof(Socket).FullName);
            }
        }

        /// <summary>For datagrams and accepts, whose loops go on after a SocketException and would spin.</summary>
        internal void ThrowIfClosed()
        {
            ThrowIfDisposed();
            if (_isClosed)
            {
                HoldDuringExit();
                throw new ObjectDisposedException(typeof(Socket).FullName, ShutdownReason);
            }
        }

        internal void ThrowIfFailed(SocketError error)
        {
            if (error == SocketError.Success)
            {
                return;
            }

            if (error is not (SocketError.WouldBlock or SocketError.TimedOut))
            {
                HoldDuringExit();
            }

            throw Explain(error);
        }

        internal SocketException Explain(SocketError error)
        {
            string failure = error == SocketError.WouldBlock
                ? ""
                : NativeText.Read((buffer, size) => hawser_socket_failure(_set.Handle, _id, buffer, size));
            return SocketErrors.For(
                error, IsClosedByShutdown ? ShutdownReason : failure.Length == 0 ? "" : $"at {_gateway}: {failure}");
        }

        internal void Close(bool isByOwner, bool shutsDown = false)
        {
            // An abort waits for the end of a finally block.
            try
            {
            }
            finally
            {
                using (var hold = new Hold(_gate))
                {
                    hold.Enter();
                    _isClosedByOwner |= isByOwner;
                    _isClosed = true;

                    // These fail only if there is nothing left to end.
                    _ = shutsDown ? hawser_socket_shutdown(_set.Handle, _id, (uint)SocketShutdown.Both) : HAWSER_OK;
                    _ = hawser_socket_close(_set.Handle, _id);
                    Advance();
                }

                _set.Forget(_id);
            }
        }

        // For addresses and options, which games read while they clean up.
        private void Require(int status) =>
            ThrowIfFailed(IsClosedByShutdown ? SocketError.Success : SocketErrors.From(status));

        // A program that exits with a reader blocked expects no exception there. Unhandled, one would crash the exit.
        private void HoldDuringExit()
        {
            var deadline = Deadline.AfterMilliseconds(ExitMilliseconds);
            uint seen = _changes.Count;
            while (SocketSet.IsExitingElsewhere && !_isClosedByOwner && _changes.Wait(ref seen, deadline))
            {
            }
        }
    }
}
