using System.Threading.Tasks;

namespace Hawser.Tests.Examples
{
    /// <summary>The lobby's examples in docs/lockstep-hosting.md.</summary>
    internal static class LobbyGuide
    {
        internal static string Open(LockstepHost host, string bindAddress, string hostName, int port)
        {
            port = host.Listen(bindAddress, port);
            host.OpenLobby();
            string address = $"{hostName}:{port}#{host.PublicKey}"; // Give this to the players.
            return address;
        }

        internal static async Task JoinAsync(LockstepClient client, string address)
        {
            var lobby = new LobbyClient(address);
            await client.JoinAsync(await lobby.JoinOrCreateAsync("harbour"));
        }
    }
}
