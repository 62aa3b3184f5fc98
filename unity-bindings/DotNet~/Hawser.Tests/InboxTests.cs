using System;
using Hawser.Dispatch;
using Hawser.Tests.Support;

namespace Hawser.Tests
{
    internal static class InboxTests
    {
        [Test]
        internal static void AReadThatThrowsDoesNotBringBackTheLastBatch()
        {
            using var endpoint = new RawEndpoint();
            using var server = new HawserServer(new EndpointSettings { Threadless = true });
            int port = server.Listen(Pair.Loopback, 0);
            int reads = 0;
            var inbox = new Inbox(batch =>
            {
                if (++reads == 2)
                {
                    throw new FormatException("from the read");
                }

                endpoint.Kick(endpoint.Connect(Pair.Loopback, port), code: (uint)reads);
                Wait.Until(() => endpoint.Poll(batch) > 0);
                return true;
            });
            uint Next() => inbox.HasNext() ? inbox.Take().Tag : default;

            Assert.Equal(1u, Next());
            Assert.Throws<FormatException>(() => Next(), "from the read");
            Assert.Equal(3u, Next());
        }
    }
}
