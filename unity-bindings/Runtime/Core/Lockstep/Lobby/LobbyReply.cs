#nullable enable

using System;
using Hawser.Interop;
using static Hawser.Interop.NativeMethods;

namespace Hawser
{
    /// <summary>Reads a lobby's replies. A refusal throws, and so does what no Hawser lobby would send.</summary>
    internal static class LobbyReply
    {
        private const int TextSize = 256;

        /// <summary>Twice a page of a list. A larger reply is not parsed.</summary>
        private const int MaxSize = 16 * 1024;

        internal static unsafe HawserLobbyReply Read(Peer lobby, byte[] data)
        {
            HawserLobbyReply reply;
            fixed (byte* bytes = data)
            {
                uint size = (uint)sizeof(HawserLobbyReply);
                if (data.Length > MaxSize
                    || hawser_read_lobby_reply(bytes, (uint)data.Length, &reply, size) != HAWSER_OK)
                {
                    throw Garbled(lobby);
                }
            }

            return reply.refusal == HAWSER_LOBBY_REFUSAL_NONE
                ? reply
                : throw new LobbyException(
                    (LobbyRefusal)reply.refusal, NativeText.Decode(new ReadOnlySpan<byte>(reply.text, TextSize)));
        }

        internal static unsafe RoomListing ReadRoom(Peer lobby, byte[] page, uint index)
        {
            HawserRoomListing room;
            fixed (byte* bytes = page)
            {
                uint size = (uint)sizeof(HawserRoomListing);
                int status = hawser_read_room_listing(bytes, (uint)page.Length, index, &room, size);
                return status == HAWSER_OK ? new RoomListing(room) : throw Garbled(lobby);
            }
        }

        internal static ConnectException Garbled(Peer lobby) =>
            new ConnectException(new Disconnection(
                lobby, DisconnectReason.ProtocolError, code: 0, "The server's answer is not that of a Hawser lobby."));
    }
}
