using System;
using System.IO;
using System.Linq;

namespace Hawser.Demo.Lockstep
{
    /// <summary><c>hawser-cli serve</c> on loopback, recording into a temporary folder.</summary>
    internal sealed class ServerProcess : IDisposable
    {
        internal const string Host = "127.0.0.1";

        private readonly string _replays = Path.Combine(Path.GetTempPath(), $"hawser-demo-{Guid.NewGuid():N}");
        private readonly CliProcess _process = new();
        private readonly object _disposal = new();

        internal int LobbyPort => _process.Port("lobby");

        internal string Log => _process.Log;

        /// <summary>The path of the match's recording, once there is one.</summary>
        internal string? Replay => Directory.EnumerateFiles(_replays, "*.replay").FirstOrDefault();

        internal void Start()
        {
            // A signal skips Dispose.
            AppDomain.CurrentDomain.ProcessExit += (_, _) => Dispose();
            Console.CancelKeyPress += (_, _) => Dispose();

            Directory.CreateDirectory(_replays);
            _process.Start($"serve --listen {Host}:0 --lobby {Host}:0 --replays \"{_replays}\"");
        }

        internal void CheckRunning() => _process.CheckRunning();

        public void Dispose()
        {
            _process.Dispose();
            lock (_disposal)
            {
                if (Directory.Exists(_replays))
                {
                    Directory.Delete(_replays, recursive: true);
                }
            }
        }
    }
}
