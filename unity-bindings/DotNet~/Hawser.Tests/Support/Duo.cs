using System;
using System.Collections.Generic;
using System.Text;

namespace Hawser.Tests.Support
{
    /// <summary>A server and a client of any class on loopback. The server can be stopped and started again.</summary>
    internal sealed class Duo<TServer, TClient> : IDisposable
        where TServer : HawserServer
        where TClient : HawserClient
    {
        private readonly Func<TServer> _makeServer;

        internal Duo(Func<TServer> makeServer, Func<TClient> makeClient)
        {
            _makeServer = makeServer;
            Server = makeServer();
            AtServer = new Recorder(Server);
            Port = Server.Listen(Pair.Loopback, 0);
            Client = makeClient();
            AtClient = new Recorder(Client);
            Client.Available += _ => AtClient.Story.Add("available");
            Client.Unavailable += outage =>
            {
                AtClient.Story.Add("unavailable");
                Outages.Add(outage);
            };
        }

        internal TServer Server { get; private set; }

        internal TClient Client { get; }

        internal Recorder AtServer { get; private set; }

        internal Recorder AtClient { get; }

        internal List<Disconnection> Outages { get; } = new();

        internal int Port { get; }

        /// <summary>The client, as the server knows it.</summary>
        internal Peer Player => AtServer.Arrivals[^1];

        /// <summary>Connects and says hello, without which some servers would not know of the client.</summary>
        internal Duo<TServer, TClient> Connect()
        {
            Client.Connect(Pair.Loopback, Port);
            Client.Send(Encoding.UTF8.GetBytes("hello"));
            PollUntil(() => Client.IsConnected && AtServer.Messages.Count > 0);
            AtServer.Messages.Clear();
            return this;
        }

        internal void StartServerAgain()
        {
            Server = _makeServer();
            AtServer = new Recorder(Server);
            Server.Listen(Pair.Loopback, Port);
        }

        internal void PollUntil(Func<bool> condition) => Wait.Until(condition, Server, Client);

        public void Dispose()
        {
            Client.Dispose();
            Server.Dispose();
        }
    }
}
