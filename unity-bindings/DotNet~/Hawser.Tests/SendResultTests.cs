using System.Collections.Generic;
using System.Linq;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class SendResultTests
    {
        [Test]
        internal static void AFullQueueIsAResultAndLosesNothingThatWasAccepted()
        {
            using Pair pair = Pair.Connected(client: new EndpointSettings { SendQueueSize = 4096 });
            pair.Client.SimulateLink(DeadLink);
            SendResult[] results =
                Enumerable.Range(0, 100).Select(number => pair.Client.Send(Bytes($"{number,500}"))).ToArray();
            int accepted = results.Count(result => result == SendResult.Queued);
            Assert.Sequence(results.Distinct(), SendResult.Queued, SendResult.QueueFull);

            pair.Client.SimulateLink(null);
            pair.PollUntil(() => pair.Client.Send(Bytes($"{accepted,500}")) == SendResult.Queued);
            pair.PollUntil(() => pair.AtServer.Messages.Count > accepted);
            Assert.Sequence(
                pair.AtServer.Messages, Enumerable.Range(0, accepted + 1).Select(number => $"{number,500}").ToArray());
        }

        [Test]
        internal static void APeerThatIsNotThereIsAResult()
        {
            using var pair = new Pair();
            Assert.Equal(SendResult.NotConnected, pair.Client.Send(Bytes("x")));
            Assert.Equal(SendResult.NotConnected, pair.Server.Send(Peer.None, Bytes("x")));
            Assert.Equal(SendResult.NotConnected, pair.Server.Send(new Peer(-5), Bytes("x")));

            pair.Connect();
            pair.Client.Disconnect();
            Assert.Equal(SendResult.NotConnected, pair.Client.Send(Bytes("x")));
            pair.PollUntil(() => pair.AtServer.Departures.Count > 0);
            Assert.Equal(SendResult.NotConnected, pair.Server.Send(pair.Player, Bytes("x")));
        }

        [Test]
        internal static void APeersOwnSizeLimitCannotMakeTheSenderThrow()
        {
            using Pair pair =
                Pair.Connected(client: new EndpointSettings { MaxReliableSize = 10, MaxUnreliableSize = 5 });
            Assert.Equal(SendResult.Queued, pair.Server.Send(pair.Player, new byte[10]));
            Assert.Equal(SendResult.TooLargeForPeer, pair.Server.Send(pair.Player, new byte[11]));
            Assert.Equal(SendResult.TooLargeForPeer, pair.Server.Send(pair.Player, new byte[6], Delivery.Unreliable));

            var missed = new List<Peer>();
            Assert.Equal(false, pair.Server.Broadcast(new byte[11], missed: missed));
            Assert.Sequence(missed, pair.Player);
        }
    }
}
