using System;
using System.Net.Sockets;

namespace Hawser.Tests.Scenarios
{
    internal static class Options
    {
        internal static void Defaults(Stage s)
        {
            Socket socket = s.Tcp();
            s.Expect("False 0 0", () => (socket.NoDelay, socket.ReceiveTimeout, socket.SendTimeout));
            s.Note(() => (socket.LingerState, socket.Ttl));
            s.Note(() => socket.ExclusiveAddressUse);
            s.Note(() => (socket.ReceiveBufferSize, socket.SendBufferSize));
            s.Note(() => socket.GetSocketOption(SocketOptionLevel.Socket, SocketOptionName.KeepAlive));
            s.Note(() => socket.GetSocketOption(SocketOptionLevel.Socket, SocketOptionName.Type));
            s.Note(() => socket.EnableBroadcast);
            s.Note(() => s.Udp().NoDelay);
        }

        internal static void SetBeforeTheConnect(Stage s)
        {
            Socket socket = s.Tcp();
            (socket.NoDelay, socket.ReceiveTimeout, socket.SendTimeout) = (true, 20_000, 30_000);
            (socket.ReceiveBufferSize, socket.SendBufferSize) = (8192, 16384);
            socket.LingerState = new LingerOption(true, 3);
            socket.SetSocketOption(SocketOptionLevel.Socket, SocketOptionName.KeepAlive, true);
            socket.SetSocketOption(SocketOptionLevel.Socket, SocketOptionName.ReuseAddress, 1);
            s.Listen();
            socket.Connect(s.Address);
            s.Expect("True 20000 30000", () => (socket.NoDelay, socket.ReceiveTimeout, socket.SendTimeout));
            s.Expect("True 3", () => socket.LingerState);
            s.Note(() => (socket.ReceiveBufferSize, socket.SendBufferSize));
            s.Expect(1, () => socket.GetSocketOption(SocketOptionLevel.Socket, SocketOptionName.KeepAlive));
            s.Expect(1, () => socket.GetSocketOption(SocketOptionLevel.Socket, SocketOptionName.ReuseAddress));
            s.Converse(socket);
        }

        internal static void SetByName(Stage s)
        {
            const SocketOptionLevel Level = SocketOptionLevel.Socket;
            (Socket socket, _) = s.Connect();
            socket.SetSocketOption(SocketOptionLevel.Tcp, SocketOptionName.NoDelay, true);
            socket.SetSocketOption(Level, SocketOptionName.ReceiveTimeout, 40);
            socket.SetSocketOption(Level, SocketOptionName.Linger, new LingerOption(true, 2));
            s.Expect("True 40 True 2", () => (socket.NoDelay, socket.ReceiveTimeout, socket.LingerState));
            s.Note(() => socket.SetSocketOption(Level, SocketOptionName.DontLinger, 1), "DontLinger");
            s.Note(() => socket.SetSocketOption(Level, SocketOptionName.KeepAlive, BitConverter.GetBytes(1)));
            s.Note(() => BitConverter.ToInt32(socket.GetSocketOption(Level, SocketOptionName.KeepAlive, 4)));
            s.Note(() => socket.GetSocketOption(Level, SocketOptionName.Error));
            socket.ReceiveTimeout = -1;
            s.Expect(0, () => socket.ReceiveTimeout);
        }

        internal static void TimeToLive(Stage s)
        {
            (Socket socket, _) = s.Connect();
            s.Note(() => socket.Ttl = 32);
        }

        internal static void IOControl(Stage s)
        {
            const int KeepAliveValues = unchecked((int)0x98000004), DataToRead = 0x4004667F;
            (Socket socket, Server server) = s.Connect();
            byte[] keepAlive = { 1, 0, 0, 0, 0x88, 0x13, 0, 0, 0xE8, 3, 0, 0 }, count = new byte[4];
            s.Note(() => socket.IOControl(KeepAliveValues, keepAlive, null));
            server.Deliver("abc", socket);
            s.Expect(3, () => DataWaiting());

            int DataWaiting() => BitConverter.ToInt32(count.AsSpan(0, socket.IOControl(DataToRead, null, count)));
        }
    }
}
