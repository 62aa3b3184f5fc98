using System;
using System.Linq;
using Hawser.StandIns;
using Hawser.Tests.Support;
using UnityEngine;

namespace Hawser.Engine.Tests
{
    internal static class SceneTests
    {
        [Test]
        internal static void ALoadLongerThanTheTimeoutLosesNothing()
        {
            TimeSpan timeout = TimeSpan.FromSeconds(1);
            using var player = UnityPlayer.Start();
            (HawserServerBehaviour server, HawserClientBehaviour client) = player.AddPair(settings =>
                (settings.Timeout, settings.MaxReliableSize, settings.ReceiveQueueSize) = (timeout, 1 << 16, 1 << 18));
            string[] sent = Enumerable.Range(0, 2000).Select(i => $"{i,1000}").ToArray();
            Script script = client.gameObject.AddComponent<Script>();
            server.MessageReceived.AddListener(script.Hear);

            player.LoadScene(() =>
            {
                Array.ForEach(sent, client.SendText);
                TimeSpan end = server.Server.GetClock() + (1.5 * timeout);
                Wait.Until(() => server.Server.GetClock() > end);
            });
            player.RunUntil(() => script.Heard.Count >= sent.Length);
            Assert.Sequence(script.Heard, sent);
            Assert.That(client.IsConnected, "the connection lives");
        }

        [Test]
        internal static void AReloadedScenesCopyIsAProxyOfTheSurvivor()
        {
            int port = 0;
            HawserServerBehaviour inScene = null!;
            Script beside = null!, menu = null!;
            void Scene()
            {
                inScene = Stage.AddServer(port);
                inScene.transform.SetParent(new GameObject("Managers").transform);
                inScene.MessageReceived.Wire((beside = inScene.gameObject.AddComponent<Script>()).Hear);
                inScene.MessageReceived.Wire((menu = Stage.AddScript()).Hear);
            }

            using var player = UnityPlayer.Start(Scene);
            player.RunFrame();
            (HawserServerBehaviour survivor, Script besideSurvivor) = (inScene, beside);
            HawserClientBehaviour client = Stage.AddClient(port = survivor.BoundPort);
            player.RunUntil(() => client.IsConnected);

            for (int load = 1; load <= 2; load++)
            {
                player.LoadScene(Scene);
                client.SendText("hello");
                player.RunUntil(() => menu.Heard.Count > 0);
                Assert.Equal(load, besideSurvivor.Heard.Count);
                Assert.That(!beside.HasWoken && beside.Heard.Count == 0, "the copy's other scripts do not run");
                Assert.That(inScene != survivor && inScene.Server == survivor.Server, "both have one server");
            }

            inScene.Stop();
            Assert.Equal(false, survivor.IsListening);
        }

        [Test]
        internal static void NamesakesInOneSceneAreSeparateAndEachGetsItsOwnProxy()
        {
            static void Scene()
            {
                Stage.AddServer().gameObject.AddComponent<HawserClientBehaviour>().ConnectOnStart = false;
                Stage.AddServer().gameObject.AddComponent<HawserClientBehaviour>().ConnectOnStart = false;
            }

            using var player = UnityPlayer.Start(Scene);
            player.RunFrame();
            player.LoadScene(Scene);
            player.RunFrame();
            int[] ports = player.Find<HawserServerBehaviour>().Select(server => server.BoundPort).ToArray();
            Assert.That(ports[0] != ports[1], "there are two servers");
            Assert.Sequence(ports, ports[0], ports[1], ports[0], ports[1]);
            Assert.Equal(2, player.Find<HawserClientBehaviour>().Select(client => client.Client).Distinct().Count());
        }

        [Test]
        internal static void ReturningToASceneListensAndConnectsAgainOnlyIfIdle()
        {
            static void Scene()
            {
                Stage.AddServer();
                Stage.AddClient(0).Set("_connectOnStart", false);
            }

            using var player = UnityPlayer.Start(Scene);
            HawserServerBehaviour server = player.Find<HawserServerBehaviour>().Single();
            HawserClientBehaviour client = player.Find<HawserClientBehaviour>().Single();
            server.Listening.AddListener(bound => (client.Port, client.ConnectOnStart) = (bound, true));
            int connects = 0;
            client.Connected.AddListener(_ => connects++);
            player.RunUntil(() => connects == 1);

            player.LoadScene(Scene);
            player.RunFrames(2);
            Assert.That(client.IsConnected && connects == 1, "a live connection is left alone");

            client.Disconnect();
            player.LoadScene(Scene);
            player.RunUntil(() => connects == 2);

            server.Stop();
            player.LoadScene(path: "Assets/Menu.unity");
            player.RunUntil(() => !client.IsConnected);
            Assert.Equal(false, server.IsListening);
            player.LoadScene(Scene);
            player.RunUntil(() => connects == 3);
        }

