using System;
using System.Threading;
using Hawser.Tests.Support;

namespace Hawser.Tests
{
    internal static class ClockTests
    {
        [Test]
        internal static void AConnectedClientEstimatesItsServersClock()
        {
            using var server = new HawserServer();
            int port = server.Listen("127.0.0.1", 0);

            // The client's own clock must be too far off to pass for the server's.
            Thread.Sleep(300);
            using var client = new HawserClient();
            Assert.Equal(null, client.GetServerClock());
            client.Connect("127.0.0.1", port);

            Wait.Until(
                () => client.GetServerClock() is TimeSpan estimate
                    && (server.GetClock() - estimate).Duration() < TimeSpan.FromMilliseconds(100),
                client,
                server);
            Assert.That(server.GetClock() >= TimeSpan.FromMilliseconds(300), "the clock runs from the making");

            client.Dispose();
            Assert.Equal((null, TimeSpan.Zero), (client.GetServerClock(), client.GetClock()));
        }
    }
}
