using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;
using static Hawser.Tests.Scenarios.Tools;

namespace Hawser.Tests.Scenarios
{
    internal static class Asynchronous
    {
        internal static void BeginAndEnd(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            byte[] buffer = Bytes("...");
            IAsyncResult call = socket.BeginRead(buffer);
            s.Expect("False False", () => (call.AsyncWaitHandle.WaitOne(20), call.IsCompleted));
            server.Send("a");
            s.Expect("True True False", () => (call.Ends(), call.AsyncState == socket, call.CompletedSynchronously));
            s.Expect("1 Success a..", () => (socket.EndReceive(call, out SocketError error), error, buffer));
            s.Note(() => socket.EndReceive(call));
            s.Note(() => socket.EndReceive(null!));
            s.Note(() => socket.EndSend(Task.CompletedTask));

            var pieces = new List<ArraySegment<byte>> { new(buffer, 2, 1), new(buffer, 0, 1) };
            server.Deliver("xy", socket);
            s.Expect("2 y.x", () => (socket.EndReceive(socket.BeginReceive(pieces, 0, null, null)), buffer));
            s.Expect(2, () => socket.EndSend(socket.BeginSend(pieces, 0, null, null)));
            s.Expect("xy", () => server.Read(2));
        }

        internal static void OverlappingSendsKeepTheirOrder(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            var random = new Random(1);
            var calls = new List<(IAsyncResult Call, int Size)>();
            int total = 0;
            for (int count = 0; count < 200; count++)
            {
                int size = random.Next(1, 2000);
                calls.Add((socket.BeginSend(Megabytes, total, size, SocketFlags.None, null, null), size));
                total += size;
            }

            s.Expect(true, () => Same(Megabytes.AsSpan(0, total), server.Read(total)));
            s.Expect(true, () => calls.All(it => socket.EndSend(it.Call) == it.Size));
        }

        internal static void SmallSendWaitsBehindALargeOne(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            IAsyncResult large = socket.BeginWrite(Megabytes), small = socket.BeginWrite(Bytes("end"));
            s.Expect("True end", () => (Same(Megabytes, server.Read(Megabytes.Length)), server.Read(3)));
            s.Expect((Megabytes.Length, 3), () => (socket.EndSend(large), socket.EndSend(small)));
        }

        internal static void ReceiveFromItsOwnCallback(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            byte[] sent = Noise(100_000), buffer = new byte[20];
            var all = new MemoryStream();
            var ended = new TaskCompletionSource<bool>();
            socket.BeginRead(buffer, OnRead);
            server.Send(sent);
            server.Dispose();
            s.Expect("True True", () => (ended.Task.Result, Same(sent, all.ToArray())));

            void OnRead(IAsyncResult call)
            {
                var own = (Socket)call.AsyncState!;
                int count = own.EndReceive(call, out SocketError error);
                all.Write(buffer, 0, count);
                if (count == 0)
                {
                    ended.SetResult(error == SocketError.Success);
                }
                else
                {
                    own.BeginRead(buffer, OnRead);
                }
            }
        }

        internal static void CallbackThatBlocks(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            var rest = new TaskCompletionSource<string>();
            socket.BeginRead(new byte[1], _ => rest.SetResult(Outcome.Of(() => Ask(), s.Port)));
            server.Send("a");
            s.Expect("?", () => server.Read(1));
            server.Send("b");
            s.Expect("1 b", () => rest.Task);

            (int, string) Ask() => (socket.Send(Bytes("?")), socket.Read());
        }

        internal static void ReceivesAreServedInOrder(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            socket.ReceiveTimeout = 1;
            byte[] first = new byte[1], second = new byte[1];
            IAsyncResult one = socket.BeginRead(first), two = socket.BeginRead(second);
            s.Expect(false, () => one.AsyncWaitHandle.WaitOne(40));
            server.Send("ab");
            s.Expect("1 1 a b", () => (socket.EndReceive(one), socket.EndReceive(two), first, second));
        }

        internal static void EmptyReceiveWaitsForBytes(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            IAsyncResult call = socket.BeginRead(Array.Empty<byte>());
            s.Expect(false, () => call.AsyncWaitHandle.WaitOne(40));
            server.Send("a");
            s.Expect("0 a", () => (socket.EndReceive(call), socket.Read()));
        }

