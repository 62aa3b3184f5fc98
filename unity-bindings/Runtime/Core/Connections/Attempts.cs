#nullable enable

using System;
using System.Collections.Generic;

namespace Hawser
{
    /// <summary>A client's connects whose <c>Disconnected</c> event has not been raised yet, oldest first.</summary>
    /// <remarks>Only the newest can be active. Any thread may call it, and it runs none of the game's code.</remarks>
    internal sealed class Attempts
    {
        private readonly RawEndpoint _endpoint;
        private readonly List<Attempt> _unfinished = new List<Attempt>();
        private Attempt? _latest;
        private bool _latestIsAwaited;
        private volatile int _peerId;
        private volatile int _heardPeerId;

        internal Attempts(RawEndpoint endpoint) => _endpoint = endpoint;

        /// <summary>The peer of the latest connect. Sends read it, so it takes no lock.</summary>
        internal Peer Peer => new Peer(_peerId);

        internal ConnectionState State
        {
            get
            {
                lock (_unfinished)
                {
                    return _latest?.State ?? ConnectionState.Disconnected;
                }
            }
        }

        /// <summary>Whether this is the latest connect, and the game has not ended it. It takes no lock.</summary>
        internal bool IsHeard(Peer peer) => peer.Id == _heardPeerId;

        internal Attempt Start(Func<Peer> dial, bool awaited)
        {
            lock (_unfinished)
            {
                if (_latest is { IsActive: true } && !_endpoint.IsDisposed)
                {
                    throw new InvalidOperationException(
                        "The client is already connecting or connected. Call Disconnect first.");
                }

                _latest = new Attempt(dial());
                _latestIsAwaited = awaited;
                _peerId = _heardPeerId = _latest.Peer.Id;
                _unfinished.Add(_latest);
                return _latest;
            }
        }

        internal void Disconnect(string? text, uint code)
        {
            lock (_unfinished)
            {
                if (_latest is { IsActive: true })
                {
                    _endpoint.Disconnect(_latest.Peer, text, code);
                    _heardPeerId = 0;
                    string words = string.IsNullOrEmpty(text) ? HawserLibrary.Describe(DisconnectReason.Closed) : text!;
                    _latest.MarkDisconnecting(new Disconnection(_latest.Peer, DisconnectReason.Closed, code, words));
                }
            }
        }

        internal bool IsPending(Attempt attempt)
        {
            lock (_unfinished)
            {
                return attempt.State == ConnectionState.Connecting;
            }
        }

        internal void Cancel(Attempt attempt)
        {
            lock (_unfinished)
            {
                if (IsPending(attempt))
                {
                    Disconnect(text: null, code: 0);
                }
            }
        }

        /// <summary>Learns how an awaited connect went, without waiting for the events to be raised.</summary>
        internal void SettleAwaited(EventBatch batch)
        {
            lock (_unfinished)
            {
                for (int index = 0; index < batch.Count && _latestIsAwaited && IsPending(_latest!); index++)
                {
                    RawEvent raw = batch[index];
                    if (raw.Peer == Peer && raw.Kind == EventKind.Connected)
                    {
                        _latest!.MarkConnected();
                    }
                    else if (raw.Peer == Peer && raw.Kind == EventKind.Disconnected)
                    {
                        _latest!.MarkDisconnected(raw.ToDisconnection());
                    }
                }
            }
        }

        /// <returns>False if that connect is finished already.</returns>
        internal bool MarkConnected(Peer peer)
        {
            lock (_unfinished)
            {
                Attempt? attempt = _unfinished.Find(each => each.Peer == peer);
                attempt?.MarkConnected();
                return attempt != null;
            }
        }

        /// <returns>False if that connect is finished already.</returns>
        internal bool Finish(Disconnection ending)
        {
            lock (_unfinished)
            {
                Attempt? attempt = _unfinished.Find(each => each.Peer == ending.Peer);
                attempt?.MarkDisconnected(ending);
                return attempt != null && _unfinished.Remove(attempt);
            }
        }

        /// <summary>Finishes the oldest connect if it is older than this peer's, and says how it ended.</summary>
        internal Disconnection? FinishOneBefore(Peer peer)
        {
            lock (_unfinished)
            {
                if (_unfinished.FindIndex(each => each.Peer == peer) <= 0)
                {
                    return null;
                }

                // It has an ending, or the next connect could not have started.
                Disconnection ending = _unfinished[0].Ending!;
                Finish(ending);
                return ending;
            }
        }
    }
}
