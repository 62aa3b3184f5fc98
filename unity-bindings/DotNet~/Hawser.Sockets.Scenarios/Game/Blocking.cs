using System;
using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using static Hawser.Tests.Scenarios.Tools;

namespace Hawser.Tests.Scenarios
{
    internal static class Blocking
    {
        private const int Flood = 200 << 20;

        internal static void EverySend(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            byte[] abc = Bytes("abc");
            var pieces = new List<ArraySegment<byte>> { new(abc, 2, 1), new(abc, 0, 0), new(abc, 0, 2) };
            s.Expect(3, () => socket.Send(abc));
            s.Expect(2, () => socket.Send(abc, 2, SocketFlags.None));
            s.Expect(2, () => socket.Send(abc, 1, 2, SocketFlags.None));
            s.Expect("1 Success", () => (socket.Send(abc, 0, 1, SocketFlags.None, out SocketError error), error));
            s.Expect(1, () => socket.Send(abc.AsSpan(2)));
            s.Expect(3, () => socket.Send(pieces));
            s.Expect(0, () => socket.Send(Array.Empty<byte>()));
            s.Expect(3, () => socket.SendTo(abc, s.Address));
            s.Expect("abcabbcaccababc", () => server.Read(15));
        }

        internal static void EveryReceive(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            server.Deliver("abcdefghijklmnopqrstuvwxyz", socket);
            byte[] four = Bytes("....");
            var pieces = new List<ArraySegment<byte>> { new(four, 3, 1), new(four, 0, 2) };
            s.Expect("abc 26", () => (socket.Read(3, SocketFlags.Peek), socket.Available));
            s.Expect("2 .ab.", () => (socket.Receive(four, 1, 2, SocketFlags.None), four));
            s.Expect("1 cab.", () => (socket.Receive(four, 1, SocketFlags.None), four));
            s.Expect("4 defg", () => (socket.Receive(four), four));
            s.Expect("2 dehi", () => (socket.Receive(four.AsSpan(2)), four));
            s.Expect("3 klhj", () => (socket.Receive(pieces), four));
            s.Expect("1 Success", () => (socket.Receive(four, 0, 1, SocketFlags.None, out SocketError error), error));
            s.Expect("0 13", () => (socket.Receive(Array.Empty<byte>()), socket.Available));
            EndPoint from = new IPEndPoint(IPAddress.Any, 0);
            s.Note(() => (socket.ReceiveFrom(four, ref from), four, from));
            s.Expect("rstuvwxyz True", () => (socket.Read(), socket.Connected));
        }

        internal static void ReaderOnItsOwnThread(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            var reader = Worker.Blocked(() => socket.Read());
            s.Expect(3, () => socket.Send(Bytes("ask")));
            s.Expect("ask", () => server.Read(3));
            server.Send("!");
            s.Expect("!", () => reader.Result());
        }

        internal static void ReceiveTimeout(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            socket.ReceiveTimeout = 40;
            s.Expect("TimedOut", () => socket.Read());
            s.Note(() => socket.Connected);
            server.Deliver("late", socket);
            s.Expect("late", () => socket.Read());
            s.Note(() => socket.Connected);
        }

        internal static void SendTimeoutAtAStalledServer(Stage s)
        {
            (Socket socket, _) = s.Connect();
            socket.SendTimeout = 40;
            s.Expect("TimedOut", () => Enumerable.Range(0, 40).Sum(_ => socket.Send(Megabytes)));
            s.Note(() => socket.Connected);
        }

        internal static void NothingToReadWithoutBlocking(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            socket.Blocking = false;
            s.Expect("WouldBlock", () => socket.Read());
            s.Expect(true, () => socket.Connected);
            s.Note(() => (socket.Receive(new byte[1], 0, 1, SocketFlags.None, out SocketError error), error));
            s.Expect(0, () => socket.Send(new byte[1], 0, SocketFlags.None));
            s.Note(() => new NetworkStream(socket));
            server.Deliver("now", socket);
            s.Expect("now", () => socket.Read());
        }

        internal static void StalledServerWithoutBlocking(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            socket.Blocking = false;
            int sent = 0;
            while (socket.Poll(0, SelectMode.SelectWrite) && sent < Flood)
            {
                sent += socket.Send(Megabytes, 0, 4096, SocketFlags.None);
            }

            s.Expect("True True", () => (sent < Flood, socket.Connected));
            socket.Shutdown(SocketShutdown.Send);
            s.Expect(true, () => server.ReadToEnd().Length == sent);
        }

        internal static void LargeSendWithoutBlocking(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            socket.Blocking = false;
            var reader = new Worker(server.ReadToEnd);
            int sent = socket.Send(Megabytes);
            socket.Close();
            s.Note(() => sent == Megabytes.Length);
            s.Expect(true, () => Same(Megabytes.AsSpan(0, sent), (byte[])reader.Result()!));
        }

        internal static void StalledServerHoldsBackOnlyItsOwnConnection(Stage s)
        {
            (Socket stalled, Server server) = s.Connect();
            var writer = Worker.Blocked(() => stalled.Send(Megabytes));
            Socket other = s.Tcp();
            other.Connect(s.Address);
            s.Converse(other);
            s.Expect(true, () => Same(Megabytes, server.Read(Megabytes.Length)));
            s.Expect(Megabytes.Length, () => writer.Result());
        }

        internal static void Poll(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            s.Expect("False True False", () => Readiness(socket));
            s.Expect(false, () => socket.Poll(20_000, SelectMode.SelectRead));
            var poller = Worker.Blocked(() => socket.Poll(-1, SelectMode.SelectRead));
            server.Send("a");
            s.Expect(true, () => poller.Result());
            s.Expect("True True False", () => Readiness(socket));
            s.Expect("a", () => socket.Read());
            server.Dispose();
            s.Expect("True 0", () => (socket.Poll(PatienceUs, SelectMode.SelectRead), socket.Available));
            s.Expect("True True False", () => Readiness(socket));
            socket.Shutdown(SocketShutdown.Send);
            s.Note(() => Readiness(socket));
        }

        internal static void Select(Stage s)
        {
            (Socket quiet, _) = s.Connect();
            (Socket busy, Server server) = s.Connect();
            List<Socket> read = new() { quiet, busy }, write = new() { quiet, busy }, failed = new() { quiet, busy };
            Socket.Select(read, write, failed, 0);
            s.Expect("0 2 0", () => (read.Count, write.Count, failed.Count));
            read.Add(quiet);
            Socket.Select(read, null, null, 20_000);
            s.Expect(0, () => read.Count);
            var untyped = new System.Collections.ArrayList { quiet, busy };
            server.Send("a");
            Socket.Select(untyped, null, null, -1);
            s.Expect("1 True", () => (untyped.Count, untyped[0] == busy));
            s.Note(() => Socket.Select(null, null, null, 0));
            s.Note(() => Socket.Select(new List<int> { 1 }, null, null, 0));
        }

        private static (bool, bool, bool) Readiness(Socket it) =>
            (it.Poll(0, SelectMode.SelectRead), it.Poll(0, SelectMode.SelectWrite), it.Poll(0, SelectMode.SelectError));
    }
}
