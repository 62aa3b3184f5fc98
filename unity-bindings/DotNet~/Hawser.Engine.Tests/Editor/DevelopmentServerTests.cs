using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading.Tasks;
using Hawser.EditorTools;
using Hawser.Engine.Tests;
using Hawser.StandIns;
using Hawser.Tests.Support;
using UnityEngine;
using static Hawser.Tests.Editor.TestEditor;

namespace Hawser.Tests.Editor
{
    internal static class DevelopmentServerTests
    {
        private static readonly MessageType<string> s_text = new(id: 7, Serializers.Text);

        [Test]
        internal static void ItIsOffByDefault()
        {
            using EditorHost editor = Open();
            editor.EnterPlay();
            Assert.That(ServerRunner.Server is null, "no server runs");
        }

        [Test]
        internal static void OnlyTheTickBoxOpensIt()
        {
            using EditorHost editor = Open();
            foreach ((string address, bool isTicked) in new[] { ("0.0.0.0", false), ("", true) })
            {
                editor.ChooseServer(address: address);
                if (isTicked)
                {
                    editor.OpenSettings("Project/Hawser").Set("Allow Remote Connections", true);
                }

                editor.EnterPlay();
                Assert.Equal(isTicked, Stage.IsOpenToAll(ServerPort()));
                editor.ExitPlay();
            }
        }

        [Test]
        internal static void ItsAddressIsLoggedAndShownWithItsKey()
        {
            using EditorHost editor = Open();
            editor.ChooseServer();
            UnityPlayer player = editor.EnterPlay();
            string address = Stage.LoggedAddress();
            Assert.Equal(address, editor.OpenSettings("Project/Hawser").Repaint().Values["Clients connect to"]);
            using var client = new HawserClient();
            client.Connect(address);
            player.RunUntil(() => client.IsConnected);
        }

        [Test]
        internal static void TheSettingsOutliveTheEditor()
        {
            using EditorHost editor = Open();
            editor.ChooseServer("Relay", "::1", 4321);
            editor.Restart();
            Assert.Sequence(
                editor.OpenSettings("Project/Hawser").Repaint().Values.Values, true, "Relay", false, "::1", 4321);
        }

        [Test]
        internal static void EchoIsUpBeforeTheSceneWakesAndAnswersTheSender()
        {
            using EditorHost editor = Open();
            editor.ChooseServer();
            using var client = new HawserClient();
            editor.ReloadsDomainOnPlay = false;
            var heard = new List<string>();
            UnityPlayer player = editor.EnterPlay(() => Join(client, heard));

            client.Send(s_text, "Ahoy!");
            player.RunUntil(() => heard.Count > 0);
            Assert.Sequence(heard, "Ahoy!");
        }

        [Test]
        internal static void RelayReachesEveryoneButTheSender()
        {
            using EditorHost editor = Open();
            editor.ChooseServer("Relay");
            UnityPlayer player = editor.EnterPlay();
            using HawserClient first = new(), second = new();
            List<string> heardByFirst = new(), heardBySecond = new();
            Join(first, heardByFirst);
            Join(second, heardBySecond);
            player.RunUntil(() => first.IsConnected && second.IsConnected);
            player.RunUntil(() => ServerPeers() == 2);

            first.Send(s_text, "one");
            player.RunUntil(() => heardBySecond.Count > 0);
            second.Send(s_text, "two");
            player.RunUntil(() => heardByFirst.Count > 0);
            Assert.Sequence(heardByFirst.Concat(heardBySecond), "two", "one");
        }

        [Test]
        internal static void RelayNamesTheSizeLimitToAClientThatCannotTakeAMessage()
        {
            using EditorHost editor = Open();
            editor.ChooseServer("Relay");
            UnityPlayer player = editor.EnterPlay();
            using HawserClient sender = new(), small = new(new EndpointSettings { MaxReliableSize = 4096 });
            string? farewell = null;
            small.Disconnected += ending => farewell = ending.Text;
            sender.Connect(Loopback, ServerPort());
            small.Connect(Loopback, ServerPort());
            player.RunUntil(() => ServerPeers() == 2);

            sender.Send(new byte[5000]);
            player.RunUntil(() => farewell != null);
            Assert.Contains("size limit", farewell);
        }

