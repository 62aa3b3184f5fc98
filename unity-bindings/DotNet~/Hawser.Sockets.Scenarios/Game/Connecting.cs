using System;
using System.Collections.Generic;
using System.Net;
using System.Net.Sockets;
using System.Threading.Tasks;
using static Hawser.Tests.Scenarios.Tools;

namespace Hawser.Tests.Scenarios
{
    internal static class Connecting
    {
        internal static void Fresh(Stage s)
        {
            Socket socket = s.Tcp();
            s.Expect("InterNetwork Stream Tcp", () => (socket.AddressFamily, socket.SocketType, socket.ProtocolType));
            s.Expect("False False True 0", () => (socket.Connected, socket.IsBound, socket.Blocking, socket.Available));
            s.Note(() => socket.LocalEndPoint);
            s.Note(() => socket.RemoteEndPoint);
            s.Note(() => socket.Read());
            s.Note(() => socket.Send(Bytes("a")));
            s.Note(() => socket.EndReceive(socket.BeginRead(new byte[1])));
            s.Note(() => socket.EndSend(socket.BeginWrite(Bytes("a"))));
            s.Note(() => socket.Shutdown(SocketShutdown.Both));
            s.Note(() => socket.Disconnect(false));
            s.Note(() => socket.Poll(0, SelectMode.SelectRead));
            s.Note(() => new NetworkStream(socket));
        }

        internal static void EveryForm(Stage s)
        {
            s.Listen();
            IPAddress[] addresses = { IPAddress.Loopback };
            Action<Socket>[] forms =
            {
                it => it.Connect(s.Address),
                it => it.Connect(IPAddress.Loopback, s.Port),
                it => it.Connect(addresses, s.Port),
                it => it.Connect("127.0.0.1", s.Port),
                it => it.Connect("localhost", s.Port),
                it => it.EndConnect(it.BeginConnect(s.Address, null, null)),
                it => it.EndConnect(it.BeginConnect(IPAddress.Loopback, s.Port, null, null)),
                it => it.EndConnect(it.BeginConnect(addresses, s.Port, null, null)),
                it => it.EndConnect(it.BeginConnect("localhost", s.Port, null, null)),
                it => it.ConnectAsync(s.Address).Wait(),
                it => it.ConnectAsync(IPAddress.Loopback, s.Port).Wait(),
                it => it.ConnectAsync(addresses, s.Port).Wait(),
                it => it.ConnectAsync("127.0.0.1", s.Port).Wait(),
                it => s.Expect("Connect Success 0", () => s.Args().Run(it.ConnectAsync)),
            };
            foreach (Action<Socket> connect in forms)
            {
                Socket socket = s.Tcp();
                connect(socket);
                s.Expect("127.0.0.1:server", () => socket.RemoteEndPoint);
                s.Converse(socket);
            }
        }

        internal static void Connected(Stage s)
        {
            (Socket socket, _) = s.Connect();
            s.Expect(true, () => socket.IsBound);
            s.Note(() => socket.LocalEndPoint);
            s.Note(() => socket.Connect(s.Address));
            s.Note(() => socket.Connected);
            s.Note(() => socket.Bind(new IPEndPoint(IPAddress.Loopback, 0)));
        }

        internal static void DualMode(Stage s)
        {
            s.Listen();
            Socket socket = s.Own(new Socket(SocketType.Stream, ProtocolType.Tcp));
            s.Note(() => (socket.AddressFamily, socket.DualMode));
            socket.Connect(s.Address);
            s.Note(() => socket.RemoteEndPoint);
            s.Converse(socket);
            s.Note(() => s.Tcp().DualMode);
            s.Note(() => s.Tcp().DualMode = true);
            s.Note(() => s.Tcp().Connect(IPAddress.IPv6Loopback, s.Port));
        }