        [Test]
        internal static void ReturningToASceneJoinsAgainOnlyIfIdle()
        {
            using var host = new LockstepHost();
            host.Listen(Stage.Loopback, 0);
            int port = host.OpenLobby(Stage.Loopback, 0);
            void Scene() => new GameObject("Runner").AddComponent<HawserLockstepBehaviour>()
                .Set("_port", port).Set("_seats", 1).Set("_joinOnStart", true);
            using var player = UnityPlayer.Start(Scene);
            HawserLockstepBehaviour runner = player.Find<HawserLockstepBehaviour>().Single();
            var game = new PlayModeTests.SumGame();
            runner.Game = game;
            player.RunUntil(() => game.Starts == 1);

            player.LoadScene(Scene);
            player.RunFrames(2);
            Assert.Sequence(UnityConsole.Take(LogType.Error));

            runner.Leave();
            runner.Room = "second";
            player.LoadScene(Scene);
            player.RunUntil(() => game.Starts == 2);
        }

        [Test]
        internal static void ANamesakeInAnotherSceneIsNoCopy()
        {
            static void Scene() => Stage.AddServer();
            using var player = UnityPlayer.Start(Scene);
            player.LoadScene(Scene, "Assets/Match.unity");
            player.RunFrame();
            Assert.Contains("Match.unity beside the one of Assets/First", UnityConsole.Take(LogType.Warning).Single());

            player.LoadScene(Scene, "Assets/Match.unity");
            int[] ports = player.Find<HawserServerBehaviour>().Select(server => server.BoundPort).ToArray();
            Assert.That(ports[0] != ports[1], "there are two servers");
            Assert.Sequence(ports, ports[0], ports[1], ports[1]);
            Assert.Sequence(UnityConsole.Take(LogType.Warning));
        }

        [Test]
        internal static void OneThatWakesWithItsParentSurvives()
        {
            GameObject panel = null!;
            using var player = UnityPlayer.Start(() =>
            {
                (panel = new GameObject("Panel")).SetActive(false);
                Stage.AddServer().transform.SetParent(panel.transform);
            });
            panel.SetActive(true);
            player.RunFrame();
            player.LoadScene();
            Assert.That(panel == null, "the parent is destroyed");
            Assert.That(player.Find<HawserServerBehaviour>().Single().IsListening, "the server lives");
        }

        [Test]
        internal static void ObjectsThatTheNextPlayReusesStartAfreshAndSurvive()
        {
            GameObject owner = null!;
            void Build() => (owner = Stage.AddServer().gameObject).AddComponent<HawserLockstepBehaviour>();
            int configured = 0;
            for (int play = 1; play <= 2; play++)
            {
                using var player = UnityPlayer.Start(play == 1 ? Build : () => UnityPlayer.Reuse(owner));
                HawserServerBehaviour server = owner.GetComponent<HawserServerBehaviour>();
                HawserLockstepBehaviour runner = owner.GetComponent<HawserLockstepBehaviour>();
                server.Configuring += _ => configured++;
                HawserServer beforeStart = server.Server;
                Assert.That(!beforeStart.IsDisposed && !runner.Client.IsDisposed, "the endpoints are new");
                player.RunFrame();
                player.LoadScene();
                Assert.That(server != null && server.IsListening && server.Server == beforeStart, "it survives");
                Assert.Equal(play, configured);
            }
        }

        [Test]
        internal static void OneThatDoesNotSurviveLeavesItsPortToTheNextScene()
        {
            int port = 0;
            void Scene() => Stage.AddServer(port).Set("_surviveSceneLoads", false);
            using var player = UnityPlayer.Start(Scene);
            player.RunFrame();
            HawserServerBehaviour first = player.Find<HawserServerBehaviour>().Single();
            port = first.BoundPort;
            player.LoadScene(Scene);
            player.RunFrame();
            Assert.That(first == null, "the first is destroyed");
            Assert.Equal(port, player.Find<HawserServerBehaviour>().Single().BoundPort);
        }
    }
}
