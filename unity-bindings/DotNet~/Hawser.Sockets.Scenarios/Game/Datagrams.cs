using System;
using System.Net;
using System.Net.Sockets;
using System.Threading.Tasks;
using static Hawser.Tests.Scenarios.Tools;

namespace Hawser.Tests.Scenarios
{
    /// <summary>The server of these scenarios is on UDP.</summary>
    internal static class Datagrams
    {
        private static IPEndPoint Anyone => new(IPAddress.Any, 0);

        internal static void SendToAndReceiveFrom(Stage s)
        {
            Socket socket = s.Udp();
            EndPoint from = Anyone;
            byte[] buffer = Bytes("....");
            s.Note(() => socket.Send(buffer));
            s.Expect(2, () => socket.SendTo(Bytes("ab"), s.Address));
            s.Expect("ab", () => s.EchoTo(socket));
            s.Expect("2 ab.. 127.0.0.1:server", () => (socket.ReceiveFrom(buffer, ref from), buffer, from));
            s.Note(() => (socket.IsBound, socket.LocalEndPoint));
            s.Note(() => socket.Connected);

            s.Expect(1, () => socket.EndSendTo(socket.BeginSendTo(buffer, 1, 1, 0, s.Address, null, null)));
            from = Anyone;
            IAsyncResult call = socket.BeginReceiveFrom(buffer, 2, 2, 0, ref from, null, null);
            s.EchoTo(socket);
            s.Expect("1 abb. 127.0.0.1:server", () => (socket.EndReceiveFrom(call, ref from), buffer, from));

            s.Expect(4, () => socket.SendToAsync(new ArraySegment<byte>(buffer), 0, s.Address));
            s.EchoTo(socket);
            s.Expect("4 127.0.0.1:server", () => socket.ReceiveFromAsync(new ArraySegment<byte>(buffer), 0, Anyone));

            SocketAsyncEventArgs args = s.Args(buffer);
            s.Expect("SendTo Success 4", () => args.Run(socket.SendToAsync));
            s.EchoTo(socket);
            args.RemoteEndPoint = Anyone;
            s.Expect("ReceiveFrom Success 4", () => args.Run(socket.ReceiveFromAsync));
            s.Expect("127.0.0.1:server", () => args.RemoteEndPoint);
        }

        internal static void Connected(Stage s)
        {
            Socket socket = s.Udp();
            socket.Connect(s.Address);
            s.Expect("True 127.0.0.1:server", () => (socket.Connected, socket.RemoteEndPoint));
            s.Note(() => socket.LocalEndPoint);
            foreach (string text in new[] { "first", "second" })
            {
                socket.Send(Bytes(text));
                s.EchoTo(socket);
                socket.Await(SelectMode.SelectRead);
            }

            s.Expect("5 first", () => (socket.Available, socket.Read(9, SocketFlags.Peek)));
            s.Expect("first second", () => (socket.Read(), socket.Read()));
        }

        internal static void Sizes(Stage s)
        {
            Socket socket = s.Udp();
            socket.Connect(s.Address);
            byte[] buffer = new byte[1 << 16];
            foreach (int size in new[] { 1, 1200, 1472, 9000, 65_507 })
            {
                s.Expect(size, () => socket.Send(Noise(size)));
                s.EchoTo(socket);
                s.Expect(true, () => Same(buffer.AsSpan(0, socket.Receive(buffer)), Noise(size)));
            }

            s.Expect("MessageSize", () => socket.Send(new byte[65_508]));
        }

        internal static void Empty(Stage s)
        {
            Socket socket = s.Udp();
            s.Expect(0, () => socket.SendTo(Array.Empty<byte>(), s.Address));
            s.Expect(0, () => s.EchoTo(socket).Length);
            s.Expect(0, () => socket.Receive(new byte[1]));
        }

        internal static void BufferTooSmall(Stage s)
        {
            Socket socket = s.Udp();
            socket.SendTo(Bytes("too long"), s.Address);
            s.EchoTo(socket);
            s.Note(() => socket.Read(3));
            s.Expect(0, () => socket.Available);
        }

