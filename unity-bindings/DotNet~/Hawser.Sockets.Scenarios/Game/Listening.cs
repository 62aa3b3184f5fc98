using System;
using System.Net;
using System.Net.Sockets;
using static Hawser.Tests.Scenarios.Tools;

namespace Hawser.Tests.Scenarios
{
    /// <summary>A game that hosts. No route applies to it, so both ends are the game's.</summary>
    internal static class Listening
    {
        internal static void EveryAccept(Stage s)
        {
            Socket listener = Listen(s);
            Func<Socket>[] forms =
            {
                () => listener.Accept(),
                () => listener.EndAccept(listener.BeginAccept(null, null)),
                () => listener.AcceptAsync().Await(),
                () =>
                {
                    SocketAsyncEventArgs args = s.Own(new SocketAsyncEventArgs());
                    s.Expect("Accept Success 0", () => args.Run(listener.AcceptAsync));
                    return args.AcceptSocket!;
                },
            };
            foreach (Func<Socket> accept in forms)
            {
                s.Expect(false, () => listener.Poll(0, SelectMode.SelectRead));
                Socket caller = s.Tcp();
                caller.Connect(listener.LocalEndPoint!);
                s.Expect(true, () => listener.Poll(PatienceUs, SelectMode.SelectRead));
                Socket accepted = s.Own(accept());
                s.Expect(true, () => accepted.Connected && accepted.RemoteEndPoint!.Equals(caller.LocalEndPoint));
                caller.Send(Bytes("hello"));
                caller.Close();
                s.Expect("hello", () => accepted.ReadToEnd());
            }
        }

        internal static void NobodyCalls(Stage s)
        {
            s.Note(() => s.Tcp().Accept());
            Socket listener = Listen(s);
            IAsyncResult call = listener.BeginAccept(null, null);
            listener.Close();
            s.Expect(true, () => call.Ends());
            s.Note(() => listener.EndAccept(call));

            listener = Listen(s);
            listener.Blocking = false;
            s.Expect("WouldBlock", () => listener.Accept());
        }

        internal static void Listener(Stage s)
        {
            var listener = new TcpListener(IPAddress.Loopback, 0);
            s.Expect("InvalidOperationException", () => listener.Pending());
            listener.Start();
            s.Own(listener.Server);
            s.Expect(false, () => listener.Pending());
            TcpClient caller = s.Own(new TcpClient("127.0.0.1", ((IPEndPoint)listener.LocalEndpoint).Port));
            Until(listener.Pending);
            TcpClient accepted = s.Own(listener.AcceptTcpClient());
            accepted.GetStream().WriteByte(7);
            s.Expect("True 7", () => (accepted.Connected, caller.GetStream().ReadByte()));
            listener.Stop();
            s.Expect("InvalidOperationException", () => listener.AcceptSocket());
        }

        private static Socket Listen(Stage s)
        {
            Socket listener = s.Tcp();
            listener.Bind(new IPEndPoint(IPAddress.Loopback, 0));
            listener.Listen(8);
            return listener;
        }
    }
}
