using System;
using System.Collections.Generic;
using System.Net;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Hawser.Tests.Examples
{
    /// <summary>The examples of docs/admission.md and docs/server.md on who gets in.</summary>
    internal static class Admission
    {
        internal interface IBackend
        {
            Task<bool> MayPlayAsync(ulong playerId, CancellationToken cancel);
        }

        internal static HawserServer CheckTheVersion()
        {
            var server = new HawserServer(new EndpointSettings { RequiresApproval = true });
            server.ConnectRequested += request =>
            {
                if (Encoding.UTF8.GetString(request.Payload.Span) == "1.4")
                {
                    request.Accept();
                }
                else
                {
                    request.Refuse("Please update the game.", code: 1);
                }
            };
            return server;
        }

        internal static async Task ConnectWithAnOldVersionAsync(HawserClient client, string address)
        {
            try
            {
                await client.ConnectAsync(address, new ConnectOptions { Payload = Encoding.UTF8.GetBytes("1.3") });
            }
            catch (ConnectException error) when (error.Reason == DisconnectReason.Denied)
            {
                Console.WriteLine($"{error.Code}: {error.Text}"); // 1: Please update the game.
            }
        }

        internal static void AskABackend(HawserServer server, IBackend backend)
        {
            server.ConnectRequested += async request =>
            {
                if (await backend.MayPlayAsync(request.Info.PlayerId, request.Ended))
                {
                    request.Accept();
                }
                else
                {
                    request.Refuse("Your subscription has run out.", code: 2);
                }
            };
        }

        internal static Action<Peer> KeepBans(HawserServer server)
        {
            var bannedPlayers = new HashSet<ulong>();
            var bannedAddresses = new HashSet<IPAddress>();

            bool IsBanned(PeerInfo who) => who.HasToken
                ? bannedPlayers.Contains(who.PlayerId)
                : bannedAddresses.Contains(who.Address!.Address);

            server.ConnectRequested += request =>
            {
                if (IsBanned(request.Info))
                {
                    request.Refuse("You are banned.", code: 3);
                }
                else
                {
                    request.Accept();
                }
            };

            void Ban(Peer peer)
            {
                if (server.GetPeerInfo(peer) is PeerInfo who)
                {
                    // Without a token, a player's id is only a claim.
                    _ = who.HasToken ? bannedPlayers.Add(who.PlayerId) : bannedAddresses.Add(who.Address!.Address);
                    server.Kick(peer, "You are banned.", code: 3);
                }
            }

            return Ban;
        }

        internal static async Task PinTheServerAsync(SecretKey identity)
        {
            using var server = new HawserServer(new EndpointSettings { SecretKey = identity });
            int port = server.Listen("127.0.0.1", 0);
            string address = $"127.0.0.1:{port}#{server.PublicKey}"; // Give this to your players.

            using var client = new HawserClient();
            await client.ConnectAsync(address);

            Console.WriteLine(client.GetServerInfo()?.ServerKey);
        }
    }
}
