using System;
using System.Net.Sockets;
using static Hawser.Tests.Scenarios.Tools;

namespace Hawser.Tests.Scenarios
{
    internal static class Ending
    {
        internal static void ServerCloses(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            server.Send("bye");
            server.Dispose();
            s.Expect("bye", () => socket.ReadToEnd());
            s.Note(() => socket.Connected);
            s.Expect(0, () => socket.Receive(new byte[1]));
            s.Expect(1, () => socket.Send(Bytes("a")));
            socket.Await(SelectMode.SelectError);
            s.Expect("Shutdown", () => socket.Send(Bytes("b")));
            s.Expect(false, () => socket.Connected);
            s.Note(() => socket.Receive(new byte[1]));
        }

        internal static void ServerHalfCloses(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            server.HalfClose();
            s.Expect(0, () => socket.Receive(new byte[1]));
            s.Expect(5, () => socket.Send(Bytes("still")));
            socket.Close();
            s.Expect("still", () => server.ReadToEnd());
        }

        internal static void GameHalfCloses(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            socket.Send(Bytes("question"));
            socket.Shutdown(SocketShutdown.Send);
            s.Note(() => socket.Connected);
            s.Expect("question", () => server.ReadToEnd());
            server.Send("answer");
            server.Dispose();
            s.Expect("answer", () => socket.ReadToEnd());
            s.Expect("Shutdown", () => socket.Send(Bytes("a")));
            s.Note(() => socket.Shutdown(SocketShutdown.Both));
        }

        internal static void NothingToReadAfterAFailedSend(Stage s)
        {
            (Socket socket, _) = s.Connect();
            socket.Shutdown(SocketShutdown.Send);
            s.Expect("Shutdown", () => socket.Send(Bytes("a")));
            socket.Blocking = false;
            s.Expect("WouldBlock", () => socket.Read());
            s.Expect(false, () => socket.Connected);
        }

        internal static void ShutdownWakesAReader(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            var reader = Worker.Blocked(() => socket.Receive(new byte[1]));
            socket.Shutdown(SocketShutdown.Both);
            s.Expect(0, () => reader.Result());
            s.Expect(0, () => server.Receive());
            s.Note(() => socket.Connected);
        }

        internal static void ShutdownOfReceiving(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            server.Deliver("early", socket);
            socket.Shutdown(SocketShutdown.Receive);
            s.Note(() => socket.ReadToEnd());
            s.Expect(1, () => socket.Send(Bytes("a")));
            s.Expect("a", () => server.Read(1));
        }

        internal static void ServerResetsAReader(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            var reader = Worker.Blocked(() => socket.Read());
            server.Reset();
            s.Expect("ConnectionReset", () => reader.Result());
            s.Expect(false, () => socket.Connected);
            s.Note(() => socket.RemoteEndPoint);
            s.Note(() => socket.Receive(new byte[1]));
            s.Note(() => socket.Send(Bytes("a")));
            s.Note(() => socket.Shutdown(SocketShutdown.Both));
        }

        internal static void ServerResetsAfterItsLastWords(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            server.Send("kicked");
            server.Reset();
            socket.Await(SelectMode.SelectError);
            s.Expect("True 6", () => (socket.Connected, socket.Available));
            s.Expect("kicked", () => socket.Read());
            s.Expect("ConnectionReset", () => socket.Read());
        }

        internal static void ServerResetsAWriter(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            server.Reset();
            socket.Await(SelectMode.SelectError);
            s.Expect("ConnectionReset", () => socket.Send(Bytes("a")));
            s.Expect(false, () => socket.Connected);
            s.Note(() => socket.Send(Bytes("a")));
        }

        internal static void GameResets(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            socket.LingerState = new LingerOption(true, 0);
            socket.Close();
            s.Expect("ConnectionReset", () => server.Receive());
        }

        internal static void GameClosesWithBytesUnread(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            server.Deliver("unread", socket);
            socket.Close();
            s.Note(() => server.Receive());
        }

        internal static void CloseWakesAReader(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            var reader = Worker.Blocked(() => socket.Receive(new byte[1]));
            socket.Close();
            s.Note(() => reader.Result());
            s.Expect(false, () => socket.Connected);
            s.Note(() => server.Receive());
        }

        internal static void AbortOnMono(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            var reader = Worker.Blocked(() => socket.Read());
#if NETSTANDARD
            reader.Thread.Abort();
            s.Expect("ThreadAbortException", () => reader.Result());
            s.Expect(true, () => reader.Thread.Join(PatienceMs));
            reader = new Worker(() => socket.Read());
#endif
            server.Send("a");
            s.Expect("a", () => reader.Result());
            socket.Close();
            s.Expect(0, () => server.Receive());
        }

        internal static void Disconnect(Stage s)
        {
            Action<Socket>[] forms =
            {
                it => it.Disconnect(false),
                it => it.EndDisconnect(it.BeginDisconnect(false, null, null)),
                it => s.Expect("Disconnect Success 0", () => s.Args().Run(it.DisconnectAsync)),
            };
            foreach (Action<Socket> disconnect in forms)
            {
                (Socket socket, Server server) = s.Connect();
                socket.Send(Bytes("last"));
                disconnect(socket);
                s.Expect(false, () => socket.Connected);
                s.Expect("last", () => server.ReadToEnd());
            }
        }

        internal static void DisconnectAndConnectAgain(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            socket.Shutdown(SocketShutdown.Both);
            s.Expect(0, () => server.Receive());
            s.Note(() => socket.Disconnect(true));
            s.Note(() => socket.EndConnect(socket.BeginConnect(s.Address, null, null)));
            s.Note(() => socket.Connected);
        }

        internal static void MegabytesBeforeTheGameCloses(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            var reader = new Worker(() => Same(Megabytes, server.ReadToEnd()));
            s.Expect(Megabytes.Length, () => socket.Send(Megabytes));
            socket.Close();
            s.Expect(true, () => reader.Result());
        }

        internal static void MegabytesBeforeTheServerCloses(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            Worker.Blocked(() =>
            {
                server.Send(Megabytes);
                server.Dispose();
                return Done;
            });
            s.Expect(true, () => Same(Megabytes, socket.ReadToEnd()));
        }
    }
}
