#nullable enable

using System;
using System.Collections.Concurrent;
using System.Diagnostics.CodeAnalysis;
using Hawser.Dispatch;

namespace Hawser
{
    /// <summary>A server's open requests, and the handlers that answer them. Any doubt ends in a refusal.</summary>
    [SuppressMessage("Design", "CA1031", Justification = "The game gets each exception, from an event or from Poll.")]
    internal sealed class Approvals
    {
        private readonly Handlers _handlers;
        private readonly ConcurrentDictionary<Peer, ConnectRequest> _open = new();

        /// <summary>What async handlers have thrown since the last poll.</summary>
        private readonly ConcurrentQueue<Exception> _lateFailures = new();

        internal Approvals(RawEndpoint endpoint, Handlers handlers)
        {
            _handlers = handlers;
            endpoint.Closed += EndAll;
        }

        internal HandlerList<Action<ConnectRequest>> Requested { get; } = new();

        internal void HandleRequest(ConnectRequest request)
        {
            _open[request.Peer] = request;
            Action<ConnectRequest>[] handlers = Requested.Snapshot;
            if (handlers.Length == 0)
            {
                request.Refuse("The server requires approval, and has no ConnectRequested handler.");
            }

            for (int index = 0; index < handlers.Length && !_handlers.IsClosed; index++)
            {
                try
                {
                    new RequestContext(request, error => HandleLateFailure(request, error)).Call(handlers[index]);
                }
                catch (Exception error)
                {
                    request.Refuse();
                    _handlers.Report(error);
                }
            }

            request.HandleRaised();
        }

        internal void HandleConnected(Peer peer) => _open.TryRemove(peer, out _);

        /// <summary>The game has disconnected or kicked the peer, which refuses a request.</summary>
        internal void HandleDismissed(Peer peer)
        {
            if (_open.TryGetValue(peer, out ConnectRequest? request))
            {
                request.Close();
            }
        }

        internal void HandleEnded(Peer peer)
        {
            try
            {
                End(peer);
            }
            catch (AggregateException error)
            {
                _handlers.Report(error);
            }
        }

        internal void ReportLateFailures()
        {
            while (_lateFailures.TryDequeue(out Exception? error))
            {
                _handlers.Report(error);
            }
        }

        private bool HandleLateFailure(ConnectRequest request, Exception error)
        {
            if (error is OperationCanceledException && request.Ended.IsCancellationRequested)
            {
                return true;
            }

            // No poll will come to report it.
            if (_handlers.IsClosed)
            {
                return false;
            }

            _lateFailures.Enqueue(error);
            request.Refuse();
            return true;
        }

        private void End(Peer peer)
        {
            if (_open.TryRemove(peer, out ConnectRequest? request))
            {
                request.End();
            }
        }

        private void EndAll() => Failures.ForEach(_open.Keys, End);
    }
}
