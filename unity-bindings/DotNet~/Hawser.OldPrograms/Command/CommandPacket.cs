using System;

namespace Hawser.OldPrograms
{
    /// <summary>One command. Over TCP a length goes in front of it; over UDP it is the whole datagram.</summary>
    public sealed class CommandPacket
    {
        public const int LengthSize = 2;
        public const int HeaderSize = 8;

        public CommandPacket(ushort service, ushort command, byte[] body, uint userTag = 0)
        {
            Service = service;
            Command = command;
            Body = body;
            UserTag = userTag;
        }

        public ushort Service { get; }

        public ushort Command { get; }

        public uint UserTag { get; }

        public byte[] Body { get; }

        /// <summary>Reads the <paramref name="count"/> bytes that follow the length, if there is one.</summary>
        public static CommandPacket Parse(byte[] bytes, int offset, int count) => new(
            BitConverter.ToUInt16(bytes, offset),
            BitConverter.ToUInt16(bytes, offset + 2),
            bytes[(offset + HeaderSize)..(offset + count)],
            BitConverter.ToUInt32(bytes, offset + 4));

        public byte[] ToUdpBytes() => ToBytes(0);

        public byte[] ToTcpBytes()
        {
            byte[] packet = ToBytes(LengthSize);
            BitConverter.GetBytes(checked((ushort)packet.Length)).CopyTo(packet, 0);
            return packet;
        }

        private byte[] ToBytes(int offset)
        {
            var packet = new byte[offset + HeaderSize + Body.Length];
            BitConverter.GetBytes(Service).CopyTo(packet, offset);
            BitConverter.GetBytes(Command).CopyTo(packet, offset + 2);
            BitConverter.GetBytes(UserTag).CopyTo(packet, offset + 4);
            Body.CopyTo(packet, offset + HeaderSize);
            return packet;
        }
    }
}
