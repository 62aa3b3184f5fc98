using System.Net;
using System.Net.Sockets;
using System.Threading.Tasks;
using Hawser.Tests.Support;
using NetworkStream = Hawser.Sockets.NetworkStream;
using Socket = Hawser.Sockets.Socket;
using SocketAsyncEventArgs = Hawser.Sockets.SocketAsyncEventArgs;
using TcpClient = Hawser.Sockets.TcpClient;
using TcpListener = Hawser.Sockets.TcpListener;
using UdpClient = Hawser.Sockets.UdpClient;

namespace Hawser.Tests.Sockets
{
    internal static class AliasTests
    {
        [Test]
        internal static void TheSixLinesSwapEveryClassBesideTheUsualImport()
        {
            var listener = new TcpListener(IPAddress.Loopback, 0);
            listener.Start();
            using var client = new TcpClient(Pair.Loopback, ((IPEndPoint)listener.LocalEndpoint).Port);
            using Socket accepted = listener.AcceptSocket();
            listener.Stop();

            using var args = new SocketAsyncEventArgs();
            var received = new TaskCompletionSource<SocketError>();
            args.SetBuffer(new byte[4], 0, 4);
            args.Completed += (_, done) => received.SetResult(done.SocketError);
            accepted.ReceiveAsync(args);
            NetworkStream stream = client.GetStream();
            stream.WriteByte(7);
            Assert.Equal((SocketError.Success, 1), (received.Task.Result, args.BytesTransferred));

            using var udp = new UdpClient(new IPEndPoint(IPAddress.Loopback, 0));
            udp.Send(args.Buffer!, 1, (IPEndPoint)udp.Client.LocalEndPoint!);
            Assert.Sequence(udp.ReceiveAsync().Result.Buffer, (byte)7);
        }
    }
}
