using System;
using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using Hawser.Sockets;
using Hawser.Tests.Support;
using static Hawser.Tests.Sockets.PlainServer;
using Socket = Hawser.Sockets.Socket;
using TcpClient = Hawser.Sockets.TcpClient;
using UdpClient = Hawser.Sockets.UdpClient;

namespace Hawser.Tests.Sockets
{
    internal static class RouteTests
    {
        [Test]
        internal static void ARouteMatchesHoweverTheGameNamesTheServer()
        {
            using var names = new Names { ["game.test"] = "127.0.0.1", ["alias.test"] = "127.0.0.2 127.0.0.1" };
            using var server = new PlainServer();
            using var gateway = new EchoGateway();
            int port = server.Port;
            Action<Socket>[] ways =
            {
                socket => socket.Connect("game.test", port),
                socket => socket.Connect("GAME.Test.", port),
                socket => socket.Connect("alias.test", port),
                socket => socket.Connect("127.0.0.1", port),
                socket => socket.Connect("::ffff:127.0.0.1", port),
                socket => socket.Connect(IPAddress.Any, port),
                socket => socket.Connect(new[] { IPAddress.Parse("127.0.0.2"), IPAddress.Loopback }, port),
                socket => socket.Connect(new DnsEndPoint("game.test", port)),
                socket => socket.ConnectAsync("alias.test", port).Wait(),
                socket => socket.ConnectAsync(server.Address).Wait(),
            };

            foreach (string host in new[] { "game.test", "127.0.0.1", " [::ffff:127.0.0.1] " })
            {
                using IDisposable route = gateway.Route($"{host}:{port}\n");
                foreach (Action<Socket> connect in ways)
                {
                    foreach (Socket socket in new[] { server.Tcp(), server.Tcp(AddressFamily.InterNetworkV6) })
                    {
                        connect(socket);
                        Assert.That(!server.WasDialled, $"way {Array.IndexOf(ways, connect)} to {host} is routed");
                        AssertEchoes(socket);
                        socket.Close();
                    }
                }

                using var client = new TcpClient("alias.test", port);
                AssertEchoes(client.Client);
            }
        }

        [Test]
        internal static void TheRoutesOwnNameNeedsNoLookup()
        {
            using var names = new Names();
            using var gateway = new EchoGateway();
            using IDisposable route = gateway.Route("b\u00fccher.test:7000");
            using var client = new TcpClient("xn--bcher-kva.test", 7000);
            AssertEchoes(client.Client);

            // What the socket calls its server leads there again.
            using var second = new TcpClient();
            second.Connect((IPEndPoint)client.Client.RemoteEndPoint!);
            AssertEchoes(second.Client);
            Assert.Equal(0, names.Lookups);
        }

        [Test]
        internal static void AnAddressThatTheNameOnceHadStillMatches()
        {
            using var names = new Names { ["game.test"] = "127.0.0.1" };
            using var server = new PlainServer();
            using var gateway = new EchoGateway();
            using IDisposable route = gateway.Route($"game.test:{server.Port}");
            server.Tcp().Connect(server.Address);
            names["game.test"] = "127.0.0.2";
            using IDisposable again = gateway.Route($"game.test:{server.Port}");
            server.Tcp().Connect("127.0.0.2", server.Port);
            server.Tcp().Connect(server.Address);
            Wait.Until(() => gateway.Connections == 3);
        }

        [Test]
        internal static void AnAddressFromNat64MatchesAndABroadcastNeedsNoLookup()
        {
            using var names = new Names();
            using IDisposable literal = Gateway.Route("203.0.113.5:7000", "127.0.0.1:1");
            using IDisposable named = Gateway.RouteUdp("game.test:7000", "127.0.0.1:1");
            Assert.Equal(literal, GatewayRoutes.Find(true, new[] { IPAddress.Parse("64:ff9b::cb00:7105") }, 7000));
            Assert.Equal(null, GatewayRoutes.Find(true, new[] { IPAddress.Parse("64:ff9b::cb00:7106") }, 7000));
            Assert.Equal(null, GatewayRoutes.Find(false, new[] { IPAddress.Broadcast }, 7000));
        }

