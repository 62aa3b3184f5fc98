using System;
using System.Linq;
using System.Threading;
using Hawser.Tests.Support;
using static Hawser.Tests.Lockstep.Arena;

namespace Hawser.Tests.Lockstep
{
    internal static class RoomMessageTests
    {
        [Test]
        internal static void AMessageReachesEveryoneOrItsSeats()
        {
            using var arena = new Arena();
            Player[] players = arena.Fill(Rules(3));
            Player spectator = arena.Enter(MatchPass.ForSpectator(BackendRoom, Rules(3)), 5);
            arena.RunUntil(() => spectator.Game.Starts == 1);
            Assert.Equal(InputResult.NotPlaying, spectator.Client.SendToRoom(Bytes("psst")));
            Assert.Contains("only watches", spectator.Client.LastRefusal);

            players[2].Client.SendToSeats(new SeatSet(0b010), Bytes("left"));
            players[2].Client.SendToRoom(Bytes("gg"));
            arena.RunUntil(() => players.Append(spectator).All(each => each.Heard!.Contains((2, false, "gg"))));
            Assert.Sequence(players[1].Heard!, (2, true, "left"), (2, false, "gg"));
            Assert.Sequence(players.Append(spectator).Select(each => each.Heard!.Count), 1, 2, 1, 1);
            Assert.Equal(2, arena.Host.GetLockstepStats().RoomMessages);
            byte[] tooLarge = new byte[RoomMessage.MaxSize + 1];
            Assert.Refused(HawserStatus.TooLarge, "1024", () => players[0].Client.SendToRoom(tooLarge));
        }

        [Test]
        internal static void AFloodIsRefusedMakesNoGarbageAndDoesNotKeepTheResultOut()
        {
            using var arena = new Arena();
            Player player = arena.Fill(Rules(1))[0];
            arena.RunUntil(() => player.Game.LastFrame > 0);
            LockstepClient client = player.Client;
            player.Driver.Dispose();
            player.Heard = null;
            int sent = 0, heard = 0;
            client.RoomMessageReceived += message => heard += message.Data.Length / RoomMessage.MaxSize;
            byte[] data = new byte[RoomMessage.MaxSize];
            void Send(int count)
            {
                for (int call = 0; call < count; call++)
                {
                    InputResult result = call % 2 == 0 ? client.SendToRoom(data) : client.SendToSeats(new(1), data);
                    sent += result == InputResult.Queued ? 1 : 0;
                }

                for (int turn = 0; heard < sent && turn < 20_000; turn++)
                {
                    Thread.Sleep(1);
                    client.Poll();
                }
            }

            Send(2);
            long before = GC.GetAllocatedBytesForCurrentThread();
            Send(200);
            Assert.Equal(0, GC.GetAllocatedBytesForCurrentThread() - before);
            Assert.That(heard == sent && sent is >= 32 and < 200, $"the burst came, not {heard} of {sent}");

            Wait.Until(() => client.SendToRoom(data) == InputResult.QueueFull);
            Assert.Contains("10 calls a second", client.LastRefusal);
            Assert.Equal(InputResult.Queued, client.ReportResult(1, default));
        }

        [Test]
        internal static void ADelayedSpectatorIsToldAndStaysBehind()
        {
            TimeSpan delay = Tick * 60;
            using var arena = new Arena(new LockstepSettings { SpectatorDelay = delay });
            Player player = arena.Fill(Rules(1))[0];
            Player spectator = arena.Enter(MatchPass.ForSpectator(BackendRoom, Rules(1)), 5);
            arena.RunUntil(() => spectator.Game.Starts == 1);
            player.Client.SendToRoom(Bytes("rush"));
            arena.RunUntil(() => player.Heard!.Count == 1 && spectator.Game.LastFrame > 0);
            Assert.That(arena.Host.GetLockstepStats().Frames >= spectator.Game.LastFrame + 60, "it is behind");
            arena.Finish(BackendRoom, player, spectator);
            Assert.Equal((TimeSpan.Zero, delay), (player.Driver.Match!.Delay, spectator.Driver.Match!.Delay));
            Assert.Sequence(spectator.Heard!, (0, false, "rush"));
        }

        [Test]
        internal static void MessagesThatCannotBeHeldForDelayedSpectatorsAreCounted()
        {
            const int Seats = 8, Burst = 32;
            using var arena = new Arena(new LockstepSettings { SpectatorDelay = TimeSpan.FromHours(1) });
            Player[] players = arena.Fill(Rules(Seats));
            for (int sent = 0; sent < Seats * Burst; sent++)
            {
                players[sent % Seats].Client.SendToRoom(new byte[RoomMessage.MaxSize]);
            }

            arena.RunUntil(() => players[0].Heard!.Count == Seats * Burst);
            long dropped = arena.Host.GetLockstepStats().DelayedMessagesDropped;
            Assert.That(dropped is >= 16 and <= 64, $"most of 256 KiB was held, but {dropped} were dropped");
        }
    }
}
