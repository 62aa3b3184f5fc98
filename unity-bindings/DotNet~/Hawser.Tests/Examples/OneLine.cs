using System.Net.Sockets;
using TcpClient = Hawser.Sockets.TcpClient;

namespace Hawser.Tests.Examples
{
    /// <summary>The two lines that the README and the migration guide open with.</summary>
    internal static class OneLine
    {
        internal static TcpClient Create()
        {
            Hawser.Sockets.Gateway.Route("game.example.com:7000", "game.example.com:7777#KEY");
            return new TcpClient(AddressFamily.InterNetwork);
        }
    }
}