        [Test]
        internal static void APlaceholderLeadsToTheRealServerOnAPortWithNoRoute()
        {
            using var names = new Names { ["game.test"] = "127.0.0.1" };
            using var server = new PlainServer();
            using var gateway = new EchoGateway();
            using IDisposable route = gateway.Route("game.test:7000");
            using var client = new TcpClient("game.test", 7000);
            IPAddress placeholder = ((IPEndPoint)client.Client.RemoteEndPoint!).Address;
            Socket tcp = server.Tcp(), udp = server.Udp();

            // Bound to loopback, they can reach nothing else.
            Array.ForEach(new[] { tcp, udp }, socket => socket.Bind(new IPEndPoint(IPAddress.Loopback, 0)));
            tcp.Connect(placeholder, server.Port);
            server.Accept();
            udp.SendTo(new byte[3], new IPEndPoint(placeholder, ((IPEndPoint)udp.LocalEndPoint!).Port));
            Assert.Equal(3, udp.Receive(new byte[4]));
        }

        [Test]
        internal static void ASocketIsNotReadyWhileItsConnectWaitsForAToken()
        {
            SecretKey key = SecretKey.Generate();
            using var server = new PlainServer();
            using var gateway = new EchoGateway(new EndpointSettings { TokenKey = key });
            using var login = new ManualResetEventSlim();
            using IDisposable route = Gateway.Route("game.test:7000", gateway.Place, () =>
            {
                login.Wait();
                return ConnectToken.Issue(key, gateway.Server.PublicKey, 1, TimeSpan.FromHours(1));
            });
            Socket socket = server.Tcp();
            IAsyncResult connect = socket.BeginConnect("game.test", 7000, null, null);
            IAsyncResult receive = socket.BeginReceive(new byte[1], 0, 1, SocketFlags.None, null, null);
            Assert.That(!socket.Poll(0, SelectMode.SelectWrite) && !receive.IsCompleted, "both wait");
            login.Set();
            socket.EndConnect(connect);
            socket.Send(new byte[1]);
            Assert.Equal(1, socket.EndReceive(receive));
        }

        [Test]
        internal static void AConnectFailsIfALookupLeavesItInDoubt()
        {
            using var names = new Names();
            using PlainServer server = new(), other = new();
            using var gateway = new EchoGateway();
            using IDisposable route = gateway.Route($"game.test:{server.Port}");
            AssertFails(SocketError.HostNotFound, "game.test", () => server.Tcp().Connect(server.Address));
            Assert.Faults<SocketException>(server.Tcp().ConnectAsync(server.Address), "cannot tell");
            Assert.That(!server.WasDialled, "nothing went plain");
            other.Connect();
        }

        [Test]
        internal static void OtherHostsPortsAndProtocolsStayPlain()
        {
            using var names = new Names { ["game.test"] = "127.0.0.2" };
            using var server = new PlainServer();
            using var gateway = new EchoGateway();
            using IDisposable host = gateway.Route($"game.test:{server.Port}");
            using IDisposable port = gateway.Route("127.0.0.1:1");
            using IDisposable protocol = Gateway.RouteUdp(server.Address.ToString(), gateway.Address);
            server.Connect();
            Assert.Equal(0, gateway.Connections);
        }

        [Test]
        internal static void ARouteIsReplacedAndRemoved()
        {
            using var server = new PlainServer();
            using EchoGateway first = new(), second = new();
            Socket socket = server.Tcp();
            using IDisposable old = first.Route(server.Address.ToString());
            using (second.Route(server.Address.ToString()))
            {
                socket.Connect(server.Address);
            }

            AssertEchoes(socket);
            server.Connect();
            Assert.Equal((0, 1), (first.Connections, second.Connections));
        }