        internal static void NothingToRead(Stage s)
        {
            Socket socket = s.Udp();
            socket.Connect(s.Address);
            socket.ReceiveTimeout = 40;
            s.Expect("TimedOut", () => socket.Read());
            s.Note(() => socket.Connected);
            socket.Blocking = false;
            s.Expect("WouldBlock", () => socket.Read());
            s.Expect(false, () => socket.Poll(0, SelectMode.SelectRead));
            s.Expect(true, () => socket.Poll(0, SelectMode.SelectWrite));
        }

        internal static void ServerDown(Stage s)
        {
            s.RefuseDatagrams();
            Socket socket = s.Udp();
            socket.Connect(s.Address);
            socket.Send(Bytes("a"));
            s.Expect(true, () => socket.Poll(PatienceUs, SelectMode.SelectError));
            s.Expect("ConnectionRefused", () => socket.Read());
        }

        internal static void FromTheTcpSocketsPortNumber(Stage s)
        {
            IPEndPoint local = null!;
            UdpClient client = null!;
            // Another program may have that number on UDP.
            Until(() =>
            {
                Socket tcp = s.Tcp();
                tcp.Bind(new IPEndPoint(IPAddress.Loopback, 0));
                local = (IPEndPoint)tcp.LocalEndPoint!;
                return Outcome.Of(() => client = s.Own(new UdpClient(local)), s.Port) != "AddressAlreadyInUse";
            });
            s.Expect(true, () => local.Equals(client.Client.LocalEndPoint));
            client.Send(Bytes("a"), 1, s.Address);
            s.Expect(true, () => local.Equals(s.Echo().From));
        }

        internal static void ClientWithoutAConnect(Stage s)
        {
            UdpClient client = s.Own(new UdpClient());
            IPEndPoint? from = null;
            byte[] abc = Bytes("abc");
            s.Expect("InvalidOperationException", () => client.Send(abc, 3));
            s.Expect(2, () => client.Send(abc, 2, s.Address));
            s.EchoTo(client.Client);
            s.Expect("ab 127.0.0.1:server", () => (client.Receive(ref from), from));
            s.Expect(1, () => client.Send(abc, 1, "127.0.0.1", s.Port));
            s.EchoTo(client.Client);
            s.Expect("a 127.0.0.1:server", () => client.ReceiveAsync());
            s.Expect(3, () => client.SendAsync(abc, 3, s.Address));
            s.EchoTo(client.Client);
            s.Expect("abc", () => client.EndReceive(client.BeginReceive(null, null), ref from));
            s.Note(() => (client.EnableBroadcast, client.Ttl, client.MulticastLoopback));
            s.Note(() => client.Send(abc, 4, s.Address));
        }

        internal static void ConnectedClient(Stage s)
        {
            UdpClient client = s.Own(new UdpClient("127.0.0.1", s.Port));
            IPEndPoint? from = null;
            byte[] abc = Bytes("abc");
            s.Expect("InvalidOperationException", () => client.Send(abc, 3, s.Address));
            var called = new TaskCompletionSource<IAsyncResult>();
            client.BeginReceive(called.SetResult, client);
            s.Expect(3, () => client.EndSend(client.BeginSend(abc, 3, null, null)));
            s.EchoTo(client.Client);
            IAsyncResult call = called.Task.Result;
            s.Expect("abc 127.0.0.1:server", () => (((UdpClient)call.AsyncState!).EndReceive(call, ref from), from));
            s.Expect(2, () => client.SendAsync(abc, 2));
            s.EchoTo(client.Client);
            Until(() => client.Available == 2);
            s.Expect("ab", () => client.Receive(ref from));
        }

        internal static void CloseWakesAReader(Stage s)
        {
            UdpClient client = s.Own(new UdpClient("127.0.0.1", s.Port));
            IPEndPoint? from = null;
            var reader = Worker.Blocked(() => client.Receive(ref from).Length);
            client.Close();
            s.Note(() => reader.Result());

            client = s.Own(new UdpClient("127.0.0.1", s.Port));
            IAsyncResult call = client.BeginReceive(null, null);
            client.Close();
            s.Expect(true, () => call.Ends());
            s.Expect(Disposed, () => client.EndReceive(call, ref from));
        }
    }
}
