using System;
using System.Collections.Generic;
using Hawser.StandIns;
using Hawser.Tests.Support;
using UnityEngine;

namespace Hawser.Engine.Tests
{
    internal static class NetworkChangeTests
    {
        [Test]
        internal static void ASilenceIsNewsAtBothEndsAndEndsNothing()
        {
            using var player = UnityPlayer.Start();
            (HawserServerBehaviour server, HawserClientBehaviour client) = player.AddPair();
            string atServer = "", atClient = "";
            server.Unavailable.AddListener(_ => atServer += "gone");
            server.Available.AddListener(_ => atServer += ", back");
            client.Unavailable.AddListener(_ => atClient += "gone");
            client.Available.AddListener(_ => atClient += ", back");

            client.Client.SimulateLink(new SimulatedLink { Loss = 1 });
            player.RunUntil(() => (atServer, atClient) == ("gone", "gone"));
            Assert.That(client.IsConnected && server.Server.Peers.Length == 1, "they are still connected");
            client.Client.SimulateLink(null);
            player.RunUntil(() => (atServer, atClient) == ("gone, back", "gone, back"));
        }

        [Test]
        internal static void AClientWithReconnectAttemptsOutlastsItsServersRestart()
        {
            using var player = UnityPlayer.Start();
            HawserServerBehaviour server = Stage.AddServer();
            server.Listen();
            server.Port = server.BoundPort;
            HawserClientBehaviour client = Stage.AddClient(server.Port).Set("_reconnectAttempts", 5);
            string story = "";
            client.Unavailable.AddListener(_ => story += "gone");
            client.Reconnected.AddListener(_ => story += ", anew");
            client.Available.AddListener(_ => story += ", back");
            player.RunUntil(() => client.IsConnected);

            server.Stop();
            server.Listen();
            player.RunUntil(() => story == "gone, anew, back" && server.Server.Peers.Length == 1);
        }

        [Test]
        internal static void AResumeTellsEveryEndpoint()
        {
            using var player = UnityPlayer.Start();
            using Witness first = new(player), second = new(player);
            first.Drop();
            second.Drop();
            player.Pause();
            player.Resume();
            player.RunUntil(() => first.IsConnected && second.IsConnected);
        }

        [Test]
        internal static void AResumeAlsoReachesARawEndpointSuchAsATransports()
        {
            using var player = UnityPlayer.Start();
            using var server = new CommandServer(new CommandSettings { Threadless = true });
            using var raw = new RawEndpoint(Witness.Patient());
            var batch = new EventBatch();
            bool Sees(EventKind kind) => raw.Poll(batch) > 0 && batch[batch.Count - 1].Kind == kind;

            raw.Connect(Stage.Loopback, server.Listen(Stage.Loopback, 0));
            player.RunUntil(() => Sees(EventKind.Connected));
            player.RunUntil(() => server.Peers.Length == 1);
            server.Disconnect(server.Peers[0]);
            player.RunUntil(() => Sees(EventKind.Unavailable));
            player.Pause();
            player.Resume();
            player.RunUntil(() => Sees(EventKind.Available));
        }

        [Test]
        internal static void OnlyAChangeOfReachabilityTellsThem()
        {
            using var player = UnityPlayer.Start();
            using var witness = new Witness(player);
            foreach (NetworkReachability next in new[]
            {
                NetworkReachability.ReachableViaCarrierDataNetwork,
                NetworkReachability.NotReachable,
                NetworkReachability.ReachableViaLocalAreaNetwork,
            })
            {
                witness.Drop();
                for (int frame = 0; frame < 10; frame++)
                {
                    player.RunFrame(seconds: 1);
                }

                Assert.Equal(false, witness.IsConnected);
                player.Reachability = next;
                player.RunFrame(seconds: 1);
                player.RunUntil(() => witness.IsConnected);
            }
        }

        [Test(Wire.Datagram, Wire.Native)]
        internal static void TheMessengerFollowsReachability(Wire wire)
        {
            using var player = UnityPlayer.Start();
            using var server = new MessengerServer(new MessengerSettings(wire));
            server.MessageReceived += message => server.Send(message.Peer, message.Data);
            var messenger = new GameObject().AddComponent<HawserMessengerBehaviour>().Set("_wire", wire);
            messenger.Port = server.Listen(Stage.Loopback, 0);
            var story = new List<string>();
            messenger.Connected.AddListener(_ => messenger.SendText("heard"));
            messenger.MessageReceived.AddListener(message => story.Add(message.ReadText()));
            messenger.Unavailable.AddListener(_ => story.Add("unavailable"));
            messenger.Available.AddListener(_ => story.Add("available"));
            player.RunUntil(() => story.Count == 1);

            player.Reachability = NetworkReachability.NotReachable;
            player.RunUntil(() => !messenger.IsAvailable);
            player.Pause();
            player.Reachability = NetworkReachability.ReachableViaCarrierDataNetwork;
            player.Resume();
            Assert.That(messenger.Messenger.IsNetworkReachable, "a resume checks at once");
            player.RunUntil(() => messenger.IsAvailable);
            Assert.Sequence(story, "heard", "unavailable", "available");
        }

        /// <summary>A client that would wait an hour to reconnect, unless it is told of a network change.</summary>
        private sealed class Witness : IDisposable
        {
            private readonly UnityPlayer _player;
            private readonly CommandServer _server = new(new CommandSettings { Threadless = true });
            private readonly CommandClient _client = new(Patient());

            internal Witness(UnityPlayer player)
            {
                _player = player;
                _client.Connected += _ => IsConnected = true;
                _client.Available += _ => IsConnected = true;
                _client.Unavailable += _ => IsConnected = false;
                _client.Connect(Stage.Loopback, _server.Listen(Stage.Loopback, 0));
            }

            internal bool IsConnected { get; private set; }

            internal static CommandSettings Patient() => new()
            {
                Threadless = true,
                ReconnectAttempts = 10,
                ReconnectDelay = TimeSpan.FromHours(1),
                MaxReconnectDelay = TimeSpan.FromHours(1),
            };

            public void Dispose()
            {
                _client.Dispose();
                _server.Dispose();
            }

            internal void Drop()
            {
                _player.RunUntil(() => IsConnected && _server.Peers.Length == 1);
                _server.Disconnect(_server.Peers[0]);
                _player.RunUntil(() => !IsConnected && _server.Peers.IsEmpty);
            }
        }
    }
}
