#nullable enable

using System;
using System.Buffers;
using System.Net;
using System.Net.Sockets;
using System.Threading.Tasks;
using Hawser.Interop;

namespace Hawser.Sockets
{
    /// <summary>
    /// Stands in for <see cref="System.Net.Sockets.UdpClient"/>, and follows the routes of <see cref="Gateway"/>. Its
    /// members are those of its namesake.
    /// </summary>
    public class UdpClient : IDisposable
    {
        private const int MaxDatagramSize = 1 << 16;

        private bool _hasAllowedBroadcast;

        public UdpClient()
            : this(AddressFamily.InterNetwork)
        {
        }

        public UdpClient(AddressFamily family) =>
            Client = new Socket(Arguments.Internet(family), SocketType.Dgram, ProtocolType.Udp);

        public UdpClient(int port)
            : this(port, AddressFamily.InterNetwork)
        {
        }

        public UdpClient(int port, AddressFamily family)
            : this(new IPEndPoint(Any(Arguments.Internet(family)), port))
        {
        }

        public UdpClient(IPEndPoint localEP)
            : this(Check.NotNull(localEP, nameof(localEP)).AddressFamily) => Client.Bind(localEP);

        public UdpClient(string hostname, int port)
        {
            Client = Socket.ConnectToName(
                SocketType.Dgram, ProtocolType.Udp, Check.NotNull(hostname, nameof(hostname)), Check.Port(port));
            Active = true;
        }

        public Socket Client { get; set; }

        public int Available => Live.Available;

        public short Ttl
        {
            get => Live.Ttl;
            set => Live.Ttl = value;
        }

        public bool DontFragment
        {
            get => Live.DontFragment;
            set => Live.DontFragment = value;
        }

        public bool MulticastLoopback
        {
            get => Live.MulticastLoopback;
            set => Live.MulticastLoopback = value;
        }

        public bool EnableBroadcast
        {
            get => Live.EnableBroadcast;
            set => Live.EnableBroadcast = value;
        }

        public bool ExclusiveAddressUse
        {
            get => Live.ExclusiveAddressUse;
            set => Live.ExclusiveAddressUse = value;
        }

        protected bool Active { get; set; }

        private Socket Live => Client ?? throw new ObjectDisposedException(GetType().FullName);

        public void Connect(string hostname, int port)
        {
            Live.Connect(Check.NotNull(hostname, nameof(hostname)), port);
            Active = true;
        }

        public void Connect(IPAddress addr, int port) =>
            Connect(new IPEndPoint(Check.NotNull(addr, nameof(addr)), port));

        public void Connect(IPEndPoint endPoint)
        {
            AllowBroadcast(Check.NotNull(endPoint, nameof(endPoint)).Address);
            Live.Connect(endPoint);
            Active = true;
        }

        public int Send(byte[] dgram, int bytes) => Send(dgram, bytes, null);

        public int Send(byte[] dgram, int bytes, IPEndPoint? endPoint) => SendTo(dgram, bytes, endPoint);

        public int Send(byte[] dgram, int bytes, string? hostname, int port) =>
            SendTo(dgram, bytes, Place(hostname, port));

        public IAsyncResult BeginSend(byte[] datagram, int bytes, AsyncCallback? requestCallback, object? state) =>
            BeginSendTo(datagram, bytes, null, requestCallback, state);

        public IAsyncResult BeginSend(
            byte[] datagram, int bytes, IPEndPoint? endPoint, AsyncCallback? requestCallback, object? state) =>
            BeginSendTo(datagram, bytes, endPoint, requestCallback, state);

        public IAsyncResult BeginSend(
            byte[] datagram, int bytes, string? hostname, int port, AsyncCallback? requestCallback, object? state) =>
            BeginSendTo(datagram, bytes, Place(hostname, port), requestCallback, state);

        public int EndSend(IAsyncResult asyncResult) => Live.EndSend(asyncResult);

        public Task<int> SendAsync(byte[] datagram, int bytes) => SendAsync(datagram, bytes, null);

        public Task<int> SendAsync(byte[] datagram, int bytes, IPEndPoint? endPoint) =>
            Tasks.Run(done => BeginSend(datagram, bytes, endPoint, done, null), EndSend);

        public Task<int> SendAsync(byte[] datagram, int bytes, string? hostname, int port) =>
            Tasks.Run(done => BeginSend(datagram, bytes, hostname, port, done, null), EndSend);

        public byte[] Receive(ref IPEndPoint? remoteEP)
        {
            byte[] room = ArrayPool<byte>.Shared.Rent(MaxDatagramSize);
            try
            {
                EndPoint sender = remoteEP ?? new IPEndPoint(IPAddress.Any, 0);
                int size = Live.ReceiveFrom(room, ref sender);
                remoteEP = (IPEndPoint)sender;
                return room.AsSpan(0, size).ToArray();
            }
            finally
            {
                ArrayPool<byte>.Shared.Return(room);
            }
        }