        internal static void BoundFirst(Stage s)
        {
            s.Listen();
            Socket socket = s.Tcp();
            socket.Bind(new IPEndPoint(IPAddress.Loopback, 0));
            EndPoint local = socket.LocalEndPoint!;
            socket.Connect(s.Address);
            s.Expect(true, () => local.Equals(socket.LocalEndPoint));
            s.Converse(socket);
            s.Expect("AddressAlreadyInUse", () => s.Tcp().Bind(s.Address));
        }

        internal static void WaitHandleAndState(Stage s)
        {
            s.Listen();
            Socket socket = s.Tcp();
            var called = new TaskCompletionSource<IAsyncResult>();
            IAsyncResult call = socket.BeginConnect(s.Address, called.SetResult, socket);
            s.Expect("True True True", () => (call.Ends(), call.IsCompleted, socket.Connected));
            s.Expect("True True", () => (called.Task.Result == call, (Socket)call.AsyncState! == socket));
            s.Expect(Done, () => socket.EndConnect(call));
            s.Note(() => socket.EndConnect(call));
            s.Converse(socket);
        }

        internal static void ServerDown(Stage s)
        {
            Socket socket = s.Tcp();
            s.Expect("ConnectionRefused", () => socket.Connect(s.Address));
            s.Expect(false, () => socket.Connected);
            s.Note(() => socket.RemoteEndPoint);
            s.Note(() => socket.Send(Bytes("a")));
            s.Expect("ConnectionRefused", () => s.Tcp().Connect("127.0.0.1", s.Port));
            s.Expect("later ConnectionRefused", () => s.Tcp().ConnectAsync(s.Address));
            s.Expect("Connect ConnectionRefused 0", () => s.Args().Run(s.Tcp().ConnectAsync));

            Socket other = s.Tcp();
            IAsyncResult call = other.BeginConnect(s.Address, null, null);
            s.Expect("True False", () => (call.Ends(), other.Connected));
            s.Expect("ConnectionRefused", () => other.EndConnect(call));
        }

        internal static void RetryOnTheSameSocket(Stage s)
        {
            Socket socket = s.Tcp();
            s.Expect("ConnectionRefused", () => socket.Connect(s.Address));
            s.Listen();
            s.Note(() => socket.Connect(s.Address));
            s.Note(() => socket.Connected);
        }

        internal static void WithoutBlocking(Stage s)
        {
            s.Listen();
            Socket socket = s.Tcp();
            socket.Blocking = false;
            s.Expect("WouldBlock", () => socket.Connect(s.Address));
            s.Expect(true, () => socket.Poll(PatienceUs, SelectMode.SelectWrite));
            s.Expect(false, () => socket.Poll(0, SelectMode.SelectError));
            s.Converse(socket);
        }

        internal static void WithoutBlockingToAServerThatIsDown(Stage s)
        {
            Socket socket = s.Tcp();
            socket.Blocking = false;
            s.Expect("WouldBlock", () => socket.Connect(s.Address));
            var failed = new List<Socket> { socket };
            Socket.Select(null, null, failed, PatienceUs);
            s.Expect(1, () => failed.Count);
            s.Note(() => (SocketError)(int)socket.GetSocketOption(SocketOptionLevel.Socket, SocketOptionName.Error)!);
        }

        internal static void FirstBytesWithTheConnect(Stage s)
        {
            s.Listen();
            Socket socket = s.Tcp();
            SocketAsyncEventArgs args = s.Args(Bytes("hello"));
            s.Note(() => args.Run(socket.ConnectAsync));
            s.Expect(true, () => args.ConnectSocket == socket);
            socket.Shutdown(SocketShutdown.Send);
            s.Note(() => s.Accept().ReadToEnd());
        }

        internal static void ServerSpeaksFirstAndLeaves(Stage s)
        {
            s.Listen();
            Worker.Run(() =>
            {
                using Server server = s.Accept();
                server.Send("server is full");
            });
            Socket socket = s.Tcp();
            socket.Connect(s.Address);
            s.Expect("server is full", () => socket.ReadToEnd());
        }
    }
}
