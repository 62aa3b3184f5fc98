using System;
using System.IO;
using System.Reflection;
using System.Threading.Tasks;
using Hawser.Sockets;
using Hawser.StandIns;
using Hawser.Tests.Support;
using static Hawser.Tests.Editor.TestEditor;

namespace Hawser.Engine.Tests
{
    internal static class SocketLoopTests
    {
        [Test]
        internal static void AQuitWakesAReader()
        {
            using var player = UnityPlayer.Start();
            AssertWakesAReader(player.Quit);
        }

        [Test]
        internal static void ARecompileAndTheEndOfPlayWakeAReader()
        {
            using EditorHost editor = Open();
            AssertWakesAReader(editor.ReloadDomain);
            editor.EnterPlay();
            AssertWakesAReader(editor.ExitPlay);
        }

        [Test]
        internal static void AResumeTellsTheEndpointThatNobodyPolls()
        {
            using var player = UnityPlayer.Start();
            using var gateway = new HawserServer();
            using IDisposable route = Gateway.Route("game.test:7000", $"{Loopback}:{gateway.Listen(Loopback, 0)}");
            using var client = new TcpClient("game.test", 7000);
            player.RunUntil(() => gateway.Peers.Length == 1);
            int before = ChangesSeen();

            player.Pause();
            player.Resume();
            Assert.Equal(before + 1, ChangesSeen());
            gateway.Send(gateway.Peers[0], new byte[] { 7 });
            Assert.Equal(7, client.GetStream().ReadByte());
        }

        // On loopback, a network change has no effect that a gateway could see.
        private static int ChangesSeen()
        {
            const BindingFlags Hidden = BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance;
            Type set = typeof(Gateway).Assembly.GetType("Hawser.Sockets.SocketSet");
            object current = set.GetProperty("Current", Hidden).GetValue(null);
            object endpoint = set.GetProperty("Endpoint", Hidden).GetValue(current);
            return (int)typeof(RawEndpoint).GetField("_networkChangesSeen", Hidden).GetValue(endpoint);
        }

        private static void AssertWakesAReader(Action happening)
        {
            using var gateway = new HawserServer();
            using IDisposable route = Gateway.Route("game.test:7000", $"{Loopback}:{gateway.Listen(Loopback, 0)}");
            using var client = new TcpClient("game.test", 7000);
            NetworkStream stream = client.GetStream();
            Task reader = Task.Run(stream.ReadByte);
            Assert.That(!reader.Wait(30), "the reader waits");

            happening();
            Assert.Faults<IOException>(reader);
            Assert.That(!client.Connected, "the socket is closed");
        }
    }
}
