#nullable enable

using System;
using Hawser.Dispatch;
using Hawser.Interop;
using static Hawser.Interop.NativeMethods;

namespace Hawser
{
    // The roster, messages within the room, and the result.
    public sealed unsafe partial class LockstepClient
    {
        private const string FrameAhead =
            "the client has not had that frame. With prediction, report from Step, or wait for ConfirmedFrame";

        private readonly HandlerList<RoomMessageHandler> _roomMessageReceived = new();
        private readonly object _roomGate = new object();
        private Choices _choices = new Choices(Peer.None);
        private Report? _report;

        /// <summary>The newest frame of <see cref="Match"/> that the game has been given, on any connection.</summary>
        private int _newestFrame;
        private bool _hasHadFrame;
        private volatile bool _hasMatchEnded;

        /// <summary>The client has entered a room that waits for its match, or something in it has changed.</summary>
        /// <remarks>Quick changes share one event. A player whose coming starts the match gets none.</remarks>
        public event Action<Roster>? RosterChanged;

        /// <summary>A player has sent a message to the whole room, or to this seat.</summary>
        public event RoomMessageHandler? RoomMessageReceived
        {
            add => _roomMessageReceived.Add(value);
            remove => _roomMessageReceived.Remove(value);
        }

        /// <summary>The room as it stands, or null unless the client is in one that waits for its match.</summary>
        public Roster? Roster =>
            _choices is var choices && choices.Peer == Server && IsConnected ? choices.Roster : null;

        /// <summary>Why the latest call to the room did nothing, in words for a log, or null if it was queued.</summary>
        public string? LastRefusal { get; private set; }

        /// <summary><see cref="Match"/>, until a frame or the end comes after its start.</summary>
        internal MatchInfo? UnplayedMatch => _hasHadFrame || _hasMatchEnded ? null : Match;

        /// <summary>Says whether this player is ready, before the start.</summary>
        /// <remarks>
        /// A change of the room's data makes everyone unready. After a reconnect or a rejoin the client says it again,
        /// unless that data has changed. Calls to the room share a limit of 10 a second, after a burst of 32.
        /// </remarks>
        public InputResult SetReady(bool isReady = true)
        {
            lock (_roomGate)
            {
                Peer peer = Server;
                int status = hawser_set_ready(Raw.Handle, (uint)peer.Id, isReady ? 1u : 0);

                // The library can know of a lost link before the event has been polled.
                InputResult result = Answer(status, canWait: Roster?.Seat != null);
                if (result == InputResult.Queued)
                {
                    ChoicesOn(peer).SetReady(isReady);
                }

                return result;
            }
        }

        /// <summary>Replaces the game's data for this player's seat, such as its hero, before the start.</summary>
        /// <remarks>It outlasts a reconnect or a rejoin. Data that a <see cref="MatchPass"/> sets is fixed.</remarks>
        /// <exception cref="HawserException">It is over <see cref="RoomOptions.MaxSeatDataSize"/>.</exception>
        public InputResult SetSeatData(ReadOnlySpan<byte> data)
        {
            lock (_roomGate)
            {
                fixed (byte* bytes = Check.Size(data, RoomOptions.MaxSeatDataSize, "seat's data"))
                {
                    Peer peer = Server;
                    int status = hawser_set_seat_data(Raw.Handle, (uint)peer.Id, bytes, (uint)data.Length);
                    InputResult result = Answer(status, canWait: IsReconnecting && Roster?.Seat != null);

                    // A loss that has not been polled looks like data that a pass has fixed. A repeat suits both.
                    if (result == InputResult.Queued || (result == InputResult.NotPlaying && Roster?.Seat != null))
                    {
                        ChoicesOn(peer).SeatData = data.ToArray();
                    }

                    return result;
                }
            }
        }

        /// <summary>Replaces the game's data for the room, such as the map, before the start.</summary>
        /// <remarks>Only the <see cref="Roster.Leader"/> may. A change makes everyone unready.</remarks>
        /// <exception cref="HawserException">It is over <see cref="RoomOptions.MaxRoomDataSize"/>.</exception>
        public InputResult SetRoomData(ReadOnlySpan<byte> data)
        {
            lock (_roomGate)
            {
                fixed (byte* bytes = Check.Size(data, RoomOptions.MaxRoomDataSize, "room's data"))
                {
                    Peer peer = Server;
                    int status = hawser_set_room_data(Raw.Handle, (uint)peer.Id, bytes, (uint)data.Length);
                    InputResult result = Answer(status, canWait: Roster?.IsLeader == true);
                    if (result == InputResult.Queued)
                    {
                        ChoicesOn(peer).RoomData = data.ToArray();
                    }

                    return result;
                }
            }
        }

        /// <summary>Sends a reliable message to everyone in the room, this player and the spectators too.</summary>
        /// <remarks>
        /// It works before, during and after the match. It is in no frame and no replay, so it must not affect the
        /// game's state. Spectators cannot send. Whoever is not connected when the host passes it on misses it. It
        /// reaches delayed spectators late, within the limit of <see cref="LockstepSettings.SpectatorDelay"/>.
        /// </remarks>
        /// <exception cref="HawserException">It is over <see cref="RoomMessage.MaxSize"/>.</exception>
        public InputResult SendToRoom(ReadOnlySpan<byte> data)
        {
            fixed (byte* bytes = data)
            {
                return Answer(hawser_send_to_room(Raw.Handle, (uint)Server.Id, bytes, (uint)data.Length));
            }
        }

