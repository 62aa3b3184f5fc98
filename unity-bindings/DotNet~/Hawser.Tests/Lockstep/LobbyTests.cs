using System;
using System.Threading;
using System.Threading.Tasks;
using Hawser.Tests.Support;
using static Hawser.Tests.Lockstep.Arena;

namespace Hawser.Tests.Lockstep
{
    internal static class LobbyTests
    {
        [Test]
        internal static void AnInvitationPointsAtTheLobbysHostUnlessAnotherIsAdvertised()
        {
            using var arena = new Arena();
            Invitation first = Await(arena.Lobby.JoinOrCreateAsync("Küste"));
            Invitation second = Await(arena.Lobby.JoinOrCreateAsync("KÜSTE"));
            Assert.Equal((Loopback, arena.Port, "Küste", 0), (first.Host, first.Port, first.RoomName, first.Seat));
            Assert.Equal((first.RoomId, 1), (second.RoomId, second.Seat));

            using var host = new LockstepHost();
            host.Listen(Loopback, 0);
            var lobby = new LobbyClient(Loopback, host.OpenLobby(Loopback, 0, "localhost", arena.Port));
            Invitation advertised = Await(lobby.CreateAsync("a"));
            Assert.Equal(("localhost", arena.Port), (advertised.Host, advertised.Port));
        }

        [Test]
        internal static void ARefusalHasItsCauseAndASentence()
        {
            using var arena = new Arena();
            LobbyClient lobby = arena.Lobby;
            SeatSecret secret = Await(lobby.CreateAsync("solo", Rules(1))).Secret!;

            AssertRefused(LobbyRefusal.NameTaken, lobby.CreateAsync("solo"));
            AssertRefused(LobbyRefusal.RoomFull, lobby.JoinAsync("solo"));
            AssertRefused(LobbyRefusal.NoSuchRoom, lobby.WatchAsync("other"));
            AssertRefused(LobbyRefusal.WrongSecret, lobby.RejoinAsync("solo", SeatSecret.Parse(new string('1', 32))));
            AssertRefused(LobbyRefusal.NobodyThere, lobby.StartAsync("solo", secret));
            arena.Host.RefuseNewMatches();
            AssertRefused(LobbyRefusal.NoNewMatches, lobby.CreateAsync("other"));
        }

        [Test]
        internal static void APlayerCanStartWithSeatsEmpty()
        {
            using var arena = new Arena();
            Invitation invitation = Await(arena.Lobby.CreateAsync("four", Rules(4)));
            Player player = arena.Enter(invitation);
            arena.RunUntil(() => arena.Host.GetLockstepStats().Players == 1);

            Await(arena.Lobby.StartAsync("four", invitation.Secret!));
            arena.RunUntil(() => player.Game.LastFrame > 0);
            AssertRefused(LobbyRefusal.AlreadyStarted, arena.Lobby.JoinAsync("four"));
        }

        [Test]
        internal static void AServerThatIsNoLobbyNeverMakesARequestHang()
        {
            // It takes the stream, and never speaks.
            using var silent = new CommandServer();
            var lobby = new LobbyClient(Loopback, silent.Listen(Loopback, 0))
            {
                Timeout = Tick * 20,
                Carrier = CarrierChoice.WebSocket,
            };
            Assert.Equal(DisconnectReason.NoAnswer, Failure(lobby).Reason);

            lobby.Timeout = Wait.Patience;
            using var cancel = new CancellationTokenSource(50);
            Assert.Faults<OperationCanceledException>(lobby.JoinAsync("a", cancel.Token));

            using var plain = new HawserServer();
            Assert.Equal(DisconnectReason.Denied, Failure(At(plain)).Reason);
            using var host = new LockstepHost();
            Assert.Equal(DisconnectReason.TokenRequired, Failure(At(host)).Reason);
        }

        [Test]
        internal static void TheLobbyIsOnTheHostsPortOverEitherCarrierAndNoPeerOfIt()
        {
            using var host = new LockstepHost();
            int connects = 0;
            host.Connected += _ => connects++;
            LobbyClient lobby = At(host);
            Assert.Throws<HawserException>(() => host.OpenLobby(lobby.Port ^ 1), "give that port or 0");
            Assert.Equal(lobby.Port, host.OpenLobby());
            foreach (CarrierChoice carrier in new[] { CarrierChoice.Udp, CarrierChoice.WebSocket })
            {
                lobby.Carrier = carrier;
                Assert.Equal(lobby.Port, Await(lobby.JoinOrCreateAsync("a")).Port);
            }

            host.Poll();
            Assert.Equal(0, connects);
        }

        [Test]
        internal static void MistakesAreNamed()
        {
            using var arena = new Arena();
            Assert.Faults<HawserException>(arena.Lobby.CreateAsync(new string('a', 65)), "64");
            Assert.Faults<HawserException>(arena.Lobby.CreateAsync("a", Rules(65)), "seats is 65");
            Assert.Throws<FormatException>(() => SeatSecret.Parse("abc"), "seat secret has 32");
            Assert.Throws<ArgumentOutOfRangeException>(() => MatchPass.ForPlayer(1, 2, Rules(2)), "from 0 to 1");
            Assert.Throws<ArgumentOutOfRangeException>(() => Rules(0), "Seats is 0");
        }

        private static LobbyClient At(HawserServer server) =>
            new LobbyClient(Loopback, server.Listen(Loopback, 0)) { Timeout = Wait.Patience };

        private static ConnectException Failure(LobbyClient lobby) =>
            Assert.Faults<ConnectException>(lobby.JoinAsync("a"));

        private static void AssertRefused(LobbyRefusal refusal, Task request) =>
            Assert.Equal(refusal, Assert.Faults<LobbyException>(request, ".").Refusal);
    }
}
