#nullable enable

using System;
using System.Net;
using System.Net.Sockets;
using System.Threading.Tasks;
using Hawser.Interop;

namespace Hawser.Sockets
{
    /// <summary>
    /// Stands in for <see cref="System.Net.Sockets.TcpClient"/>, and follows the routes of <see cref="Gateway"/>. Its
    /// members are those of its namesake.
    /// </summary>
    public class TcpClient : IDisposable
    {
        private NetworkStream? _stream;
        private bool _isDisposed;

        public TcpClient()
            : this(AddressFamily.InterNetwork)
        {
        }

        public TcpClient(AddressFamily family) =>
            Client = new Socket(Arguments.Internet(family), SocketType.Stream, ProtocolType.Tcp);

        public TcpClient(IPEndPoint localEP)
            : this(Check.NotNull(localEP, nameof(localEP)).AddressFamily) => Client.Bind(localEP);

        public TcpClient(string hostname, int port)
        {
            Client = null!;
            Connect(hostname, port);
        }

        internal TcpClient(Socket accepted) => (Client, Active) = (accepted, true);

        public Socket Client { get; set; }

        public int Available => Live.Available;

        public bool Connected => Client?.Connected ?? false;

        public bool ExclusiveAddressUse
        {
            get => Live.ExclusiveAddressUse;
            set => Live.ExclusiveAddressUse = value;
        }

        public int ReceiveBufferSize
        {
            get => Live.ReceiveBufferSize;
            set => Live.ReceiveBufferSize = value;
        }

        public int SendBufferSize
        {
            get => Live.SendBufferSize;
            set => Live.SendBufferSize = value;
        }

        public int ReceiveTimeout
        {
            get => Live.ReceiveTimeout;
            set => Live.SetSocketOption(SocketOptionLevel.Socket, SocketOptionName.ReceiveTimeout, value);
        }

        public int SendTimeout
        {
            get => Live.SendTimeout;
            set => Live.SetSocketOption(SocketOptionLevel.Socket, SocketOptionName.SendTimeout, value);
        }

        public LingerOption LingerState
        {
            get => Live.LingerState;
            set => Live.LingerState = value;
        }

        public bool NoDelay
        {
            get => Live.NoDelay;
            set => Live.NoDelay = value;
        }

        protected bool Active { get; set; }

        private Socket Live => Client ?? throw new ObjectDisposedException(GetType().FullName);

        public void Connect(string hostname, int port)
        {
            ThrowIfDisposed();
            Check.NotNull(hostname, nameof(hostname));
            Check.Port(port);
            if (Active)
            {
                throw SocketErrors.For(SocketError.IsConnected);
            }

            // Games set Client to null so that the name decides the family.
            if (Client is null)
            {
                Client = Socket.ConnectToName(SocketType.Stream, ProtocolType.Tcp, hostname, port);
            }
            else
            {
                Client.Connect(hostname, port);
            }

            Active = true;
        }

        public void Connect(IPAddress address, int port) =>
            Connect(new IPEndPoint(Check.NotNull(address, nameof(address)), port));

        public void Connect(IPEndPoint remoteEP)
        {
            ThrowIfDisposed();
            Live.Connect(remoteEP);
            Active = true;
        }

        public void Connect(IPAddress[] ipAddresses, int port)
        {
            Live.Connect(ipAddresses, port);
            Active = true;
        }

        public IAsyncResult BeginConnect(string host, int port, AsyncCallback? requestCallback, object? state) =>
            Live.BeginConnect(host, port, requestCallback, state);

        public IAsyncResult BeginConnect(IPAddress address, int port, AsyncCallback? requestCallback, object? state) =>
            Live.BeginConnect(address, port, requestCallback, state);

        public IAsyncResult BeginConnect(
            IPAddress[] addresses, int port, AsyncCallback? requestCallback, object? state) =>
            Live.BeginConnect(addresses, port, requestCallback, state);

        public void EndConnect(IAsyncResult asyncResult)
        {
            Live.EndConnect(asyncResult);
            Active = true;
        }

        public Task ConnectAsync(string host, int port) =>
            Tasks.Run(done => BeginConnect(host, port, done, null), EndConnect);

        public Task ConnectAsync(IPAddress address, int port) =>
            Tasks.Run(done => BeginConnect(address, port, done, null), EndConnect);

        public Task ConnectAsync(IPAddress[] addresses, int port) =>
            Tasks.Run(done => BeginConnect(addresses, port, done, null), EndConnect);

        public NetworkStream GetStream()
        {
            ThrowIfDisposed();
            return Connected
                ? _stream ??= new NetworkStream(Client, ownsSocket: true)
                : throw new InvalidOperationException("The operation is not allowed on non-connected sockets.");
        }

        public void Close() => Dispose();

        public void Dispose()
        {
            Dispose(true);
            GC.SuppressFinalize(this);
        }

        protected virtual void Dispose(bool disposing)
        {
            if (disposing)
            {
                _isDisposed = true;
                _stream?.Dispose();
                Client?.ShutDownAndClose();

                // As on Mono, where games test it for null.
                Client = _stream is null ? null! : Client!;
            }
        }

        private void ThrowIfDisposed()
        {
            if (_isDisposed)
            {
                throw new ObjectDisposedException(GetType().FullName);
            }
        }
    }
}
