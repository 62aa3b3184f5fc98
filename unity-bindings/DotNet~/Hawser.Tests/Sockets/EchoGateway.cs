using System;
using System.Threading;
using Hawser.Sockets;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests.Sockets
{
    /// <summary>Stands in for a gateway and an echo server behind it, on a thread of its own.</summary>
    internal sealed class EchoGateway : IDisposable
    {
        private readonly Thread _thread;
        private volatile bool _isStopping;
        private int _connections;
        private int _bytes;

        internal EchoGateway(EndpointSettings? settings = null, bool echoes = true)
        {
            Server = new HawserServer(settings);
            Server.Connected += _ => Interlocked.Increment(ref _connections);
            Server.MessageReceived += message =>
            {
                Interlocked.Add(ref _bytes, message.Data.Length);
                _ = echoes ? Server.Send(message.Peer, message.Data, message.Options) : default;
            };
            Port = Server.Listen(Loopback, 0);
            _thread = new Thread(() =>
            {
                while (!_isStopping)
                {
                    Server.Poll();
                    Server.Flush();
                    Thread.Sleep(1);
                }
            });
            _thread.IsBackground = true;
            _thread.Start();
        }

        internal HawserServer Server { get; }

        internal int Port { get; }

        internal string Place => $"{Loopback}:{Port}";

        internal string Address => $"{Place}#{Server.PublicKey}";

        internal int Connections => Volatile.Read(ref _connections);

        internal int Bytes => Volatile.Read(ref _bytes);

        public void Dispose()
        {
            _isStopping = true;
            _thread.Join();
            Server.Dispose();
        }

        internal IDisposable Route(string server) => Gateway.Route(server, Address);
    }
}
