using System;

namespace Hawser.OldPrograms
{
    /// <summary>One datagram of the ack wire.</summary>
    public sealed class AckPacket
    {
        public const int HeaderSize = 14;

        public ushort PacketId { get; set; }

        public ushort AckId { get; set; }

        public uint AckBits { get; set; }

        public ushort MessageId { get; set; }

        public uint PlayerId { get; set; }

        public byte[] Body { get; set; } = Array.Empty<byte>();

        public static AckPacket? Parse(byte[] datagram) => datagram.Length < HeaderSize ? null : new AckPacket
        {
            PacketId = BitConverter.ToUInt16(datagram, 0),
            AckId = BitConverter.ToUInt16(datagram, 2),
            AckBits = BitConverter.ToUInt32(datagram, 4),
            MessageId = BitConverter.ToUInt16(datagram, 8),
            PlayerId = BitConverter.ToUInt32(datagram, 10),
            Body = datagram[HeaderSize..],
        };

        public byte[] ToBytes()
        {
            var datagram = new byte[HeaderSize + Body.Length];
            BitConverter.GetBytes(PacketId).CopyTo(datagram, 0);
            BitConverter.GetBytes(AckId).CopyTo(datagram, 2);
            BitConverter.GetBytes(AckBits).CopyTo(datagram, 4);
            BitConverter.GetBytes(MessageId).CopyTo(datagram, 8);
            BitConverter.GetBytes(PlayerId).CopyTo(datagram, 10);
            Body.CopyTo(datagram, HeaderSize);
            return datagram;
        }
    }
}
