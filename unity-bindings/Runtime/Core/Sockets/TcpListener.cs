#nullable enable

using System;
using System.Diagnostics.CodeAnalysis;
using System.Net;
using System.Net.Sockets;
using System.Threading.Tasks;
using Hawser.Interop;

namespace Hawser.Sockets
{
    /// <summary>
    /// Stands in for <see cref="System.Net.Sockets.TcpListener"/>, so that a file with both a client and a server
    /// still compiles. It takes plain TCP connections. Its members are those of its namesake.
    /// </summary>
    [SuppressMessage("Design", "CA1001", Justification = "Its namesake is not disposable: Stop closes the socket.")]
    public class TcpListener
    {
        private readonly IPEndPoint _address;
        private Socket? _server;
        private bool _isExclusive;

        public TcpListener(IPEndPoint localEP) => _address = Check.NotNull(localEP, nameof(localEP));

        public TcpListener(IPAddress localaddr, int port)
            : this(new IPEndPoint(Check.NotNull(localaddr, nameof(localaddr)), port))
        {
        }

        public TcpListener(int port)
            : this(IPAddress.Any, port)
        {
        }

        public Socket Server => _server ??= new Socket(_address.AddressFamily, SocketType.Stream, ProtocolType.Tcp)
        {
            ExclusiveAddressUse = _isExclusive,
        };

        public EndPoint LocalEndpoint => Active ? Server.LocalEndPoint! : _address;

        public bool ExclusiveAddressUse
        {
            get => Server.ExclusiveAddressUse;
            set => (Server.ExclusiveAddressUse, _isExclusive) = (value, value);
        }

        protected bool Active { get; private set; }

        private Socket Listening => Active ? Server : throw new InvalidOperationException("Call Start first.");

        public static TcpListener Create(int port) =>
            new(Socket.OSSupportsIPv6 ? IPAddress.IPv6Any : IPAddress.Any, port);

        public void Start() => Start(int.MaxValue);

        public void Start(int backlog)
        {
            Check.NotNegative(backlog, nameof(backlog));
            if (!Active)
            {
                Server.Bind(_address);
                Server.Listen(backlog);
                Active = true;
            }
        }

        public void Stop()
        {
            Socket? server = _server;
            (_server, Active) = (null, false);
            server?.Close();
        }

        public bool Pending() => Listening.Poll(0, SelectMode.SelectRead);

        public Socket AcceptSocket() => Listening.Accept();

        [SuppressMessage("Reliability", "CA2000", Justification = "The client owns the socket.")]
        public TcpClient AcceptTcpClient() => new(AcceptSocket());

        public IAsyncResult BeginAcceptSocket(AsyncCallback? callback, object? state) =>
            Listening.BeginAccept(callback, state);

        // After a Stop, the operation's socket is no longer Server.
        public Socket EndAcceptSocket(IAsyncResult asyncResult) =>
            ((asyncResult as Operation)?.Owner ?? Server).EndAccept(asyncResult);

        public IAsyncResult BeginAcceptTcpClient(AsyncCallback? callback, object? state) =>
            BeginAcceptSocket(callback, state);

        public TcpClient EndAcceptTcpClient(IAsyncResult asyncResult) => new(EndAcceptSocket(asyncResult));

        public Task<Socket> AcceptSocketAsync() => Listening.AcceptAsync();

        public Task<TcpClient> AcceptTcpClientAsync() =>
            Tasks.Run(done => BeginAcceptTcpClient(done, null), EndAcceptTcpClient);
    }
}
