using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using Hawser.Adapters;
using Hawser.StandIns;
using Hawser.Tests.Support;
using UnityEngine;

namespace Hawser.Engine.Tests
{
    /// <summary>Our public names, beside those that a game's script has in scope.</summary>
    internal static class NameTests
    {
        private static readonly string[] s_usualImports =
        {
            "System", "System.Collections", "System.Collections.Generic", "System.IO", "System.Linq", "System.Net",
            "System.Net.Sockets", "System.Text", "System.Threading", "System.Threading.Tasks",
            "UnityEngine", "UnityEngine.Events", "UnityEngine.InputSystem", "Mirror", "Unity.Netcode",
        };

        // Types of those namespaces that the stand-ins lack, and that a networking library might want for itself.
        private static readonly string[] s_alsoTaken =
        {
            "Cache", "Compression", "Grid", "Hash128", "Input", "InputAction", "InputValue", "Logger", "NetworkClient",
            "NetworkConnection", "NetworkMessage", "NetworkStatistics", "NetworkTime", "Ping", "PlayerInput",
            "Snapshot",
        };

        private static IEnumerable<Type> Ours =>
            new[] { typeof(HawserClient), typeof(HawserLoop), typeof(TransportSettings) }
                .SelectMany(type => type.Assembly.GetExportedTypes()).Where(type => !type.IsNested);

        [Test]
        internal static void NoInterfaceUsesTheNameOfAUnityMessage()
        {
            string[] methods = Ours.Where(type => type.IsInterface)
                .SelectMany(type => type.GetMethods()).Select(method => method.Name).ToArray();
            Assert.That(methods.Contains(nameof(ILockstepGame.Step)), "the interfaces were found");

            // All of Unity's other messages start with On.
            Assert.Sequence(methods.Where(name =>
                MonoBehaviour.PlainMessages.Contains(name) || name.StartsWith("On", StringComparison.Ordinal)));
        }

        [Test]
        internal static void AScriptBesideTheRunnerIsItsGame()
        {
            using var player = UnityPlayer.Start();
            Game game = new GameObject().AddComponent<Game>();
            Assert.Equal<ILockstepGame?>(game, game.gameObject.AddComponent<HawserLockstepBehaviour>().Game);
            player.RunFrame();
        }

        [Test]
        internal static void TheStandInRefusesAMessageThatTakesParameters()
        {
            using var player = UnityPlayer.Start(() => new GameObject().AddComponent<Misnamed>());
            player.RunFrame();
            Assert.Contains("Start() can not take parameters", UnityConsole.Take(LogType.Error).Single());
        }

        [Test]
        internal static void NoTypeIsAmbiguousBesideTheUsualImports()
        {
            string[] taken = new[] { typeof(object), typeof(Uri), typeof(Enumerable), typeof(MonoBehaviour) }
                .SelectMany(type => type.Assembly.GetExportedTypes())
                .Where(type => !type.IsNested && s_usualImports.Contains(type.Namespace))
                .Select(type => type.Name).Concat(s_alsoTaken).ToArray();
            Assert.That(taken.Contains("Socket") && taken.Contains("Transport"), "the other types were found");

            // A script names the namesakes of the runtime's sockets by alias, which wins over an import.
            ILookup<bool, string> ours = Ours.ToLookup(type => type.Namespace == "Hawser.Sockets", type => type.Name);
            Assert.Sequence(ours[false].Intersect(taken));
            Assert.Sequence(
                ours[true].Intersect(taken).OrderBy(name => name, StringComparer.Ordinal),
                "NetworkStream", "Socket", "SocketAsyncEventArgs", "TcpClient", "TcpListener", "UdpClient");
        }

        [SuppressMessage("Performance", "CA1812", Justification = "AddComponent makes it.")]
        private sealed class Game : MonoBehaviour, ILockstepGame
        {
            public void Begin(MatchInfo match)
            {
            }

            public void Step(Frame frame, bool isCatchUp)
            {
            }

            public ulong Checksum() => 0;
        }

        [SuppressMessage("Performance", "CA1812", Justification = "AddComponent makes it.")]
        private sealed class Misnamed : MonoBehaviour
        {
            internal void Start(MatchInfo match) => name = match.ToString();
        }
    }
}