        [Test]
        internal static void LockstepHostsAMatchThroughItsLobby()
        {
            using EditorHost editor = Open();
            editor.ChooseServer("Lockstep");
            UnityPlayer player = editor.EnterPlay();
            Task<Invitation> login =
                new LobbyClient(Loopback, ServerPort()).JoinOrCreateAsync("room", new MatchSettings { Seats = 1 });
            player.RunUntil(() => login.IsCompleted);

            using var client = new LockstepClient();
            client.Join(login.Result);
            player.RunUntil(() => client.Match != null);
            Assert.Equal(0, client.Match!.Seat);
        }

        [Test]
        internal static void ABusyPortIsOneClearMessage()
        {
            using EditorHost editor = Open();
            using var udp = new UdpClient(new IPEndPoint(IPAddress.Loopback, 0));
            int port = ((IPEndPoint)udp.Client.LocalEndPoint).Port;
            editor.ChooseServer(address: $"{Loopback}:{port}");
            editor.EnterPlay();
            editor.Tick();

            string message = OnlyError();
            Assert.Contains($"Port {port} is in use", message);
            Assert.Contains("Project Settings > Hawser", message);
        }

        [Test]
        internal static void ABusyTcpPortIsAWarningAndTheLobbyWorksOverUdp()
        {
            using EditorHost editor = Open();
            using var tcp = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
            tcp.Bind(new IPEndPoint(IPAddress.Loopback, 0));
            tcp.Listen(1);
            int port = ((IPEndPoint)tcp.LocalEndPoint).Port;
            editor.ChooseServer("Lockstep", port: port);
            UnityPlayer player = editor.EnterPlay();

            Task<Invitation> asking = new LobbyClient(Loopback, port).CreateAsync("room");
            player.RunUntil(() => asking.IsCompleted);
            Assert.Equal(port, asking.Result.Port);
            Assert.Contains($"TCP port {port}", UnityConsole.Take(LogType.Warning).Single());
        }

        [Test]
        internal static void AnAddressAsPeopleTypeItMeansLoopback()
        {
            using EditorHost editor = Open();
            foreach (string address in new[] { " 127.0.0.1 ", "LocalHost", "localhost:0", "", " " })
            {
                editor.ChooseServer(address: address);
                editor.EnterPlay();
                Assert.Contains($"127.0.0.1:{ServerPort()}#", Stage.LoggedAddress());
                editor.ExitPlay();
            }
        }

        [Test]
        internal static void ABadAddressOrPortIsNamed()
        {
            using EditorHost editor = Open();
            var cases = new[] { ("my pc", 0, "my pc"), ("udp://x", 0, "URL"), (Loopback, 70_000, "70000") };
            foreach ((string address, int port, string named) in cases)
            {
                editor.ChooseServer(address: address, port: port);
                editor.EnterPlay();
                Assert.Contains(named, OnlyError());
                editor.ExitPlay();
            }
        }

        [Test]
        internal static void BatchModeServesOnTheCommandLinesPortWithoutPlay()
        {
            using EditorHost editor = Open();
            editor.ChooseServer();
            BatchMode.RunServer();
            int port = ServerPort();
            editor.Restart();

            BatchMode.RunServerWith(new[] { "Unity", "-batchmode", "-projectPath", "port", $"--port={port}" });
            Assert.Equal(port, ServerPort());
            using var client = new HawserClient();
            var heard = new List<string>();
            Join(client, heard);
            client.Send(s_text, "Ahoy!");
            editor.TickUntil(() => heard.Contains("Ahoy!"), client);
            Assert.Equal(null, editor.ExitCode);
        }

        [Test]
        internal static void BatchModeExitsWithACodeAndACause()
        {
            using EditorHost editor = Open();
            using var udp = new UdpClient(new IPEndPoint(IPAddress.Loopback, 0));
            string busy = $"-port {((IPEndPoint)udp.Client.LocalEndPoint).Port}";
            var cases = new[] { (busy, 1, "with -port"), ("-port seven", 2, "seven"), ("-quit -port 0", 2, "-quit") };
            foreach ((string commandLine, int code, string cause) in cases)
            {
                BatchMode.RunServerWith(commandLine.Split(' '));
                Assert.Equal(code, editor.ExitCode);
                Assert.Contains(cause, OnlyError());
                editor.Restart();
            }
        }

        private static void Join(HawserClient client, List<string> heard)
        {
            client.Router.On(s_text, text => heard.Add(text));
            client.Connect(Loopback, ServerPort());
        }

        private static int ServerPeers()
        {
            int peers = 0;
            HawserEndpoint.ForEach(endpoint => peers += (endpoint as HawserServer)?.Peers.Length ?? 0);
            return peers;
        }
    }
}