        [Test]
        internal static void ASecondConnectCannotTakeAwayTheFirstOnesRoute()
        {
            using PlainServer server = new(), other = new();
            using var gateway = new EchoGateway();
            using IDisposable route = gateway.Route(server.Address.ToString());
            Socket socket = server.Tcp();
            gateway.Server.SimulateLink(Pair.DeadLink);
            IAsyncResult first = socket.BeginConnect(server.Address, null, null);
            AssertFails(SocketError.AlreadyInProgress, "", () => socket.Connect(other.Address));
            gateway.Server.SimulateLink(null);
            socket.EndConnect(first);
            AssertEchoes(socket);
        }

        [Test]
        internal static void AWrongKeyFailsWithItsReasonAndNothingGoesPlain()
        {
            using var server = new PlainServer();
            using EchoGateway gateway = new(), other = new();
            using IDisposable route =
                Gateway.Route(server.Address.ToString(), $"connect={gateway.Place}#{other.Server.PublicKey}\r\n");
            AssertFails(SocketError.AccessDenied, "key", () => server.Tcp().Connect(server.Address));
            AssertFails(SocketError.AccessDenied, "key", () => new TcpClient("localhost", server.Port).Dispose());
            Assert.Faults<SocketException>(server.Tcp().ConnectAsync(server.Address), $"gateway {gateway.Place}:");
            Assert.That(!server.WasDialled, "nothing went plain");
        }

        [Test]
        internal static void ARefusalFailsTheConnectAndNothingGoesPlain()
        {
            using var server = new PlainServer();
            using var gateway = new EchoGateway(new EndpointSettings { RequiresApproval = true });
            gateway.Server.ConnectRequested += request => request.Refuse("closed for the night");
            using IDisposable route = gateway.Route(server.Address.ToString());
            AssertFails(SocketError.ConnectionRefused, "for the night", () => server.Tcp().Connect(server.Address));
            Assert.That(!server.WasDialled, "nothing went plain");
        }

        [Test]
        internal static void EachConnectionGetsATokenOfItsOwn()
        {
            SecretKey key = SecretKey.Generate();
            using var server = new PlainServer();
            using var gateway = new EchoGateway(new EndpointSettings { TokenKey = key });
            string place = server.Address.ToString();
            ulong players = 0;
            using IDisposable without = gateway.Route(place);
            AssertFails(SocketError.AccessDenied, "token", () => server.Tcp().Connect(server.Address));

            using IDisposable broken =
                Gateway.Route(place, gateway.Place, () => throw new TimeoutException("no login"));
            Assert.Throws<TimeoutException>(() => server.Tcp().Connect(server.Address), "no login");
            Assert.Faults<TimeoutException>(server.Tcp().ConnectAsync(server.Address), "no login");

            using IDisposable with = Gateway.Route(place, gateway.Place, Issue);
            Socket socket = server.Tcp();
            socket.Connect(server.Address);
            socket.Disconnect(reuseSocket: true);
            socket.ConnectAsync(server.Address).Wait();
            AssertEchoes(socket);
            Assert.Equal((2ul, false), (players, server.WasDialled));

            ConnectToken Issue() => ConnectToken.Issue(key, gateway.Server.PublicKey, ++players, TimeSpan.FromHours(1));
        }