        public IAsyncResult BeginReceive(AsyncCallback? requestCallback, object? state) =>
            Live.Start(new Operation(Live, OperationKind.Receive, requestCallback, state) { TakesDatagram = true });

        public byte[] EndReceive(IAsyncResult asyncResult, ref IPEndPoint? remoteEP)
        {
            Live.EndReceive(Check.NotNull(asyncResult, nameof(asyncResult)));
            var operation = (Operation)asyncResult;
            remoteEP = operation.Peer.ToEndPoint();
            return operation.Datagram ?? throw new ArgumentException("It is not this client's.", nameof(asyncResult));
        }

        public Task<UdpReceiveResult> ReceiveAsync() => Tasks.Run(done => BeginReceive(done, null), result =>
        {
            IPEndPoint? sender = null;
            return new UdpReceiveResult(EndReceive(result, ref sender), sender!);
        });

        public void JoinMulticastGroup(IPAddress multicastAddr) => SetMembership(true, multicastAddr, 0);

        public void JoinMulticastGroup(int ifindex, IPAddress multicastAddr) =>
            SetMembership(true, multicastAddr, ifindex);

        public void JoinMulticastGroup(IPAddress multicastAddr, IPAddress localAddress) => Live.SetSocketOption(
            SocketOptionLevel.IP, SocketOptionName.AddMembership, new MulticastOption(multicastAddr, localAddress));

        public void JoinMulticastGroup(IPAddress multicastAddr, int timeToLive)
        {
            if (timeToLive is < 0 or > byte.MaxValue)
            {
                throw new ArgumentOutOfRangeException(nameof(timeToLive));
            }

            JoinMulticastGroup(multicastAddr);
            Live.SetSocketOption(Live.IPLevel, SocketOptionName.MulticastTimeToLive, timeToLive);
        }

        public void DropMulticastGroup(IPAddress multicastAddr) => SetMembership(false, multicastAddr, 0);

        public void DropMulticastGroup(IPAddress multicastAddr, int ifindex) =>
            SetMembership(false, multicastAddr, ifindex);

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
                Client?.Close();
                Client = null!;
            }
        }

        private static IPAddress Any(AddressFamily family) =>
            family == AddressFamily.InterNetwork ? IPAddress.Any : IPAddress.IPv6Any;

        private static EndPoint? Place(string? hostname, int port) =>
            hostname is null || port == 0 ? null
            : IPAddress.TryParse(hostname, out IPAddress? address) ? new IPEndPoint(address, port)
            : new DnsEndPoint(hostname, port);

        private int SendTo(byte[] dgram, int bytes, EndPoint? to)
        {
            Socket socket = Prepare(to);
            Check.NotNull(dgram, nameof(dgram));
            return to is null ? socket.Send(dgram, bytes, default) : socket.SendTo(dgram, bytes, default, to);
        }

        private Operation BeginSendTo(byte[] datagram, int bytes, EndPoint? to, AsyncCallback? callback, object? state)
        {
            Socket socket = Prepare(to);
            return (uint)bytes <= Check.NotNull(datagram, nameof(datagram)).Length
                ? socket.StartSend(datagram.AsMemory(0, bytes), SocketFlags.None, to, callback, state)
                : throw new ArgumentOutOfRangeException(nameof(bytes));
        }

        private Socket Prepare(EndPoint? to)
        {
            Socket socket = Live;
            if (Active != (to is null))
            {
                throw new InvalidOperationException(
                    Active ? "A connected client cannot send to another host." : "The client is not connected.");
            }

            AllowBroadcast((to as IPEndPoint)?.Address);
            return socket;
        }

        // Only once, so that a game can turn it off again.
        private void AllowBroadcast(IPAddress? address)
        {
            if (!_hasAllowedBroadcast && IPAddress.Broadcast.Equals(address))
            {
                Live.EnableBroadcast = true;
                _hasAllowedBroadcast = true;
            }
        }

        private void SetMembership(bool isMember, IPAddress multicastAddr, int ifindex)
        {
            if (Check.NotNull(multicastAddr, nameof(multicastAddr)).AddressFamily != Live.AddressFamily)
            {
                throw new ArgumentException("The group is not of the client's family.", nameof(multicastAddr));
            }

            Live.SetSocketOption(
                Live.IPLevel,
                isMember ? SocketOptionName.AddMembership : SocketOptionName.DropMembership,
                Live.IPLevel == SocketOptionLevel.IP
                    ? new MulticastOption(multicastAddr, ifindex)
                    : (object)new IPv6MulticastOption(multicastAddr, ifindex));
        }
    }
}
