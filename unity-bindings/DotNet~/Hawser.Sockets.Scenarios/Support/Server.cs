using System;
using System.IO;
using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Cryptography.X509Certificates;
using System.Text;

namespace Hawser.Tests.Scenarios
{
    /// <summary>The server's end of a connection, which is always the runtime's own socket.</summary>
    public sealed class Server : IDisposable
    {
        private static readonly Lazy<X509Certificate2> s_certificate = new(() =>
        {
            using var file = new MemoryStream();
            typeof(Server).Assembly.GetManifestResourceStream("test-only.pfx")!.CopyTo(file);
            return new X509Certificate2(file.ToArray(), "test-only");
        });

        private readonly Socket _socket;
        private readonly NetworkStream _stream;

        public Server(Socket socket)
        {
            socket.NoDelay = true;
            (_socket, _stream) = (socket, new NetworkStream(socket));
        }

        public static X509Certificate2 Certificate => s_certificate.Value;

        public EndPoint Caller => _socket.RemoteEndPoint!;

        public void Send(string text) => Send(Encoding.ASCII.GetBytes(text));

        public void Send(byte[] bytes) => _stream.Write(bytes, 0, bytes.Length);

        public byte[] Read(int count) => new BinaryReader(_stream).ReadBytes(count);

        public byte[] ReadToEnd()
        {
            using var all = new MemoryStream();
            _stream.CopyTo(all);
            return all.ToArray();
        }

        public int Receive() => _socket.Receive(new byte[1]);

        public SslStream Secure()
        {
            var secure = new SslStream(_stream);
            secure.AuthenticateAsServer(Certificate);
            return secure;
        }

        public void HalfClose() => _socket.Shutdown(SocketShutdown.Send);

        public void Reset()
        {
            _socket.LingerState = new LingerOption(true, 0);
            Dispose();
        }

        public void Dispose()
        {
            _stream.Dispose();
            _socket.Dispose();
        }
    }
}
