using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Hawser.Tests.Lockstep;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class ReconnectTests
    {
        private static readonly SecretKey s_tokenKey = SecretKey.Generate();

        [Test]
        internal static void TheManualsClientOutlastsARestartWithAFreshTokenForTheNewKey()
        {
            var shown = new List<bool>();
            int logins = 0;
            using var duo = new Duo<HawserServer, HawserClient>(
                GuardedServer, () => Examples.Reconnecting.Make(shown.Add, () => logins++));
            var backend = new TaskCompletionSource<string>();
            int requests = 0;
            Examples.Reconnecting.RenewTokens(duo.Client, () =>
            {
                requests++;
                return backend.Task;
            });
            ConnectWithToken(duo);

            duo.Server.Dispose();
            duo.PollUntil(() => requests > 0);
            Assert.Equal((true, true), (duo.Client.IsConnected, duo.Client.IsReconnecting));
            Assert.Equal(SendResult.Queued, duo.Client.Send(Bytes("meanwhile"), new SendOptions { Receipt = 5 }));
            duo.StartServerAgain();
            backend.SetResult(TokenFor(duo.Server).ExportText());
            duo.PollUntil(() => duo.AtClient.Delivered.Count > 0 && duo.AtServer.Messages.Count > 0);

            Assert.Sequence(duo.AtServer.Messages, "meanwhile");
            Assert.Sequence(duo.AtClient.Story, "connected", "unavailable", "available");
            Assert.Sequence(shown, true, false);
            Assert.Equal((1, false), (logins, duo.Client.IsReconnecting));
            Assert.Equal(duo.AtClient.Arrivals[0], duo.AtClient.Delivered[0].Peer);
        }

        [Test(Wire.Native, Wire.CommandTcp)]
        internal static void WhatReconnectedSendsGoesFirstAndTheRestKeepTheirOrder(Wire wire)
        {
            using var duo = new Duo<HawserServer, HawserClient>(
                () => new(new EndpointSettings(wire)), () => new(Eager(new EndpointSettings(wire)))).Connect();
            duo.Client.Reconnected += _ =>
            {
                var worker = new Thread(() => duo.Client.Send(Bytes("worker")));
                worker.Start();
                worker.Join();
                duo.Client.Send(Bytes("login"));
            };
            duo.Client.Available += _ => duo.Client.Send(Bytes("after"));
            for (int round = 0; round < 2; round++)
            {
                RestartUnnoticed(duo);
                duo.PollUntil(() => duo.AtServer.Messages.Count == 4);
                Assert.Sequence(duo.AtServer.Messages, "login", "meanwhile", "worker", "after");
            }
        }

        [Test]
        internal static void WithNoReconnectedHandlerWhatWaitedNeedsNoPoll()
        {
            using var duo = new Duo<HawserServer, HawserClient>(() => new(), () => new(Eager(new EndpointSettings())));
            Action<Peer> handler = _ => { };
            duo.Connect().Client.Reconnected += handler;
            duo.Client.Reconnected -= handler;
            RestartUnnoticed(duo);
            Wait.Until(() => duo.AtServer.Messages.Count > 0, duo.Server);
            Assert.Sequence(duo.AtServer.Messages, "meanwhile");
        }

        [Test]
        internal static void AConnectionThatTheGameHasLeftDoesNotRaiseReconnected()
        {
            using var duo = new Duo<HawserServer, HawserClient>(() => new(), () => new(Eager(new EndpointSettings())));
            RestartUnnoticed(duo.Connect());
            Wait.Until(() => duo.AtServer.Messages.Count > 0, duo.Server);
            duo.Client.Reconnected += _ => duo.AtClient.Story.Add("reconnected");
            duo.Client.Disconnect();
            duo.PollUntil(() => duo.AtClient.Departures.Count > 0);
            Assert.Sequence(duo.AtClient.Story, "connected", "unavailable", "disconnected");
        }

        [Test]
        internal static void WithNoHandlerASpentTokenIsTheEnd()
        {
            var settings = new CommandSettings(Wire.Native) { ReconnectAttempts = 100 };
            using var duo = new Duo<HawserServer, HawserClient>(GuardedServer, () => new CommandClient(settings));
            ConnectWithToken(duo);
            duo.Server.Disconnect(duo.Player);
            duo.PollUntil(() => duo.AtClient.Departures.Count > 0);
            Assert.Equal(DisconnectReason.TokenUsed, duo.AtClient.Departures[0].Reason);
        }

        [Test]
        internal static void AKickIsFinal()
        {
            EndpointSettings settings = Eager(new EndpointSettings());
            using var duo = new Duo<HawserServer, HawserClient>(() => new(), () => new(settings)).Connect();
            duo.Server.Kick(duo.Player, "Banned.");
            duo.PollUntil(() => duo.AtClient.Story.Count > 1);
            Assert.Sequence(duo.AtClient.Story, "connected", "disconnected");
            Assert.Equal("Banned.", duo.AtClient.Departures[0].Text);
        }

        [Test]
        internal static void ASilenceThatEndsInALossIsOneOutage()
        {
            EndpointSettings settings = Eager(new EndpointSettings { Timeout = TimeSpan.FromSeconds(2.5) });
            using var duo = new Duo<HawserServer, HawserClient>(() => new(), () => new(settings)).Connect();
            duo.Client.Reconnected += _ => duo.AtClient.Story.Add("reconnected");
            duo.Client.SimulateLink(DeadLink);
            duo.PollUntil(() => duo.Client.IsReconnecting);
            duo.Client.SimulateLink(null);
            duo.PollUntil(() => !duo.Client.IsReconnecting);
            Assert.Sequence(duo.AtClient.Story, "connected", "unavailable", "reconnected", "available");
            Assert.Contains("may yet recover", duo.Outages.Single().Text);
        }

        [Test(Wire.AckUdp, Wire.Native)]
        internal static void AnAckClientComesBackWithItsPlayersId(Wire wire)
        {
            using var duo = new Duo<AckServer, AckClient>(
                () => new(new AckSettings(wire)), () => new(Eager(new AckSettings(wire)))).Connect();
            duo.Client.PlayerId = 42;
            duo.Server.Dispose();
            duo.PollUntil(() => duo.Client.IsReconnecting);
            duo.Client.Send(1, Bytes("meanwhile"), Delivery.ReliableUnordered);
            duo.StartServerAgain();
            duo.PollUntil(() => duo.AtServer.Messages.Count > 0 && !duo.Client.IsReconnecting);
            Assert.Sequence(duo.AtServer.Messages, "meanwhile");
            Assert.Equal(42ul, duo.Server.GetPeerInfo(duo.Player)!.PlayerId);
        }

        [Test]
        internal static void ALockstepGameKeepsItsStateAndPlaysOn()
        {
            using var arena = new Arena();
            LockstepSettings settings = Eager(new LockstepSettings { Timeout = TimeSpan.FromMilliseconds(500) });
            Player player = arena.Add(settings);
            Invitation invitation = Arena.Await(arena.Lobby.CreateAsync("duel", Arena.Rules(2)));
            Examples.Reconnecting.Rejoin(player.Client, arena.Lobby, "duel", invitation.Secret!, _ => { });
            player.Client.Join(invitation);
            Player other = arena.Enter(Arena.Await(arena.Lobby.JoinAsync("duel")));
            arena.RunUntil(() => player.Game.LastFrame > 5);

            player.Client.SimulateLink(DeadLink);
            arena.RunUntil(() => player.Client.IsReconnecting);
            Assert.Equal(InputResult.NotPlaying, player.Client.SendInput(new byte[] { 8 }));
            player.Client.SimulateLink(null);
            arena.RunUntil(() => player.Driver.Match!.ResumedFrom > 5);

            Assert.Equal(InputResult.Queued, player.Client.SendInput(new byte[] { 9 }));
            arena.RunUntil(() => other.Game.InputCount == 1);
            arena.Finish(invitation.RoomId, player, other);
            Assert.Equal((1, 0L), (player.Game.Starts, arena.Host.GetLockstepStats().Desyncs));
        }

        [Test]
        internal static void ALockstepPlayerIsToldThatAnotherHostHasTheAddress()
        {
            using var arena = new Arena();
            Player player = arena.Add(Eager(new LockstepSettings { Timeout = TimeSpan.FromMilliseconds(500) }));
            Invitation invitation = Arena.Await(arena.Lobby.CreateAsync("solo", Arena.Rules(1)));
            var pinned = new LobbyClient($"{Loopback}:{arena.Lobby.Port}#{SecretKey.Generate().PublicKey}");
            string? shown = null;
            Examples.Reconnecting.Rejoin(player.Client, pinned, "solo", invitation.Secret!, text => shown = text);
            player.Client.Join(invitation);
            arena.RunUntil(() => player.Game.LastFrame > 0);
            player.Client.SimulateLink(DeadLink);
            arena.RunUntil(() => shown != null && !player.Client.IsConnected);
            Assert.Contains(HawserLibrary.Describe(DisconnectReason.ServerKeyMismatch), shown);
        }

        /// <summary>The client sends while the server is away, and is not polled once that is back.</summary>
        private static void RestartUnnoticed(Duo<HawserServer, HawserClient> duo)
        {
            duo.Server.Dispose();
            duo.PollUntil(() => duo.Client.IsReconnecting);
            duo.Client.Send(Bytes("meanwhile"));
            duo.StartServerAgain();
            Wait.Until(() => duo.AtServer.Arrivals.Count > 0, duo.Server);
        }

        private static T Eager<T>(T settings)
            where T : EndpointSettings
        {
            (settings.ReconnectAttempts, settings.ReconnectDelay) = (100, TimeSpan.FromMilliseconds(10));
            return settings;
        }

        private static HawserServer GuardedServer() => new(new EndpointSettings { TokenKey = s_tokenKey });

        private static ConnectToken TokenFor(HawserServer server) =>
            ConnectToken.Issue(s_tokenKey, server.PublicKey, playerId: 7, TimeSpan.FromMinutes(1));

        private static void ConnectWithToken(Duo<HawserServer, HawserClient> duo)
        {
            duo.Client.Connect(Loopback, duo.Port, new ConnectOptions { Token = TokenFor(duo.Server) });
            duo.PollUntil(() => duo.Client.IsConnected && duo.AtServer.Arrivals.Count > 0);
        }
    }
}
