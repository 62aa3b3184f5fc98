using System;
using System.IO;
using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Threading.Tasks;
using static Hawser.Tests.Scenarios.Tools;

namespace Hawser.Tests.Scenarios
{
    internal static class Streams
    {
        internal static void EveryConnect(Stage s)
        {
            s.Listen();
            IPAddress[] addresses = { IPAddress.Loopback };
            Action<TcpClient>[] forms =
            {
                it => it.Connect(s.Address),
                it => it.Connect(IPAddress.Loopback, s.Port),
                it => it.Connect(addresses, s.Port),
                it => it.Connect("localhost", s.Port),
                it => it.EndConnect(it.BeginConnect("127.0.0.1", s.Port, null, null)),
                it => it.EndConnect(it.BeginConnect(IPAddress.Loopback, s.Port, null, null)),
                it => it.EndConnect(it.BeginConnect(addresses, s.Port, null, null)),
                it => it.ConnectAsync("127.0.0.1", s.Port).Wait(),
                it => it.ConnectAsync(IPAddress.Loopback, s.Port).Wait(),
                it => it.ConnectAsync(addresses, s.Port).Wait(),
            };
            foreach (Action<TcpClient> connect in forms)
            {
                TcpClient client = s.Own(new TcpClient { NoDelay = true });
                connect(client);
                s.Expect("True True", () => (client.Connected, client.NoDelay));
                s.Converse(client.Client);
            }

            s.Converse(s.Own(new TcpClient("localhost", s.Port)).Client);
        }

        internal static void FreshClient(Stage s)
        {
            TcpClient client = s.Own(new TcpClient());
            s.Expect("False 0", () => (client.Connected, client.Available));
            s.Expect("InvalidOperationException", () => client.GetStream());
            s.Note(() => client.Client.AddressFamily);
            (client.ReceiveTimeout, client.SendTimeout, client.ReceiveBufferSize) = (1000, 2000, 8192);
            s.Expect("1000 2000", () => (client.Client.ReceiveTimeout, client.Client.SendTimeout));
            s.Note(() => client.Client.ReceiveBufferSize);
        }

        internal static void ServerDown(Stage s)
        {
            s.Expect("ConnectionRefused", () => new TcpClient("127.0.0.1", s.Port));
            s.Expect("later ConnectionRefused", () => s.Own(new TcpClient()).ConnectAsync("127.0.0.1", s.Port));
            TcpClient client = s.Own(new TcpClient());
            IAsyncResult call = client.BeginConnect("127.0.0.1", s.Port, null, client);
            s.Expect("True False", () => (call.Ends(), client.Connected));
            s.Expect("ConnectionRefused", () => client.EndConnect(call));
        }

        internal static void EveryReadAndWrite(Stage s)
        {
            (TcpClient client, NetworkStream stream, Server server) = s.ConnectClient();
            s.Expect("True True False", () => (stream.CanRead, stream.CanWrite, stream.CanSeek));
            s.Expect(true, () => stream.CanTimeout);
            s.Expect("True False -1", () => (stream == client.GetStream(), stream.DataAvailable, stream.ReadTimeout));
            byte[] buffer = Bytes("abcdef");
            stream.Write(buffer, 0, 1);
            stream.Write(buffer.AsSpan(1, 1));
            stream.WriteByte(buffer[2]);
            stream.EndWrite(stream.BeginWrite(buffer, 3, 1, null, null));
            stream.WriteAsync(buffer, 4, 1).Wait();
            stream.WriteAsync(buffer.AsMemory(5)).AsTask().Wait();
            stream.Flush();
            s.Expect("abcdef", () => server.Read(6));
            server.Deliver("123456", client.Client);
            s.Expect("True 6", () => (stream.DataAvailable, client.Available));
            s.Expect("1 1 51", () => (stream.Read(buffer, 0, 1), stream.Read(buffer.AsSpan(1, 1)), stream.ReadByte()));
            s.Expect(1, () => stream.EndRead(stream.BeginRead(buffer, 3, 1, null, null)));
            s.Expect(1, () => stream.ReadAsync(buffer, 4, 1));
            s.Expect(1, () => stream.ReadAsync(buffer.AsMemory(5)).AsTask());
            s.Expect("12c456", () => buffer);
            server.Dispose();
            s.Expect("0 -1 False", () => (stream.Read(buffer, 0, 6), stream.ReadByte(), stream.DataAvailable));
            s.Note(() => client.Connected);
        }

        internal static void WriteWhileAReadIsPending(Stage s)
        {
            (_, NetworkStream stream, Server server) = s.ConnectClient();
            Task<int> read = stream.ReadAsync(new byte[1], 0, 1);
            s.Expect(Done, () => stream.WriteAsync(Bytes("a"), 0, 1).Wait());
            server.Send(server.Read(1));
            s.Expect(1, () => read);
        }

