using System;
using System.Collections.Generic;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class CarrierTests
    {
        [Test]
        internal static void AServerWhoseTcpPortIsTakenSaysSoAndGoesOnWithUdp()
        {
            using var squatter = new CommandServer();
            using var server = new HawserServer();
            using var client = new HawserClient();
            var causes = new List<string>();
            server.UdpOnly += causes.Add;
            int port = server.Listen(Loopback, squatter.Listen(Loopback, 0));
            client.Connect(Loopback, port);
            Wait.Until(() => client.IsConnected && server.Peers.Length == 1, server, client);

            Assert.Equal(1, causes.Count);
            Assert.Contains($"TCP port {port}", causes[0]);
            Assert.Equal(Carrier.Udp, client.GetServerInfo()!.Carrier);
        }

        [Test]
        internal static void TheCommandWireIsOnPlainTcpAndHasNoChoice()
        {
            using var duo = new Duo<CommandServer, CommandClient>(() => new(), () => new()).Connect();
            Assert.Equal(Carrier.Tcp, duo.Server.GetPeerInfo(duo.Player)!.Carrier);
            Assert.Refused(
                HawserStatus.Unsupported,
                "no choice of carrier",
                () => new CommandClient(new CommandSettings { Carrier = CarrierChoice.WebSocket }).Dispose());
        }

        [Test]
        internal static void OriginsThatDoNotFitAreRefusedAndNotCutShort()
        {
            var settings = new EndpointSettings { AllowedOrigins = "https://" + new string('a', 1011) };
            new HawserServer(settings).Dispose();
            Assert.Throws<ArgumentException>(() => settings.AllowedOrigins += "a", "1019 bytes");
            Assert.Throws<ArgumentException>(() => settings.AllowedOrigins = "a\0b", "NUL");
        }
    }
}
