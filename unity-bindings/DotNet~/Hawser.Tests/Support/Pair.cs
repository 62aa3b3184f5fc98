using System;
using System.Text;

namespace Hawser.Tests.Support
{
    /// <summary>A listening server and a client on loopback, with their events recorded.</summary>
    internal sealed class Pair : IDisposable
    {
        internal const string Loopback = "127.0.0.1";

        internal Pair(EndpointSettings? server = null, EndpointSettings? client = null)
        {
            Server = new HawserServer(server);
            Client = new HawserClient(client);
            AtServer = new Recorder(Server);
            AtClient = new Recorder(Client);
            Port = Server.Listen(Loopback, 0);
        }

        internal static SimulatedLink DeadLink => new SimulatedLink { Loss = 1 };

        internal HawserServer Server { get; }

        internal HawserClient Client { get; }

        internal Recorder AtServer { get; }

        internal Recorder AtClient { get; }

        internal int Port { get; }

        /// <summary>The client, as the server knows it.</summary>
        internal Peer Player { get; private set; }

        internal static Pair Connected(EndpointSettings? server = null, EndpointSettings? client = null)
        {
            var pair = new Pair(server, client);
            pair.Connect();
            return pair;
        }

        internal static byte[] Bytes(string text) => Encoding.UTF8.GetBytes(text);

        internal void Connect(ConnectOptions? options = null) => Player = Join(Client, options);

        internal Peer Join(HawserClient client, ConnectOptions? options = null)
        {
            int earlier = AtServer.Arrivals.Count;
            client.Connect(Loopback, Port, options);
            Wait.Until(() => client.IsConnected && AtServer.Arrivals.Count > earlier, Server, client);
            return AtServer.Arrivals[earlier];
        }

        /// <summary>Awaits a connect that must fail.</summary>
        internal DisconnectReason Refusal(ConnectOptions? options = null) =>
            Assert.Faults<ConnectException>(Client.ConnectAsync(Loopback, Port, options)).Reason;

        internal void PollUntil(Func<bool> condition) => Wait.Until(condition, Server, Client);

        /// <summary>Leaves these messages waiting for the server's next poll.</summary>
        internal void Preload(params string[] messages)
        {
            int delivered = AtClient.Delivered.Count + messages.Length;
            foreach (string message in messages)
            {
                Assert.Equal(SendResult.Queued, Client.Send(Bytes(message), new SendOptions { Receipt = 1 }));
            }

            Wait.Until(() => AtClient.Delivered.Count == delivered, Client);
        }

        public void Dispose()
        {
            Client.Dispose();
            Server.Dispose();
        }
    }
}
