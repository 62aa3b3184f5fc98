#nullable enable

using System;
using System.Diagnostics.CodeAnalysis;
using System.Threading;
using Hawser.Dispatch;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>
    /// What a <see cref="HawserClient"/> and a <see cref="HawserServer"/> share: events, polling and stats.
    /// </summary>
    /// <remarks>
    /// A native thread keeps the connections alive. Events wait until the game calls <see cref="Poll"/>, and their
    /// handlers run on that thread. Any thread, and any handler, may call any member.
    /// </remarks>
    [SuppressMessage("Design", "CA1063", Justification = "Only sealed classes in this assembly derive from it.")]
    public abstract class HawserEndpoint : IDisposable
    {
        /// <summary>The most events that one <see cref="Poll"/> handles unless told otherwise.</summary>
        public const int DefaultMaxEvents = 16384;

        private readonly Handlers _handlers;
        private int _polling;

        private protected HawserEndpoint(EndpointSettings? settings)
        {
            Raw = new RawEndpoint(settings);
            Inbox = new Inbox(Raw, OnRead);
            _handlers = new Handlers(Raw);
        }

        /// <summary>A connection was made. It comes before that peer's messages.</summary>
        public event ConnectionHandler? Connected
        {
            add => _handlers.Connected.Add(value);
            remove => _handlers.Connected.Remove(value);
        }

        /// <summary>A connection ended, or a connect failed. It comes after that peer's messages.</summary>
        public event Action<Disconnection>? Disconnected
        {
            add => _handlers.Disconnected.Add(value);
            remove => _handlers.Disconnected.Remove(value);
        }

        /// <summary>A message arrived.</summary>
        public event MessageHandler? MessageReceived
        {
            add => _handlers.MessageReceived.Add(value);
            remove => _handlers.MessageReceived.Remove(value);
        }

        /// <summary>
        /// A message that was sent with a <see cref="SendOptions.Receipt"/> is in the peer's receive queue.
        /// </summary>
        public event Action<Receipt>? Delivered
        {
            add => _handlers.Delivered.Add(value);
            remove => _handlers.Delivered.Remove(value);
        }

        /// <summary>
        /// A message that was sent with a <see cref="SendOptions.Receipt"/> was not confirmed, and will not be sent
        /// again.
        /// </summary>
        public event Action<Receipt>? Lost
        {
            add => _handlers.Lost.Add(value);
            remove => _handlers.Lost.Remove(value);
        }

        /// <summary>A server that had gone silent answered again.</summary>
        public event Action<Peer>? Available
        {
            add => _handlers.Available.Add(value);
            remove => _handlers.Available.Remove(value);
        }

        /// <summary>The server has gone silent, though the connection has not ended.</summary>
        public event Action<Peer>? Unavailable
        {
            add => _handlers.Unavailable.Add(value);
            remove => _handlers.Unavailable.Remove(value);
        }

        /// <summary>
        /// Another handler threw. While this event has no handler, <see cref="Poll"/> throws the exception instead.
        /// </summary>
        public event Action<Exception>? HandlerFailed
        {
            add => _handlers.HandlerFailed.Add(value);
            remove => _handlers.HandlerFailed.Remove(value);
        }

        /// <summary>Whether the endpoint has been disposed of.</summary>
        public bool IsDisposed => Raw.IsDisposed;

        internal Inbox Inbox { get; }

        private protected RawEndpoint Raw { get; }

        /// <summary>
        /// Calls <see cref="Poll"/> on every client and server. One that throws does not stop the rest.
        /// </summary>
        public static void PollAll() => LiveEndpoints.ForEach(endpoint => endpoint.Poll());

        /// <summary>Calls <see cref="Flush"/> on every client and server.</summary>
        public static void FlushAll() => LiveEndpoints.ForEach(endpoint => endpoint.Flush());

        /// <summary>
        /// Disposes of every endpoint in the process. They linger side by side, and new ones can be made afterwards.
        /// </summary>
        public static void DisposeAll()
        {
            if (HawserLibrary.IsLoaded)
            {
                RawEndpoint.DestroyAll();
                LiveEndpoints.ForEach(endpoint => endpoint.Dispose());
            }
        }

        /// <summary>
        /// Raises the events that are waiting. Call it once a frame, before the game's update. It never waits.
        /// </summary>
        /// <remarks>
        /// If handlers throw, every other handler still gets every event. The exceptions go to
        /// <see cref="HandlerFailed"/>, or else this call throws them at its end: one as itself, several as an
        /// <see cref="AggregateException"/>.
        /// A call made while another is running, from a handler or another thread, does nothing and returns 0.
        /// </remarks>
        /// <param name="maxEvents">Keeps a flood from stalling the frame. The rest wait for the next call.</param>
        /// <returns>The number of events taken.</returns>
        public int Poll(int maxEvents = DefaultMaxEvents)
        {
            Check.Positive(maxEvents, nameof(maxEvents));
            if (Interlocked.Exchange(ref _polling, 1) != 0)
            {
                return 0;
            }

            int taken = 0;
            Failures failures;
            try
            {
                for (; taken < maxEvents && !IsDisposed && Inbox.HasNext(); taken++)
                {
                    Dispatch(Inbox.Take());
                }

                failures = _handlers.TakeUnreported();
            }
            catch (HawserException error)
            {
                failures = _handlers.TakeUnreported();
                failures.Add(error);
            }
            finally
            {
                Volatile.Write(ref _polling, 0);
            }

            failures.ThrowIfAny();
            return taken;
        }

        /// <summary>
        /// Sends what is queued now, instead of within a millisecond. Call it once after a frame's sends.
        /// </summary>
        public void Flush() => Raw.Flush();

        /// <summary>The figures of the whole endpoint. They are all zero once it is disposed of.</summary>
        public NetworkStats GetStats() => Raw.GetStats();

        /// <summary>
        /// Passes all that this endpoint sends and receives through a simulated network. Set it on one end only.
        /// </summary>
        /// <param name="link">The network, which is copied, or null to switch the simulator off.</param>
        public void SimulateLink(SimulatedLink? link) => Raw.SimulateLink(link);

        /// <summary>Tells the peers, stops the native thread and frees the port. No more events are raised.</summary>
        /// <remarks>
        /// It waits up to <see cref="EndpointSettings.Linger"/> if reliable messages are still on their way.
        /// </remarks>
        public void Dispose()
        {
            Raw.Dispose();
            GC.SuppressFinalize(this);
        }

        /// <summary>Sees events as they leave the library, which may be before their poll and on any thread.</summary>
        private protected virtual void OnRead(EventBatch batch)
        {
        }

        private protected virtual void OnConnected(in Connection connection) => _handlers.Raise(connection);

        private protected virtual void OnDisconnected(Disconnection disconnection) =>
            _handlers.Raise(_handlers.Disconnected, disconnection);

        private protected virtual void OnMessage(in Message message) => _handlers.Raise(message);

        private void Dispatch(in RawEvent raw)
        {
            switch (raw.Kind)
            {
                case EventKind.Message:
                    OnMessage(new Message(raw));
                    break;
                case EventKind.Connected:
                    OnConnected(new Connection(raw.Peer, raw.Data));
                    break;
                case EventKind.Disconnected:
                    OnDisconnected(raw.ToDisconnection());
                    break;
                case EventKind.Delivered:
                    _handlers.Raise(_handlers.Delivered, new Receipt(raw));
                    break;
                case EventKind.Lost:
                    _handlers.Raise(_handlers.Lost, new Receipt(raw));
                    break;
                case EventKind.Available:
                    _handlers.Raise(_handlers.Available, raw.Peer);
                    break;
                case EventKind.Unavailable:
                    _handlers.Raise(_handlers.Unavailable, raw.Peer);
                    break;
                default:
                    // A newer library may report kinds that this code does not know.
                    break;
            }
        }
    }
}
