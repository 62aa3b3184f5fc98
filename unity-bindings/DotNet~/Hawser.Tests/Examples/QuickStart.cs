using System;
using System.Text;
using System.Threading.Tasks;

namespace Hawser.Tests.Examples
{
    /// <summary>The first example of the README and of docs/connecting.md.</summary>
    internal static class QuickStart
    {
        internal static async Task RunAsync()
        {
            using var server = new HawserServer();
            server.MessageReceived += message => server.Send(message.Peer, message.Data); // Echo.
            int port = server.Listen("127.0.0.1", 0); // 0 picks a free port.

            using var client = new HawserClient();
            client.MessageReceived += message =>
            {
                Console.WriteLine(Encoding.UTF8.GetString(message.Data));
                client.Disconnect();
            };

            await client.ConnectAsync("127.0.0.1", port);
            client.Send(Encoding.UTF8.GetBytes("Ahoy!")); // Encrypted, reliable and in order.

            while (client.IsConnected) // Your game loop. Handlers run inside Poll.
            {
                server.Poll();
                client.Poll();
                await Task.Delay(16);
            }
        }
    }
}
