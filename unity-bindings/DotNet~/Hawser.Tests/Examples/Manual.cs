using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Hawser.Tests.Examples
{
    /// <summary>The examples of the guides on connecting, sending, admission, networks and the Editor.</summary>
    internal static class Manual
    {
        internal static async Task ConnectAsync(HawserClient client, string host, int port, CancellationToken cancel)
        {
            try
            {
                await client.ConnectAsync(host, port, cancellationToken: cancel);
            }
            catch (ConnectException error)
            {
                Console.WriteLine($"{error.Reason}: {error.Message}"); // ServerFull: The server is full.
            }
        }

        internal static void ConnectFrom(HawserClient client, int localPort, string host, int port)
        {
            client.Bind(localPort); // Before the first connect. 0 picks a free port.
            client.Connect(host, port);
        }

        internal static void Send(HawserClient client, byte[] chat, byte[] position, byte[] order)
        {
            client.Send(chat);
            client.Send(position, Delivery.UnreliableSequenced);

            client.Delivered += receipt => Console.WriteLine($"Order {receipt.Id} has arrived.");
            var options = new SendOptions { Channel = 1, MessageId = 12, Receipt = 501 };
            if (client.Send(order, options) == SendResult.QueueFull)
            {
                client.Disconnect("The connection is too slow.");
            }
        }

        internal static void Relay(HawserServer server)
        {
            var missed = new List<Peer>();
            server.MessageReceived += message =>
            {
                SendOptions options = message.Options;
                options.Tag = (uint)message.Peer.Id; // Name the sender yourself: a client can write any tag.
                missed.Clear();
                server.Broadcast(message.Data, options, except: message.Peer, missed);
                foreach (Peer peer in missed)
                {
                    server.Kick(peer, "You fell too far behind.");
                }
            };
        }

        internal static async Task AdmitWithATokenAsync()
        {
            // Once. Store both with ExportText, and keep them out of the game's client.
            SecretKey identity = SecretKey.Generate();
            SecretKey tokenKey = SecretKey.Generate();

            // The game server.
            using var server = new HawserServer(new EndpointSettings { SecretKey = identity, TokenKey = tokenKey });
            server.Connected += connection =>
                Console.WriteLine($"Player {server.GetPeerInfo(connection.Peer)?.PlayerId} joined.");
            int port = server.Listen("127.0.0.1", 0);

            // Your backend, when the player has logged in.
            var token = ConnectToken.Issue(tokenKey, identity.PublicKey, playerId: 42, TimeSpan.FromMinutes(1));
            string ticket = token.ExportText();

            // The game's client.
            using var client = new HawserClient();
            await client.ConnectAsync("127.0.0.1", port, new ConnectOptions { Token = ConnectToken.Parse(ticket) });

            while (server.Peers.IsEmpty)
            {
                server.Poll();
                await Task.Delay(1);
            }
        }

        internal static void WatchABadLink(HawserClient client)
        {
            client.SimulateLink(new SimulatedLink { Delay = TimeSpan.FromMilliseconds(50), Loss = 0.1 });

            NetworkStats stats = client.GetStats();
            Console.WriteLine($"{stats.RoundTrip.TotalMilliseconds:0} ms, {stats.Loss:0%} loss");
        }
    }
}
