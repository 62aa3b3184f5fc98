using System;
using System.Collections.Concurrent;
using System.ComponentModel;
using System.Diagnostics;
using System.Text.RegularExpressions;
using System.Threading.Tasks;

namespace Hawser.Demo
{
    /// <summary>A server command of <c>hawser-cli</c>, as a child process.</summary>
    internal sealed class CliProcess : IDisposable
    {
        private const string PathVariable = "HAWSER_CLI";

        private static readonly TimeSpan s_patience = TimeSpan.FromSeconds(10);

        private readonly ConcurrentQueue<string> _log = new();
        private readonly object _disposal = new();
        private Process? _process;
        private string? _listening;

        internal string Log => string.Join(Environment.NewLine, _log);

        /// <summary>Returns once it is listening.</summary>
        internal void Start(string arguments)
        {
            string program = Environment.GetEnvironmentVariable(PathVariable) ?? throw new DemoException(
                $"{PathVariable} must hold the path of hawser-cli. `cargo xtask demo` sets it.");

            // A signal skips Dispose, and a server that outlived the demo would run for ever.
            AppDomain.CurrentDomain.ProcessExit += (_, _) => Dispose();
            Console.CancelKeyPress += (_, _) => Dispose();

            _process = Launch(program, arguments);
            _process.ErrorDataReceived += (_, line) => _log.Enqueue(line.Data ?? "");
            _process.BeginErrorReadLine();
            Task<string?> first = _process.StandardOutput.ReadLineAsync();
            _listening = first.Wait(s_patience)
                ? first.Result
                : throw new DemoException($"The server was not listening after {s_patience.TotalSeconds} s.");
        }

        /// <summary>A value from its <c>listening</c> line.</summary>
        internal string Field(string name)
        {
            Match field = Regex.Match(_listening ?? "", $@"^listening\b.* {name}=(\S+)");
            return field.Success
                ? field.Groups[1].Value
                : throw new DemoException($"The server did not name its {name}. It printed \"{_listening}\".");
        }

        internal int Port(string name) => new Uri($"udp://{Field(name)}").Port;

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
            }
        }

        private static Process Launch(string program, string arguments)
        {
            var start = new ProcessStartInfo(program)
            {
                // Mono ignores ArgumentList.
                Arguments = arguments,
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
