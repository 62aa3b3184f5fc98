using System;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Threading.Tasks;
using static Hawser.Tests.Scenarios.Tools;

namespace Hawser.Tests.Scenarios
{
    /// <summary>The steps that many scenarios share.</summary>
    internal static class Moves
    {
        internal static Socket Tcp(this Stage s) =>
            s.Own(new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp));

        internal static Socket Udp(this Stage s) =>
            s.Own(new Socket(AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Udp));

        internal static (Socket, Server) Connect(this Stage s)
        {
            Socket socket = s.Tcp();
            s.Listen();
            socket.Connect(s.Address);
            return (socket, s.AcceptFrom(socket));
        }

        internal static (TcpClient, NetworkStream, Server) ConnectClient(this Stage s)
        {
            TcpClient client = s.Own(new TcpClient(AddressFamily.InterNetwork));
            s.Listen();
            client.Connect(s.Address);
            return (client, client.GetStream(), s.AcceptFrom(client.Client));
        }

        internal static Server AcceptFrom(this Stage s, Socket socket)
        {
            Server server = s.Accept();
            s.CheckTheWay(socket, server.Caller);
            return server;
        }

        internal static byte[] EchoTo(this Stage s, Socket socket)
        {
            (byte[] bytes, EndPoint from) = s.Echo();
            s.CheckTheWay(socket, from);
            return bytes;
        }

        /// <summary>Traffic that went round the gateway would pass every other check.</summary>
        private static void CheckTheWay(this Stage s, Socket socket, EndPoint caller) =>
            s.Expect(true, () => s.IsRouted == (((IPEndPoint)caller).Port != ((IPEndPoint)socket.LocalEndPoint!).Port));

        /// <summary>Shows that the socket is connected to this stage's server, both ways.</summary>
        internal static void Converse(this Stage s, Socket socket)
        {
            Server server = s.AcceptFrom(socket);
            s.Expect(true, () => socket.Connected);
            s.Expect(4, () => socket.Send(Bytes("ping")));
            s.Expect("ping", () => server.Read(4));
            server.Deliver("pong", socket);
            s.Expect("pong", () => socket.Read());
        }

        /// <summary>Returns once the socket has all of the text.</summary>
        internal static void Deliver(this Server server, string text, Socket socket)
        {
            int total = socket.Available + text.Length;
            server.Send(text);
            Until(() => socket.Available == total);
        }

        internal static void Await(this Socket socket, SelectMode mode) => Until(() => socket.Poll(1000, mode));

        internal static T Await<T>(this Task<T> task) => task.GetAwaiter().GetResult();

        internal static string Read(this Socket socket, int size = 256, SocketFlags flags = SocketFlags.None)
        {
            byte[] buffer = new byte[size];
            return Text(buffer, socket.Receive(buffer, flags));
        }

        internal static byte[] ReadToEnd(this Socket socket)
        {
            using var all = new MemoryStream();
            byte[] buffer = new byte[50_000];
            for (int count; (count = socket.Receive(buffer)) > 0;)
            {
                all.Write(buffer, 0, count);
            }

            return all.ToArray();
        }

        internal static IAsyncResult BeginRead(this Socket socket, byte[] buffer, AsyncCallback? callback = null) =>
            socket.BeginReceive(buffer, 0, buffer.Length, SocketFlags.None, callback, socket);

        internal static IAsyncResult BeginWrite(this Socket socket, byte[] bytes, AsyncCallback? callback = null) =>
            socket.BeginSend(bytes, 0, bytes.Length, SocketFlags.None, callback, socket);

        internal static SocketAsyncEventArgs Args(this Stage s, byte[]? buffer = null)
        {
            SocketAsyncEventArgs args = s.Own(new SocketAsyncEventArgs { RemoteEndPoint = s.Address });
            args.SetBuffer(buffer, 0, buffer?.Length ?? 0);
            return args;
        }

        /// <summary>The task ends with the operation, whether that is at once or by its event.</summary>
        internal static Task<string> Run(this SocketAsyncEventArgs args, Func<SocketAsyncEventArgs, bool> start)
        {
            var ended = new TaskCompletionSource<string>(TaskCreationOptions.RunContinuationsAsynchronously);
            args.Completed += End;
            if (!start(args))
            {
                End(null, args);
            }

            return ended.Task;

            void End(object? sender, SocketAsyncEventArgs e)
            {
                e.Completed -= End;
                ended.SetResult($"{e.LastOperation} {e.SocketError} {e.BytesTransferred}");
            }
        }

        internal static bool Ends(this IAsyncResult call) => call.AsyncWaitHandle.WaitOne(PatienceMs);
    }
}