        /// <summary>Sends a reliable message to some seats, such as a team's. Name your own to get it too.</summary>
        /// <inheritdoc cref="SendToRoom"/>
        public InputResult SendToSeats(SeatSet seats, ReadOnlySpan<byte> data)
        {
            fixed (byte* bytes = data)
            {
                return Answer(hawser_send_to_seats(Raw.Handle, (uint)Server.Id, seats.Bits, bytes, (uint)data.Length));
            }
        }

        /// <summary>Reports how the match came out. It ends once most players agree, or all have reported.</summary>
        /// <remarks>
        /// Call it once, and stay until <see cref="MatchEnded"/>. If the connection is lost, before the call or after,
        /// the client sends the report when it has reconnected or rejoined. A later report replaces this one.
        /// From a predicted step it sends nothing, and the driver runs that step again once its frame is confirmed.
        /// </remarks>
        /// <param name="frame">The confirmed frame in which the game was decided. All must name the same.</param>
        /// <param name="data">The game's own bytes, which must be the same for every player too.</param>
        /// <exception cref="HawserException">They are over <see cref="MatchResult.MaxSize"/>.</exception>
        public InputResult ReportResult(int frame, ReadOnlySpan<byte> data)
        {
            Check.NotNegative(frame, nameof(frame));
            Check.Size(data, MatchResult.MaxSize, "result");
            lock (_roomGate)
            {
                if (Match?.Seat is null || _hasMatchEnded)
                {
                    return Refuse(InputResult.NotPlaying, "the client has no seat in a match that is under way");
                }

                if (Stepper.IsInPredictedStep)
                {
                    return Answer(HAWSER_OK);
                }

                var report = new Report(frame, data.ToArray());
                InputResult result = Answer(Send(report), canWait: frame <= _newestFrame && !IsDisposed);
                _report = result == InputResult.Queued ? report : _report;
                return result == InputResult.NotPlaying && frame > _newestFrame ? Refuse(result, FrameAhead) : result;
            }
        }

        private Choices ChoicesOn(Peer peer) =>
            _choices = _choices.Peer == peer ? _choices : new Choices(peer, _choices);

        private void OnRoster(Peer peer, Roster roster)
        {
            lock (_roomGate)
            {
                // Whatever match the client had, it has gone on to a room that has none.
                (_report, _hasMatchEnded) = (null, true);
                Choices choices = ChoicesOn(peer);
                choices.HandleRoster(roster);
                if (choices.MustRepeat && peer == Server)
                {
                    Repeat(choices);
                }
            }

            Handlers.Raise(RosterChanged, roster);
        }

        private void Repeat(Choices choices)
        {
            choices.MustRepeat = false;
            if (choices.SeatData is byte[] seatData)
            {
                SetSeatData(seatData);
            }

            if (choices.RoomData is byte[] roomData)
            {
                SetRoomData(roomData);
            }

            if (choices.IsReady is bool isReady)
            {
                SetReady(isReady);
            }
        }

        private void OnRoomMessage(in Message message) =>
            Handlers.Raise(_roomMessageReceived, message, 0, (handler, each, _) => handler(new RoomMessage(each)));

        private void OnReconnect(Peer peer)
        {
            lock (_roomGate)
            {
                ChoicesOn(peer).MustRepeat = true;
            }
        }

        private void OnMatchStarted(Peer peer, MatchInfo match)
        {
            lock (_roomGate)
            {
                bool goesOn = Match?.IsSameSeatAs(match) == true;
                (Match, _matchPeerId, _hasMatchEnded) = (match, peer.Id, false);
                _choices = new Choices(peer);
                _report = goesOn && _report != null ? new Report(_report.Frame, _report.Data) : null;
                _newestFrame = goesOn ? _newestFrame : 0;
                OnFrame(match.ResumedFrom);
                _hasHadFrame = false;
            }
        }

        // A host takes a report only of a frame that this connection has had.
        private void OnFrame(int number)
        {
            lock (_roomGate)
            {
                (_newestFrame, _hasHadFrame) = (Math.Max(_newestFrame, number), true);
                if (_report is { IsSent: false } report && report.Frame <= number)
                {
                    Send(report);
                }
            }
        }

        private int Send(Report report)
        {
            fixed (byte* bytes = report.Data)
            {
                int status = hawser_report_result(
                    Raw.Handle, (uint)_matchPeerId, (uint)report.Frame, bytes, (uint)report.Data.Length);
                report.IsSent = status == HAWSER_OK;
                return status;
            }
        }

        /// <param name="status">What the library said.</param>
        /// <param name="canWait">Whether the client will make the call again once it is back in its room.</param>
        private InputResult Answer(int status, bool canWait = false)
        {
            switch (status)
            {
                case HAWSER_OK:
                case HAWSER_ERR_NOT_PLAYING or HAWSER_ERR_UNKNOWN_PEER when canWait:
                    LastRefusal = null;
                    return InputResult.Queued;
                case HAWSER_ERR_QUEUE_FULL:
                    return Refuse(InputResult.QueueFull, "the room takes 10 calls a second, after a burst of 32");
                case HAWSER_ERR_NOT_PLAYING or HAWSER_ERR_UNSUPPORTED:
                    return Refuse(InputResult.NotPlaying, NativeText.Read(hawser_last_error));
                default:
                    Raw.Found(status);
                    return Refuse(InputResult.NotPlaying, "the client is not connected");
            }
        }

        private InputResult Refuse(InputResult result, string cause)
        {
            LastRefusal = cause;
            return result;
        }
    }
}
