using System.Linq;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class ReceiptTests
    {
        [Test]
        internal static void ADeliveredMessageBringsItsReceipt()
        {
            using Pair pair = Pair.Connected();
            pair.Server.Send(pair.Player, Bytes("no receipt"));
            pair.Server.Send(
                pair.Player,
                Bytes("x"),
                new SendOptions { Receipt = 0xF1F2F3F4, Channel = 3, Service = 4, MessageId = 5, Tag = 6 });
            pair.PollUntil(() => pair.AtServer.Delivered.Count > 0);

            Receipt receipt = pair.AtServer.Delivered.Single();
            Assert.Equal((pair.Player, 0xF1F2F3F4), (receipt.Peer, receipt.Id));
            Assert.Equal((3, 4, 5, 6u), (receipt.Channel, receipt.Service, receipt.MessageId, receipt.Tag));
            Assert.Sequence(pair.AtServer.Lost);
        }

        [Test]
        internal static void ADroppedMessageIsReportedLost()
        {
            using Pair pair = Pair.Connected();
            pair.Client.SimulateLink(new SimulatedLink { MaxPacketSize = 200 });
            pair.Client.Send(new byte[400], new SendOptions(Delivery.Unreliable) { Receipt = 9 });
            pair.PollUntil(() => pair.AtClient.Lost.Count > 0);
            Assert.Equal(9u, pair.AtClient.Lost.Single().Id);
            Assert.Sequence(pair.AtClient.Delivered);
        }
    }
}
