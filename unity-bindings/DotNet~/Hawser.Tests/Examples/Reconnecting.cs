using System;
using System.Net.Http;
using System.Threading.Tasks;

namespace Hawser.Tests.Examples
{
    /// <summary>The examples of reconnecting in docs/connecting.md and docs/lockstep.md.</summary>
    internal static class Reconnecting
    {
        internal static HawserClient Make(Action<bool> showReconnecting, Action logIn)
        {
            var client = new HawserClient(new EndpointSettings { ReconnectAttempts = 10 });
            client.Unavailable += outage => showReconnecting(true);
            client.Available += server => showReconnecting(false);
            client.Reconnected += server => logIn(); // The server sees a new peer. This goes out first.
            return client;
        }

        internal static void RenewTokens(HawserClient client, Func<Task<string>> fetchTokenAsync)
        {
            client.TokenNeeded += async server =>
            {
                try
                {
                    client.RenewToken(ConnectToken.Parse(await fetchTokenAsync()));
                }
                catch (HttpRequestException)
                {
                    // The backend is out of reach too. The next attempt asks again.
                }
            };
        }

        internal static void Rejoin(
            LockstepClient client, LobbyClient lobby, string roomName, SeatSecret secret, Action<string> showError)
        {
            client.TokenNeeded += async host =>
            {
                try
                {
                    client.RenewToken((await lobby.RejoinAsync(roomName, secret)).Token);
                }
                catch (ConnectException error) when (error.Reason is not (DisconnectReason.ServerKeyMismatch
                    or DisconnectReason.TokenRequired or DisconnectReason.ServerUnverified))
                {
                    // The lobby is out of reach too. The next attempt asks again.
                }
                catch (HawserException error)
                {
                    showError(error.Message); // The room is gone, or another host has the address.
                    client.Disconnect();
                }
            };
        }
    }
}
