using System;
using System.Text;

namespace Hawser.OldPrograms
{
    /// <summary>The datagram sample's messages, whose first byte says what follows.</summary>
    public static class Themes
    {
        public const int MaxDatagramSize = 512;
        public const byte Ping = 0;
        public const byte Text = 1;

        public static bool IsPing(byte[] datagram) => datagram.Length == 1 && datagram[0] == Ping;

        public static byte[] EncodeText(string text)
        {
            var datagram = new byte[1 + Encoding.UTF8.GetByteCount(text)];
            datagram[0] = Text;
            Encoding.UTF8.GetBytes(text, 0, text.Length, datagram, 1);
            return datagram;
        }

        /// <summary>Returns null for any other theme.</summary>
        public static string? DecodeText(byte[] datagram) =>
            datagram.Length > 0 && datagram[0] == Text ? Encoding.UTF8.GetString(datagram.AsSpan(1)) : null;
    }
}
