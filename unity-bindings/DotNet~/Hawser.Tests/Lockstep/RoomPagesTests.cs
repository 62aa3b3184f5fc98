using System.Linq;
using Hawser.Tests.Support;
using static Hawser.Tests.Lockstep.Arena;

namespace Hawser.Tests.Lockstep
{
    /// <summary>Pages that no Hawser lobby sends, written from <c>proto/lobby.proto</c>.</summary>
    internal static class RoomPagesTests
    {
        /// <summary>A port, and the promise of another page.</summary>
        private static readonly byte[] s_tail = { 8 << 3, 1, 10 << 3, 1 };

        [Test]
        internal static void AnEndlessListStopsAtTheLimit()
        {
            var pages = new RoomPages(maxRooms: 3);
            Assert.Equal((true, "b"), (pages.Add(Peer.None, Page(Room("a"), Room("b"))), pages.LastName));
            Assert.Equal(false, pages.Add(Peer.None, Page(Room("c"), Room("d"))));
            Assert.Sequence(pages.Rooms.Select(room => room.Name), "a", "b", "c");
        }

        [Test]
        internal static void AnEmptyPageEndsTheListWhateverItPromises() =>
            Assert.Equal(false, new RoomPages(maxRooms: 3).Add(Peer.None, Page()));

        [Test]
        internal static void APageThatRepeatsARoomOrIsMalformedIsAProtocolError()
        {
            byte[][] faults =
            {
                Page(Room("b"), Room("a")),
                Page(Room("b"))[..^1],
                Page(Room(new string('b', 65))),
                Page(Room("b", dataSize: RoomOptions.MaxRoomDataSize + 1)),
                Page(Room("b", seats: 65)),
                Page(Enumerable.Range(0, 32).Select(it => Room($"{it}", RoomOptions.MaxRoomDataSize)).ToArray()),
            };
            foreach (byte[] fault in faults)
            {
                var pages = new RoomPages(maxRooms: 100);
                pages.Add(Peer.None, Page(Room("a", RoomOptions.MaxRoomDataSize)));
                ConnectException error = Assert.Throws<ConnectException>(() => pages.Add(Peer.None, fault));
                Assert.Equal(DisconnectReason.ProtocolError, error.Reason);
            }
        }

        private static byte[] Page(params byte[][] rooms) =>
            rooms.Prepend(Field(5, new byte[16])).Append(s_tail).SelectMany(field => field).ToArray();

        private static byte[] Room(string name, int dataSize = 0, byte seats = 2) =>
            Field(9, Field(1, Bytes(name)), Field(2, new byte[] { 1 << 3, seats }), Field(5, new byte[dataSize]));

        /// <summary>A varint may be longer than it has to be, so every length takes two bytes.</summary>
        private static byte[] Field(int number, params byte[][] parts)
        {
            byte[] body = parts.SelectMany(part => part).ToArray();
            byte[] head = { (byte)((number << 3) | 2), (byte)(body.Length | 0x80), (byte)(body.Length >> 7) };
            return head.Concat(body).ToArray();
        }
    }
}
