using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using Hawser.Tests.Support;
using static Hawser.Tests.Lockstep.Arena;

namespace Hawser.Tests.Lockstep
{
    internal static class AdmissionTests
    {
        [Test]
        internal static void ARoomsRefusalFailsTheJoin()
        {
            using var arena = new Arena(new LockstepSettings { MaxRooms = 1 });
            arena.Fill(Rules(1));
            DisconnectReason Refusal(ulong room, int seats) => Assert.Faults<ConnectException>(
                arena.Add().Client.JoinAsync(
                    Loopback, arena.Port, arena.Token(MatchPass.ForPlayer(room, 0, Rules(seats)), playerId: 5))).Reason;

            Assert.Equal(DisconnectReason.SeatTaken, Refusal(BackendRoom, seats: 1));
            Assert.Equal(DisconnectReason.BadSeat, Refusal(BackendRoom, seats: 2));
            Assert.Equal(DisconnectReason.ServerFull, Refusal(BackendRoom + 1, seats: 1));
            arena.Host.RefuseNewMatches();
            Assert.Equal(DisconnectReason.NoNewMatches, Refusal(BackendRoom + 1, seats: 1));
        }

        [Test]
        internal static void AHostCanKickAPlayerAndKeepItOut()
        {
            using var arena = new Arena(new LockstepSettings { RequiresApproval = true });
            var banned = new HashSet<ulong>();
            arena.Host.ConnectRequested += request =>
                _ = banned.Contains(request.Info.PlayerId) ? request.Refuse("Banned.", code: 3) : request.Accept();
            arena.Host.RoomJoined += member =>
            {
                banned.Add(100);
                arena.Host.Kick(member.Peer, "Cheating.");
            };
            MatchPass pass = MatchPass.ForPlayer(BackendRoom, 0, Rules(2));
            Player player = arena.Enter(pass, 100);
            arena.RunUntil(() => player.Disconnections.Count == 1);
            Assert.Equal(("Cheating.", 0), (player.Disconnections[0].Text, arena.Host.GetLockstepStats().Players));

            Task again = player.Client.JoinAsync(Loopback, arena.Port, arena.Token(pass, 100));
            arena.RunUntil(() => again.IsCompleted);
            Assert.Equal(DisconnectReason.Denied, Assert.Faults<ConnectException>(again, "Banned.").Reason);
        }

        [Test]
        internal static void AnAddressMayHoldThePortAndTheKey()
        {
            using var arena = new Arena();
            ConnectToken token = arena.Token(MatchPass.ForPlayer(BackendRoom, 0, Rules(1)), 100);
            Await(arena.Add().Client.JoinAsync($"{Loopback}:{arena.Port}#{arena.Host.PublicKey}", token));

            string lobby = $" {Loopback} : {arena.Lobby.Port} #";
            Invitation invitation = Await(new LobbyClient($"{lobby}{arena.Host.PublicKey}\r\n").CreateAsync("a"));
            Assert.Equal((Loopback, arena.Port), (invitation.Host, invitation.Port));
            arena.Enter(invitation);
            Assert.Faults<FormatException>(new LobbyClient(lobby + "abc").JoinAsync("a"), "key");
        }

        [Test]
        internal static void ALobbyWithAnotherKeyIsNotAsked()
        {
            using var arena = new Arena();
            using var expected = new LockstepHost();
            var lobby = new LobbyClient($"{Loopback}#{expected.PublicKey}", arena.Lobby.Port);
            Task asking = lobby.CreateAsync("a");
            Assert.Equal(DisconnectReason.ServerKeyMismatch, Assert.Faults<ConnectException>(asking).Reason);
            Await(arena.Lobby.CreateAsync("a"));
        }

        [Test]
        internal static void AllHistoriesTogetherHaveALimit()
        {
            using var arena = new Arena(new LockstepSettings { MaxTotalHistorySize = 1024 });
            Player player = arena.Fill(Rules(1))[0];
            arena.RunUntil(() =>
            {
                player.Driver.SendInput(new byte[64]);
                return player.Driver.HasEnded;
            });
            Assert.Equal(MatchEnd.HistoryFull, player.Endings[0].Cause);
        }
    }
}