        internal static void CloseWithAReceivePending(Stage s)
        {
            (Socket socket, _) = s.Connect();
            var called = new TaskCompletionSource<IAsyncResult>();
            socket.BeginRead(new byte[1], called.SetResult);
            socket.Close();
            s.Expect(true, () => called.Task.Wait(PatienceMs));
            s.Note(() => socket.EndReceive(called.Task.Result));

            (socket, _) = s.Connect();
            Task<int> task = socket.ReceiveAsync(new ArraySegment<byte>(new byte[1]), SocketFlags.None);
            socket.Close();
            s.Note(() => task);

            (socket, _) = s.Connect();
            Task<string> byEvent = s.Args(new byte[1]).Run(socket.ReceiveAsync);
            socket.Close();
            s.Expect("Receive OperationAborted 0", () => byEvent);
        }

        internal static void ResetWithAReceivePending(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            IAsyncResult call = socket.BeginRead(new byte[1]);
            server.Reset();
            s.Expect("ConnectionReset", () => socket.EndReceive(call));
            s.Expect(false, () => socket.Connected);

            (socket, server) = s.Connect();
            Task<int> task = socket.ReceiveAsync(new ArraySegment<byte>(new byte[1]), SocketFlags.None);
            server.Reset();
            s.Expect("later ConnectionReset", () => task);

            (socket, server) = s.Connect();
            Task<string> byEvent = s.Args(new byte[1]).Run(socket.ReceiveAsync);
            server.Reset();
            s.Expect("Receive ConnectionReset 0", () => byEvent);
        }

        internal static void Tasks(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            byte[] abc = Bytes("abc");
            var pieces = new List<ArraySegment<byte>> { new(abc, 2, 1), new(abc, 0, 1) };
            s.Expect(2, () => socket.SendAsync(new ArraySegment<byte>(abc, 1, 2), SocketFlags.None));
            s.Expect(1, () => socket.SendAsync(abc.AsMemory(0, 1), SocketFlags.None).AsTask());
            s.Expect(2, () => socket.SendAsync(pieces, SocketFlags.None));
            s.Expect("bcaca", () => server.Read(5));
            server.Deliver("12345", socket);
            s.Expect(2, () => socket.ReceiveAsync(pieces, SocketFlags.None));
            s.Expect(1, () => socket.ReceiveAsync(abc.AsMemory(1, 1), SocketFlags.None).AsTask());
            s.Expect("231", () => abc);
            s.Expect(2, () => socket.ReceiveAsync(new ArraySegment<byte>(abc), SocketFlags.None));
            server.Dispose();
            s.Expect(0, () => socket.ReceiveAsync(new ArraySegment<byte>(abc), SocketFlags.None));
        }

        internal static void Cancellation(Stage s)
        {
            (_, NetworkStream stream, Server server) = s.ConnectClient();
            using var source = new CancellationTokenSource();
            Task<int> task = stream.ReadAsync(new byte[1], 0, 1, source.Token);
            source.Cancel();
            server.Send("a");
            s.Note(() => task);
            s.Expect("later OperationCanceledException", () => stream.ReadAsync(new byte[1], 0, 1, source.Token));
        }

        internal static void EventArgsInUse(Stage s)
        {
            (Socket socket, _) = s.Connect();
            SocketAsyncEventArgs args = s.Args(new byte[1]);
            s.Expect(true, () => socket.ReceiveAsync(args));
            s.Expect("InvalidOperationException", () => socket.ReceiveAsync(args));
        }

        internal static void EventArgs(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            byte[] buffer = Bytes("abcd");
            SocketAsyncEventArgs args = s.Args(buffer);
            args.UserToken = "mine";
            s.Expect("Send Success 4", () => args.Run(socket.SendAsync));
            args.SetBuffer(1, 2);
            s.Expect("Send Success 2", () => args.Run(socket.SendAsync));
            s.Expect("abcdbc", () => server.Read(6));
            Task<string> pending = args.Run(socket.ReceiveAsync);
            server.Send("x");
            s.Expect("Receive Success 1", () => pending);
            s.Expect("axcd 1 2 mine", () => (args.Buffer, args.Offset, args.Count, args.UserToken));
            s.Note(() => args.SetBuffer(buffer, 3, 2));

            SocketAsyncEventArgs listed = s.Args();
            listed.BufferList = new List<ArraySegment<byte>> { new(buffer, 3, 1), new(buffer, 0, 1) };
            s.Expect("Send Success 2", () => listed.Run(socket.SendAsync));
            s.Expect("da", () => server.Read(2));
            server.Dispose();
            s.Expect("Receive Success 0", () => listed.Run(socket.ReceiveAsync));
        }
    }
}
