using System;
using System.Diagnostics;
using System.Threading;
using System.Threading.Tasks;

namespace Hawser.Demo.BadLink
{
    /// <summary>A server and a client stream reliable messages to each other over a lossy, slow link.</summary>
    internal sealed class BadLinkDemo : IDisposable
    {
        private const int MessagesPerSecond = 120;
        private const int MessageCount = 5 * MessagesPerSecond;

        private static readonly TimeSpan s_patience = TimeSpan.FromSeconds(12);

        private readonly HawserServer _server = new();
        private readonly HawserClient _client = new();
        private readonly SimulatedLink _link = new() { Delay = TimeSpan.FromMilliseconds(50), Loss = 0.10 };
        private readonly NumberedStream _up = new("client to server", MessageCount);
        private readonly NumberedStream _down = new("server to client", MessageCount);
        private readonly Stopwatch _clock = new();
        private Peer _player;
        private Disconnection? _farewell;

        private BadLinkDemo()
        {
            _server.Connected += connection => _player = connection.Peer;
            _server.MessageReceived += message => _up.Check(message.Data);
            _server.Disconnected += disconnection => _farewell = disconnection;

            _client.MessageReceived += message => _down.Check(message.Data);
            _client.SimulateLink(_link);
        }

        private bool IsRunning => _farewell is null && _clock.Elapsed < s_patience;

        /// <returns>Whether every message arrived once and in order.</returns>
        internal static async Task<bool> RunAsync()
        {
            using var demo = new BadLinkDemo();
            await demo.ConnectAsync();
            demo.Play();
            return demo.Finish();
        }

        public void Dispose()
        {
            _client.Dispose();
            _server.Dispose();
        }

        private async Task ConnectAsync()
        {
            int port = _server.Listen("127.0.0.1", 0);
            Report.Introduce(port, _link);

            _clock.Start();
            await _client.ConnectAsync("127.0.0.1", port, new ConnectOptions { ServerKey = _server.PublicKey });
            Report.Connected(_clock.Elapsed);
        }

        /// <summary>A game loop: poll, update, flush.</summary>
        private void Play()
        {
            var progress = new Progress(_up, _down);
            _clock.Restart();
            while (IsRunning && !(_up.IsComplete && _down.IsComplete))
            {
                _server.Poll();
                _client.Poll();

                SendWhatIsDue();
                progress.Show(_clock.Elapsed, _client.GetStats());

                _server.Flush();
                _client.Flush();
                Thread.Sleep(1);
            }

            Report.Latencies(_link, _up, _down);
            Report.Stats(_client.GetStats(), _server.GetStats());
        }

        /// <summary>A message that is not accepted is offered again in the next frame.</summary>
        private void SendWhatIsDue()
        {
            int due = Math.Min(MessageCount, (int)(_clock.Elapsed.TotalSeconds * MessagesPerSecond));
            while (_up.Sent < due && _client.Send(_up.Next()) == SendResult.Queued)
            {
                _up.CountSent();
            }

            while (_down.Sent < due && _server.Send(_player, _down.Next()) == SendResult.Queued)
            {
                _down.CountSent();
            }
        }

        /// <summary>Polling until the connection has ended gives a late duplicate its chance to be caught.</summary>
        private bool Finish()
        {
            _client.Disconnect("Thanks for the game.");
            while (IsRunning)
            {
                HawserEndpoint.PollAll();
                Thread.Sleep(1);
            }

            Report.Verdict(_farewell, _up, _down);
            return _up.Fault is null && _down.Fault is null;
        }
    }
}
