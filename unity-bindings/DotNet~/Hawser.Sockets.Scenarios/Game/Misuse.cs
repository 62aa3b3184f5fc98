using System;
using System.Collections.Generic;
using System.Net;
using System.Net.Sockets;
using static Hawser.Tests.Scenarios.Tools;

namespace Hawser.Tests.Scenarios
{
    internal static class Misuse
    {
        internal static void BadArguments(Stage s)
        {
            (Socket socket, _) = s.Connect();
            byte[] four = new byte[4];
            s.Expect("ArgumentNullException", () => socket.Send((byte[])null!));
            s.Expect("ArgumentNullException", () => socket.Receive((byte[])null!));
            s.Expect("ArgumentOutOfRangeException", () => socket.Send(four, -1, 1, SocketFlags.None));
            s.Expect("ArgumentOutOfRangeException", () => socket.Send(four, 2, 3, SocketFlags.None));
            s.Expect("ArgumentOutOfRangeException", () => socket.Receive(four, 5, 0, SocketFlags.None));
            s.Expect("ArgumentOutOfRangeException", () => socket.Receive(four, 1, int.MaxValue, SocketFlags.None));
            s.Note(() => socket.BeginReceive(four, 0, 5, SocketFlags.None, null, null));
            s.Note(() => socket.BeginSend(null!, 0, 0, SocketFlags.None, null, null));
            s.Note(() => socket.Send(new List<ArraySegment<byte>>()));
            s.Note(() => socket.ReceiveTimeout = -2);
            s.Note(() => socket.SendTimeout = -2);
            s.Note(() => socket.ReceiveBufferSize = -1);
            s.Note(() => socket.SendBufferSize = -1);
            s.Note(() => socket.Ttl = 256);
            s.Note(() => socket.SetSocketOption(SocketOptionLevel.Socket, SocketOptionName.Linger, "no option"));
            s.Expect(true, () => socket.Connected);
        }

        internal static void BadAddresses(Stage s)
        {
            s.Expect("ArgumentNullException", () => s.Tcp().Connect(null!));
            s.Expect("ArgumentOutOfRangeException", () => s.Tcp().Connect(IPAddress.Loopback, 65536));
            s.Note(() => s.Tcp().Connect((string)null!, s.Port));
            s.Note(() => s.Tcp().Connect(Array.Empty<IPAddress>(), s.Port));
            s.Note(() => s.Tcp().BeginConnect("127.0.0.1", -1, null, null));
            s.Note(() => s.Tcp().Bind(null!));
            s.Note(() => s.Udp().SendTo(new byte[1], null!));
            s.Note(() => new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Udp));
            s.Note(() => new TcpClient(null!, s.Port));
            s.Note(() => new TcpClient("127.0.0.1", -1));
            s.Note(() => new TcpClient(AddressFamily.Unix));
            s.Note(() => new UdpClient(-1));
            s.Note(() => new NetworkStream(null!));
        }

        internal static void SocketAfterDispose(Stage s)
        {
            (Socket socket, _) = s.Connect();
            socket.Dispose();
            s.Expect(Done, () => socket.Close());
            s.Expect(false, () => socket.Connected);
            s.Expect(Disposed, () => socket.Send(new byte[1]));
            s.Expect(Disposed, () => socket.Read());
            s.Expect(Disposed, () => socket.Available);
            s.Expect(Disposed, () => socket.Poll(0, SelectMode.SelectRead));
            s.Expect(Disposed, () => socket.Connect(s.Address));
            s.Expect(Disposed, () => socket.Shutdown(SocketShutdown.Both));
            s.Note(() => socket.Disconnect(false));
            s.Note(() => socket.BeginRead(new byte[1]));
            s.Note(() => socket.BeginWrite(new byte[1]));
            s.Note(() => socket.SendAsync(s.Args(new byte[1])));
            s.Note(() => socket.SendAsync(new ArraySegment<byte>(new byte[1]), SocketFlags.None));
            s.Note(() => socket.RemoteEndPoint);
            s.Note(() => socket.LocalEndPoint);
            s.Note(() => socket.NoDelay);
            s.Note(() => socket.ReceiveTimeout = 1);
            s.Note(() => (socket.Blocking, socket.AddressFamily));
            s.Note(() => Socket.Select(new List<Socket> { socket }, null, null, 0));
        }

        internal static void StreamArguments(Stage s)
        {
            (_, NetworkStream stream, _) = s.ConnectClient();
            s.Expect("ArgumentNullException", () => stream.Read(null!, 0, 0));
            s.Expect("ArgumentOutOfRangeException", () => stream.Read(new byte[1], 0, 2));
            s.Expect("ArgumentOutOfRangeException", () => stream.Write(new byte[1], -1, 1));
            s.Note(() => stream.WriteAsync(new byte[1], 1, 1));
            s.Note(() => stream.ReadTimeout = 0);
            s.Expect("NotSupportedException", () => stream.Length);
            s.Expect("NotSupportedException", () => stream.Position);
            s.Expect("NotSupportedException", () => stream.Seek(0, System.IO.SeekOrigin.Begin));
        }

        internal static void ClientAfterDispose(Stage s)
        {
            (TcpClient client, NetworkStream stream, Server server) = s.ConnectClient();
            client.Close();
            s.Expect(0, () => server.Receive());
            s.Expect(Disposed, () => client.GetStream());
            s.Expect(Disposed, () => client.Connect(s.Address));
            s.Note(() => client.Connected);
            s.Note(() => client.Client is null);
            s.Note(() => client.Available);
            s.Expect(Disposed, () => stream.ReadByte());
            s.Expect(Disposed, () => stream.WriteByte(1));
            s.Expect(Disposed, () => stream.DataAvailable);
            s.Note(() => stream.ReadAsync(new byte[1], 0, 1));
            s.Note(() => (stream.CanRead, stream.CanWrite));
            s.Note(() => stream.Flush());
        }

        internal static void UdpClientAfterDispose(Stage s)
        {
            var client = new UdpClient();
            client.Close();
            IPEndPoint? from = null;
            s.Expect(Disposed, () => client.Send(new byte[1], 1, s.Address));
            s.Expect(Disposed, () => client.Receive(ref from));
            s.Note(() => client.BeginReceive(null, null));
            s.Note(() => client.Client is null);
            s.Expect(Done, () => client.Dispose());
        }
    }
}