        internal static void Timeout(Stage s)
        {
            (TcpClient client, NetworkStream stream, Server server) = s.ConnectClient();
            stream.ReadTimeout = 40;
            s.Expect(40, () => client.ReceiveTimeout);
            s.Note(() => stream.ReadByte());
            s.Note(() => client.Connected);
            server.Deliver("a", client.Client);
            s.Expect(97, () => stream.ReadByte());
        }

        internal static void Reset(Stage s)
        {
            (TcpClient client, NetworkStream stream, Server server) = s.ConnectClient();
            server.Reset();
            s.Expect("IOException(ConnectionReset)", () => stream.ReadByte());
            s.Expect(false, () => client.Connected);
            s.Expect("IOException(Shutdown)", () => stream.WriteByte(1));
            s.Note(() => client.GetStream());

            (_, stream, server) = s.ConnectClient();
            Task<int> read = stream.ReadAsync(new byte[1], 0, 1);
            server.Reset();
            s.Expect("later IOException(ConnectionReset)", () => read);
        }

        internal static void CloseWithAReadPending(Stage s)
        {
            (TcpClient client, NetworkStream stream, _) = s.ConnectClient();
            IAsyncResult call = stream.BeginRead(new byte[1], 0, 1, null, null);
            client.Close();
            s.Expect(true, () => call.Ends());
        }

        internal static void Ownership(Stage s)
        {
            (Socket socket, Server server) = s.Connect();
            new NetworkStream(socket).Dispose();
            s.Expect(1, () => socket.Send(Bytes("a")));
            var readOnly = new NetworkStream(socket, FileAccess.Read);
            s.Expect("InvalidOperationException", () => readOnly.WriteByte(1));
            new NetworkStream(socket, ownsSocket: true).Dispose();
            s.Expect(Disposed, () => socket.Available);
            s.Expect("a", () => server.ReadToEnd());
            s.Note(() => readOnly.ReadByte());
        }

        internal static void BinaryReaderAndWriter(Stage s)
        {
            (_, NetworkStream stream, Server server) = s.ConnectClient();
            var (reader, writer) = (new BinaryReader(stream), new BinaryWriter(stream));
            writer.Write(1234567);
            writer.Write("name");
            writer.Write(0.5);
            Array.ForEach(server.Read(17), one => server.Send(new[] { one }));
            server.Dispose();
            s.Expect("1234567 name 0.5", () => (reader.ReadInt32(), reader.ReadString(), reader.ReadDouble()));
            s.Expect("EndOfStreamException", () => reader.ReadInt16());
        }

        internal static void StreamReaderAndWriter(Stage s)
        {
            (_, NetworkStream stream, Server server) = s.ConnectClient();
            var reader = new StreamReader(stream);
            new StreamWriter(stream) { AutoFlush = true }.Write("one\r\ntwo\r\nrest");
            server.Send(server.Read(14));
            server.Dispose();
            s.Expect("one", () => reader.ReadLine());
            s.Expect("two", () => reader.ReadLineAsync());
            s.Expect("rest null", () => (reader.ReadToEnd(), reader.ReadLine()));
        }

        internal static void MegabytesBothWaysAtOnce(Stage s)
        {
            (TcpClient client, NetworkStream stream, Server server) = s.ConnectClient();
            var all = new MemoryStream();
            Task copy = stream.CopyToAsync(all);
            var reader = new Worker(() => Same(Megabytes, server.ReadToEnd()));
            Task write = stream.WriteAsync(Megabytes, 0, Megabytes.Length);
            server.Send(Megabytes);
            server.HalfClose();
            s.Expect(Done, () => Task.WhenAll(copy, write));
            client.Close();
            s.Expect("True True", () => (Same(Megabytes, all.ToArray()), reader.Result()));
        }

        internal static void Tls(Stage s) => OverTls(s, (secure, bytes) =>
        {
            secure.AuthenticateAsClient("localhost");
            secure.Write(bytes);
        });

        internal static void TlsWithTasks(Stage s) => OverTls(s, (secure, bytes) =>
        {
            secure.AuthenticateAsClientAsync("localhost").Wait();
            secure.WriteAsync(bytes, 0, bytes.Length).Wait();
        });

        private static void OverTls(Stage s, Action<SslStream, byte[]> greetAndWrite)
        {
            (_, NetworkStream stream, Server server) = s.ConnectClient();
            byte[] bytes = Noise(200_000);
            // First, because Mono can deadlock if it loads a certificate while another thread starts its TLS.
            string pinned = Server.Certificate.GetCertHashString();
            var echo = Worker.Run(() =>
            {
                SslStream theirs = s.Own(server.Secure());
                theirs.Write(new BinaryReader(theirs).ReadBytes(bytes.Length));
            });
            SslStream secure = s.Own(new SslStream(stream, false, (_, it, _, _) => it?.GetCertHashString() == pinned));
            greetAndWrite(secure, bytes);
            s.Expect(true, () => secure.IsEncrypted);
            s.Expect(true, () => Same(bytes, new BinaryReader(secure).ReadBytes(bytes.Length)));
            s.Expect(Done, () => echo.Result());
        }
    }
}
