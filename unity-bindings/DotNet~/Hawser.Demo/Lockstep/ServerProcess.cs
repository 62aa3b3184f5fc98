using System;
using System.Collections.Concurrent;
using System.ComponentModel;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using System.Threading.Tasks;

namespace Hawser.Demo.Lockstep
{
    /// <summary><c>hawser-cli serve</c> on loopback, as a child process that records into a temporary folder.</summary>
    internal sealed class ServerProcess : IDisposable
    {
        internal const string Host = "127.0.0.1";

        private const string PathVariable = "HAWSER_CLI";

        private static readonly TimeSpan s_patience = TimeSpan.FromSeconds(10);

        private readonly string _replays = Path.Combine(Path.GetTempPath(), $"hawser-demo-{Guid.NewGuid():N}");
        private readonly ConcurrentQueue<string> _log = new();
        private readonly object _disposal = new();
        private Process? _process;

        internal int LobbyPort { get; private set; }

        internal string Log => string.Join(Environment.NewLine, _log);

        /// <summary>The path of the match's recording, once there is one.</summary>
        internal string? Replay => Directory.EnumerateFiles(_replays, "*.replay").FirstOrDefault();

        internal void Start()
        {
            string program = Environment.GetEnvironmentVariable(PathVariable) ?? throw new DemoException(
                $"{PathVariable} must hold the path of hawser-cli. `cargo xtask demo lockstep` sets it.");

            // A signal skips Dispose, and a server that outlived the demo would run for ever.
            AppDomain.CurrentDomain.ProcessExit += (_, _) => Dispose();
            Console.CancelKeyPress += (_, _) => Dispose();

            Directory.CreateDirectory(_replays);
            _process = Launch(program);
            _process.ErrorDataReceived += (_, line) => _log.Enqueue(line.Data ?? "");
            _process.BeginErrorReadLine();
            LobbyPort = ReadLobbyPort(_process.StandardOutput);
        }

        internal void CheckRunning()
        {
            lock (_disposal)
            {
                if (_process?.HasExited != false)
                {
                    throw new DemoException("The server has stopped.");
                }
            }
        }

        public void Dispose()
        {
            lock (_disposal)
            {
                if (_process?.HasExited == false)
                {
                    _process.Kill();
                }

                // This also reads the log to its end.
                _process?.WaitForExit();
                _process?.Dispose();
                _process = null;
                if (Directory.Exists(_replays))
                {
                    Directory.Delete(_replays, recursive: true);
                }
            }
        }

        private static int ReadLobbyPort(StreamReader output)
        {
            Task<string?> line = output.ReadLineAsync();
            if (!line.Wait(s_patience))
            {
                throw new DemoException($"The server was not listening after {s_patience.TotalSeconds} s.");
            }

            Match lobby = Regex.Match(line.Result ?? "", @"^listening .*\blobby=\S+:(\d+)");
            return lobby.Success
                ? int.Parse(lobby.Groups[1].Value, CultureInfo.InvariantCulture)
                : throw new DemoException($"The server did not name its lobby. It printed \"{line.Result}\".");
        }

        private Process Launch(string program)
        {
            var start = new ProcessStartInfo(program)
            {
                // Mono ignores ArgumentList.
                Arguments = $"serve --listen {Host}:0 --lobby {Host}:0 --replays \"{_replays}\"",
                RedirectStandardOutput = true,
                RedirectStandardError = true,
                UseShellExecute = false,
            };
            try
            {
                return Process.Start(start)!;
            }
            catch (Win32Exception error)
            {
                throw new DemoException($"{program} could not be started: {error.Message}");
            }
        }
    }
}
