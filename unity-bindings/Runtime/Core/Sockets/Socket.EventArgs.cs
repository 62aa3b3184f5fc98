#nullable enable

using System;
using System.Diagnostics.CodeAnalysis;
using System.Net;
using System.Net.Sockets;
using Hawser.Interop;

namespace Hawser.Sockets
{
    // As on Mono, each of these returns true and raises Completed later, even if it could have finished at once.
    public partial class Socket
    {
        [SuppressMessage("Reliability", "CA2000", Justification = "The caller gets it as ConnectSocket.")]
        public static bool ConnectAsync(SocketType socketType, ProtocolType protocolType, SocketAsyncEventArgs e)
        {
            AddressFamily family = RemoteOf(e).AddressFamily;
            Socket socket = family == AddressFamily.Unspecified
                ? new Socket(socketType, protocolType)
                : new Socket(family, socketType, protocolType);
            return socket.ConnectAsync(e);
        }

        public static void CancelConnectAsync(SocketAsyncEventArgs e) =>
            Check.NotNull(e, nameof(e)).ConnectingSocket?.Close();

        public bool ConnectAsync(SocketAsyncEventArgs e) =>
            Run(e, SocketAsyncOperation.Connect, (socket, e) => socket.BeginConnect(RemoteOf(e), e.Callback, null));

        public bool DisconnectAsync(SocketAsyncEventArgs e) => Run(
            e,
            SocketAsyncOperation.Disconnect,
            (socket, e) => socket.BeginDisconnect(e.DisconnectReuseSocket, e.Callback, null));

        public bool AcceptAsync(SocketAsyncEventArgs e) => Run(
            e,
            SocketAsyncOperation.Accept,
            (socket, e) => e.AcceptSocket is null
                ? socket.BeginAccept(e.Callback, null)
                : throw new InvalidOperationException("Hawser makes the accepted socket: set AcceptSocket to null."));

        public bool SendAsync(SocketAsyncEventArgs e) => Run(
            e,
            SocketAsyncOperation.Send,
            (socket, e) => socket.StartSend(e.Data, e.SocketFlags, null, e.Callback, null));

        public bool SendToAsync(SocketAsyncEventArgs e) => Run(
            e,
            SocketAsyncOperation.SendTo,
            (socket, e) => socket.StartSend(e.Data, e.SocketFlags, RemoteOf(e), e.Callback, null));

        public bool ReceiveAsync(SocketAsyncEventArgs e) =>
            Run(e, SocketAsyncOperation.Receive, (socket, e) => socket.StartReceive(e));

        public bool ReceiveFromAsync(SocketAsyncEventArgs e)
        {
            _ = RemoteOf(e);
            return Run(e, SocketAsyncOperation.ReceiveFrom, (socket, e) => socket.StartReceive(e));
        }

        [SuppressMessage("Usage", "CA2208", Justification = "The runtime names it so.")]
        private static EndPoint RemoteOf(SocketAsyncEventArgs e) =>
            Check.NotNull(e, nameof(e)).RemoteEndPoint ?? throw new ArgumentNullException("remoteEP");

        private IAsyncResult StartReceive(SocketAsyncEventArgs e) => e.BufferList is null
            ? StartReceive(e.Data, e.SocketFlags, e.Callback, null)
            : BeginReceive(e.BufferList, e.SocketFlags, e.Callback, null);

        private bool Run(
            SocketAsyncEventArgs e, SocketAsyncOperation kind, Func<Socket, SocketAsyncEventArgs, IAsyncResult> begin)
        {
            Native.ThrowIfDisposed();
            Check.NotNull(e, nameof(e)).Claim(this, kind);
            try
            {
                begin(this, e);
                return true;
            }
            catch
            {
                e.Release();
                throw;
            }
        }
    }
}
