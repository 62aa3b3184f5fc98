#nullable enable

using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using Hawser.Interop;

namespace Hawser.Sockets
{
    public partial class Socket
    {
        // What a datagram socket is connected to.
        private HawserSocketAddress _remote;

        /// <summary>Finds the addresses that a connect tries. It may block.</summary>
        private delegate HawserSocketAddress[] Plan();

        public void Connect(EndPoint remoteEP) => Connect(PlanFor(remoteEP));

        public void Connect(IPAddress address, int port) => Connect(PlanFor(address, port));

        public void Connect(IPAddress[] addresses, int port) => Connect(PlanFor(addresses, port));

        public void Connect(string host, int port) => Connect(PlanFor(host, port));

        public IAsyncResult BeginConnect(EndPoint remoteEP, AsyncCallback? callback, object? state) =>
            BeginConnect(PlanFor(remoteEP), callback, state);

        public IAsyncResult BeginConnect(IPAddress address, int port, AsyncCallback? requestCallback, object? state) =>
            BeginConnect(PlanFor(address, port), requestCallback, state);

        public IAsyncResult BeginConnect(
            IPAddress[] addresses, int port, AsyncCallback? requestCallback, object? state) =>
            BeginConnect(PlanFor(addresses, port), requestCallback, state);

        public IAsyncResult BeginConnect(string host, int port, AsyncCallback? requestCallback, object? state) =>
            BeginConnect(PlanFor(host, port), requestCallback, state);

        public void EndConnect(IAsyncResult asyncResult) => Finish(asyncResult, OperationKind.Connect);

        /// <summary>Makes a socket of whichever family reaches the host, in the order of its addresses.</summary>
        [SuppressMessage("Reliability", "CA2000", Justification = "ConnectNew returns it or disposes of it.")]
        internal static Socket ConnectToName(SocketType type, ProtocolType protocol, string host, int port)
        {
            GatewayRoute? named = GatewayRoutes.Find(type == SocketType.Stream, host, port);
            IPAddress[] addresses = named is null ? Router.Resolve(host) : new[] { named.Placeholder };

            // A routed socket reaches its gateway whatever its family, so a second try would only repeat the first.
            IEnumerable<AddressFamily> families = GatewayRoutes.Find(type == SocketType.Stream, addresses, port) is null
                ? addresses.Select(address => address.AddressFamily).Distinct()
                : addresses.Select(address => address.AddressFamily).OrderBy(family => family).Take(1);
            SocketException failure = SocketErrors.For(SocketError.HostNotFound);
            foreach (AddressFamily family in families)
            {
                try
                {
                    return ConnectNew(new Socket(family, type, protocol), addresses, port);
                }
                catch (SocketException error)
                {
                    failure = error;
                }
            }

            throw failure;
        }

        private static Socket ConnectNew(Socket socket, IPAddress[] addresses, int port)
        {
            try
            {
                socket.Connect(() => socket._router.Plan(addresses, port, isDual: false));
                return socket;
            }
            catch
            {
                socket.Dispose();
                throw;
            }
        }

        private Plan PlanFor(EndPoint remoteEP)
        {
            Native.ThrowIfClosed();
            if (Check.NotNull(remoteEP, nameof(remoteEP)) is DnsEndPoint named)
            {
                return PlanFor(named.Host, named.Port);
            }

            _ = ToNative(remoteEP, nameof(remoteEP));
            var place = (IPEndPoint)remoteEP;
            return PlanFor(new[] { place.Address }, place.Port);
        }

        private Plan PlanFor(IPAddress address, int port) =>
            PlanFor(new IPEndPoint(Check.NotNull(address, nameof(address)), port));

        private Plan PlanFor(IPAddress[] addresses, int port)
        {
            CheckConnect(port);
            IPAddress[] copy = Check.NotNull(addresses, nameof(addresses)).ToArray();
            return copy.Any(CanReach)
                ? () => _router.Plan(copy, port, _isDual)
                : throw new ArgumentException("No address is of the socket's family.", nameof(addresses));
        }

        private Plan PlanFor(string host, int port)
        {
            CheckConnect(port);
            Check.NotNull(host, nameof(host));
            return () => _router.Plan(host, port, _isDual);
        }

        private void CheckConnect(int port)
        {
            Native.ThrowIfClosed();
            Check.Port(port);
            if (_isListening)
            {
                throw new InvalidOperationException("A socket that listens cannot connect.");
            }
        }

        private void Connect(Plan plan)
        {
            HawserSocketAddress[] addresses = Follow(plan);
            if (!_blocks)
            {
                Native.ThrowIfFailed(Native.TryConnect(addresses[0]));
                return;
            }

            var operation = new Operation(this, OperationKind.Connect, null, null) { Addresses = addresses };
            Native.Start(operation);
            Native.WaitFor(operation);
            Native.ThrowIfFailed(Native.IsClosed ? SocketError.Interrupted : operation.Error);
        }

        [SuppressMessage("Design", "CA1031", Justification = "EndConnect throws it.")]
        private Operation BeginConnect(Plan plan, AsyncCallback? callback, object? state)
        {
            Operation operation = Start(new Operation(this, OperationKind.Connect, callback, state));
            Background.Run(_ =>
            {
                try
                {
                    operation.Addresses = Follow(plan);
                    Native.Advance();
                }
                catch (Exception error)
                {
                    Native.Fail(operation, error);
                }
            });
            return operation;
        }

        private HawserSocketAddress[] Follow(Plan plan)
        {
            HawserSocketAddress[] addresses = plan();
            _remote = addresses[0];
            return addresses;
        }
    }
}