        [Test]
        internal static void DatagramsFollowTheirRouteInEveryForm()
        {
            using var names = new Names { ["game.test"] = "127.0.0.1", ["alias.test"] = "127.0.0.1" };
            using var server = new System.Net.Sockets.UdpClient(new IPEndPoint(IPAddress.Loopback, 0));
            var address = (IPEndPoint)server.Client.LocalEndPoint!;
            using var gateway = new EchoGateway();
            using IDisposable route = Gateway.RouteUdp($"game.test:{address.Port}", gateway.Address);
            byte[] data = { 1, 2 };
            Action<UdpClient>[] ways =
            {
                client => client.Send(data, 2, address),
                client => client.Send(data, 2, "Game.test", address.Port),
                client => client.Send(data, 2, "alias.test", address.Port),
                client => client.SendAsync(data, 2, address).Wait(),
                client => client.Client.SendTo(data, new DnsEndPoint("game.test", address.Port)),
                client =>
                {
                    client.Connect("game.test", address.Port);
                    client.Send(data, 2);
                },
            };

            foreach (Action<UdpClient> send in ways)
            {
                using var client = new UdpClient();
                IPEndPoint? from = null;
                send(client);
                Assert.Sequence(client.Receive(ref from), data);

                // An answer to the sender goes the same way.
                client.Client.SendTo(data, from!);
                Assert.Sequence(client.ReceiveAsync().Result.Buffer, data);
            }

            Assert.Equal((ways.Length, 0), (gateway.Connections, server.Available));
        }

        [Test]
        internal static void ADatagramSocketGetsANewTokenAfterItsConnectionHasEnded()
        {
            SecretKey key = SecretKey.Generate();
            using var gateway = new EchoGateway(new EndpointSettings { TokenKey = key });
            using IDisposable route = Gateway.RouteUdp(
                "game.test:7000",
                gateway.Place,
                () => ConnectToken.Issue(key, gateway.Server.PublicKey, 1, TimeSpan.FromHours(1)));
            using var client = new UdpClient("game.test", 7000);
            var data = new byte[1];
            AssertEchoes(client.Client);
            foreach (Action send in new Action[] { () => client.Send(data, 1), () => client.SendAsync(data, 1).Wait() })
            {
                gateway.Server.Kick(gateway.Server.Peers.ToArray().Last());
                Assert.Throws<SocketException>(() => client.Client.Receive(data));
                send();
                Assert.Equal(1, client.Client.Receive(data));
            }
        }

        [Test]
        internal static void BadArgumentsAreRefusedAtOnce()
        {
            string[] servers = { "", "game", "game:0", "game:70000", "tcp://game:1", "::1:7", "a:1#b" };
            foreach (string server in servers)
            {
                Assert.Throws<ArgumentException>(() => Gateway.Route(server, "127.0.0.1:1"), "host:port");
            }

            Assert.Throws<ArgumentException>(() => Gateway.Route("game.test:1", "127.0.0.1"), "no port");
            Assert.Throws<ArgumentException>(() => Gateway.RouteUdp("game.test:1", "127.0.0.1:1#KEY"), "key");
            Assert.Throws<ArgumentNullException>(() => Gateway.Route("game.test:1", null!));
            Assert.Throws<ArgumentOutOfRangeException>(() => Gateway.SimulateLink(new SimulatedLink { Loss = 5 }));
            Assert.Sequence(GatewayRoutes.All);
        }

        private static void AssertFails(SocketError error, string messagePart, Action call) =>
            Assert.Equal(error, Assert.Throws<SocketException>(call, messagePart).SocketErrorCode);

        /// <summary>Answers the sockets' lookups while it lives. It knows only what it is told.</summary>
        private sealed class Names : IDisposable
        {
            private readonly Dictionary<string, string> _known = new(StringComparer.OrdinalIgnoreCase);
            private readonly Func<string, IPAddress[]> _real = GatewayRoutes.Resolve;
            private int _lookups;

            internal Names() => GatewayRoutes.Resolve = name =>
            {
                Interlocked.Increment(ref _lookups);
                return _known.TryGetValue(name.TrimEnd('.'), out string? addresses)
                    ? addresses.Split(' ').Select(IPAddress.Parse).ToArray()
                    : throw new SocketException((int)SocketError.HostNotFound);
            };

            internal int Lookups => _lookups;

            internal string this[string name]
            {
                get => _known[name];
                set => _known[name] = value;
            }

            public void Dispose() => GatewayRoutes.Resolve = _real;
        }
    }
}
