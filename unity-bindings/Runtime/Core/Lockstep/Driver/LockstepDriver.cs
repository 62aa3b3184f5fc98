#nullable enable

using System;
using System.Diagnostics.CodeAnalysis;
using System.Threading;
using System.Threading.Tasks;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>Steps a game through a client's frames at an even pace, and catches up when it is behind.</summary>
    /// <remarks>
    /// Make it before the client joins, and call <see cref="Update(TimeSpan)"/> once for each rendered frame. It is for
    /// one thread, which must be the only one that polls the client.
    /// </remarks>
    public sealed class LockstepDriver : IDisposable
    {
        /// <summary>The host does not compare the checksums of older frames.</summary>
        private const int MaxChecksumAge = 1024;

        /// <summary>Keeps the arrival of a long history from stalling one rendered frame.</summary>
        private const int EventsPerUpdate = 1024;

        [SuppressMessage("Usage", "CA2213", Justification = "The game owns the client.")]
        private readonly LockstepClient _client;
        private readonly ILockstepGame _game;
        private readonly FrameQueue _waiting = new FrameQueue();
        private readonly FrameReader _reader = new FrameReader();
        private FramePacer? _pacer;
        private MatchEnding? _ending;
        private int _received;
        private int _newest;
        private bool _mustStartGame;
        private bool _isUpdating;
        private bool _isDisposed;
        private TimeSpan _jitterBuffer = TimeSpan.FromMilliseconds(30);
        private int _maxStepsPerUpdate = 64;
        private int _checksumInterval = 15;
        private double _replaySpeed = 1;

        /// <summary>Makes a driver for every match that the client starts from now on.</summary>
        public LockstepDriver(LockstepClient client, ILockstepGame game)
        {
            _client = Check.NotNull(client, nameof(client));
            _game = Check.NotNull(game, nameof(game));
            client.MatchStarted += OnMatchStarted;
            client.FrameReceived += OnFrame;
            client.MatchEnded += OnMatchEnded;
        }

        /// <summary>The match is over, and the game has stepped its last frame.</summary>
        public event Action<MatchEnding>? MatchEnded;

        /// <summary>The match being played, or null until one has started.</summary>
        public MatchInfo? Match { get; private set; }

        /// <summary>The number of the last frame that the game has stepped.</summary>
        public int CurrentFrame { get; private set; }

        /// <summary>
        /// How many frames the server is known to have that the game has not stepped. In a replay, how many are left.
        /// </summary>
        public int FramesBehind => _newest - CurrentFrame;

        /// <summary>Whether the last update left frames that were due, as it does for a while after a rejoin.</summary>
        public bool IsCatchingUp => _pacer?.IsCatchingUp ?? false;

        /// <summary>Whether <see cref="MatchEnded"/> has been raised for this match.</summary>
        public bool HasEnded { get; private set; }

        /// <summary>
        /// From 0 to 1: how far to draw things from where they were before the last step to where they are now.
        /// </summary>
        public float Interpolation => _pacer?.Interpolation ?? 0;

        /// <summary>
        /// How much later than the latest of recent frames one may arrive without a stall. It adds as much delay. The
        /// default is 30 ms, and zero steps each frame as soon as it has arrived.
        /// </summary>
        public TimeSpan JitterBuffer
        {
            get => _jitterBuffer;
            set => _jitterBuffer = Check.NotNegative(value, nameof(JitterBuffer));
        }

        /// <summary>The most frames to step in one update, so that rendering goes on. The default is 64.</summary>
        public int MaxStepsPerUpdate
        {
            get => _maxStepsPerUpdate;
            set => _maxStepsPerUpdate = Check.Positive(value, nameof(MaxStepsPerUpdate));
        }

        /// <summary>
        /// A checksum is reported for each frame whose number is a multiple of this, so every player must use the same.
        /// The default is 15, and 0 reports none.
        /// </summary>
        public int ChecksumInterval
        {
            get => _checksumInterval;
            set => _checksumInterval = (int)Check.NotNegative(value, nameof(ChecksumInterval));
        }

        /// <summary>
        /// How fast a replay plays: 1 is as it happened, 0 pauses, and infinity is as fast as
        /// <see cref="MaxStepsPerUpdate"/> allows.
        /// </summary>
        public double ReplaySpeed
        {
            get => _replaySpeed;
            set => _replaySpeed = value >= 0
                ? value
                : throw new ArgumentOutOfRangeException(
                    nameof(ReplaySpeed), $"{nameof(ReplaySpeed)} is {value}, but must be 0 or more.");
        }

        private int Resumable => Match is { IsReplay: false } ? _received : 0;

        /// <summary>Polls the client, and steps the frames that have become due.</summary>
        /// <remarks>
        /// If the game throws, so does this, and that frame is not stepped again. A call from inside another, or after
        /// <see cref="Dispose"/>, does nothing.
        /// </remarks>
        /// <param name="elapsed">The real time since the last call.</param>
        /// <returns>The number of frames stepped.</returns>
        public int Update(TimeSpan elapsed)
        {
            Check.NotNegative(elapsed, nameof(elapsed));
            if (_isUpdating || _isDisposed)
            {
                return 0;
            }

            _isUpdating = true;
            try
            {
                _client.Poll(Math.Max(EventsPerUpdate, MaxStepsPerUpdate));
                return Match is null || _isDisposed ? 0 : Advance(Match, _pacer!, elapsed);
            }
            finally
            {
                _isUpdating = false;
            }
        }

        /// <summary>The same as <see cref="Update(TimeSpan)"/>, for an engine's unscaled time in seconds.</summary>
        public int Update(double elapsedSeconds) =>
            Update(TimeSpan.FromTicks((long)(elapsedSeconds * TimeSpan.TicksPerSecond)));

        /// <summary>Returns to the match on a new connection. The game goes on from the frame it has.</summary>
        /// <remarks>It ends any old connection. With nothing of that match, it joins from the first frame.</remarks>
        /// <param name="invitation">From <see cref="LobbyClient.RejoinAsync"/>.</param>
        /// <param name="cancellationToken">Gives up the join.</param>
        /// <exception cref="ConnectException">The host refused the token or never answered.</exception>
        public Task RejoinAsync(Invitation invitation, CancellationToken cancellationToken = default)
        {
            int resumeFrom = Check.NotNull(invitation, nameof(invitation)).RoomId == Match?.RoomId ? Resumable : 0;
            _client.Disconnect();
            return _client.JoinAsync(invitation, resumeFrom, cancellationToken);
        }

        /// <summary>Returns to the match on a new connection. The game goes on from the frame it has.</summary>
        /// <remarks>It ends any old connection. With no match so far, it joins from the first frame.</remarks>
        /// <param name="host">A host name or an IP address.</param>
        /// <param name="port">The host's UDP port.</param>
        /// <param name="token">A fresh token for the same room.</param>
        /// <param name="cancellationToken">Gives up the join.</param>
        /// <exception cref="ConnectException">The host refused the token or never answered.</exception>
        public Task RejoinAsync(
            string host, int port, ConnectToken token, CancellationToken cancellationToken = default)
        {
            _client.Disconnect();
            return _client.JoinAsync(host, port, token, Resumable, cancellationToken);
        }

        /// <summary>Stops driving the game, and leaves the client as it is.</summary>
        public void Dispose()
        {
            _isDisposed = true;
            _client.MatchStarted -= OnMatchStarted;
            _client.FrameReceived -= OnFrame;
            _client.MatchEnded -= OnMatchEnded;
            _waiting.Clear();
        }

        private int Advance(MatchInfo match, FramePacer pacer, TimeSpan elapsed)
        {
            if (_mustStartGame)
            {
                // The time before the start is not the match's.
                (_mustStartGame, elapsed) = (false, TimeSpan.Zero);
                _game.Start(match);
            }

            int available = Math.Min(_received - CurrentFrame, MaxStepsPerUpdate);
            int due = match.IsReplay
                ? pacer.PaceReplay(elapsed, available, ReplaySpeed)
                : pacer.PaceLive(elapsed, FramesBehind, available, JitterBuffer);

            // From inside a step the game may dispose of the driver, or poll its way into another match.
            int steps = 0;
            while (steps < due && !_isDisposed && !_mustStartGame)
            {
                steps++;
                Step(match, isCatchUp: steps < due || pacer.IsCatchingUp);
            }

            if (_ending != null && CurrentFrame >= _ending.LastFrame && !HasEnded && !_isDisposed)
            {
                HasEnded = true;
                MatchEnded?.Invoke(_ending);
            }

            return steps;
        }

        private void Step(MatchInfo match, bool isCatchUp)
        {
            int number = ++CurrentFrame;
            _game.Step(_reader.Read(_waiting.Dequeue()), isCatchUp);
            bool isCompared = match.Seat.HasValue && FramesBehind < MaxChecksumAge && !_mustStartGame;
            if (isCompared && ChecksumInterval > 0 && number % ChecksumInterval == 0)
            {
                _client.ReportChecksum(number, _game.Checksum());
            }
        }

        private void OnMatchStarted(MatchInfo match)
        {
            bool goesOn = match.RoomId == Match?.RoomId && match.ResumedFrom > 0 && match.ResumedFrom <= Resumable;
            Match = match;
            if (!goesOn)
            {
                _waiting.Clear();
                _pacer = new FramePacer(match.Settings.Tick);
                CurrentFrame = _received = _newest = match.ResumedFrom;
                (_ending, HasEnded, _mustStartGame) = (null, false, true);
            }
        }

        private void OnFrame(Frame frame)
        {
            // After a rejoin, the old connection's last frames can come again on the new one.
            if (Match != null && frame.Number == _received + 1)
            {
                _waiting.Enqueue(frame.Payload);
                _received = frame.Number;
                _newest = Math.Max(_newest, frame.Newest);
            }
        }

        private void OnMatchEnded(MatchEnding ending) => _ending = Match is null ? null : ending;
    }
}
