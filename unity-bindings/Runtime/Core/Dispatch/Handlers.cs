#nullable enable

using System;
using System.Diagnostics.CodeAnalysis;

namespace Hawser.Dispatch
{
    /// <summary>Calls an endpoint's handlers so that one that throws costs the others nothing.</summary>
    /// <remarks>A ref struct cannot be a type argument, which is why there are several loops.</remarks>
    [SuppressMessage("Design", "CA1031", Justification = "The game gets each exception, from an event or from Poll.")]
    internal sealed class Handlers
    {
        private readonly RawEndpoint _endpoint;
        private readonly Func<Peer, bool> _isHeard;
        private Failures _unreported;

        internal Handlers(RawEndpoint endpoint, Func<Peer, bool> isHeard)
        {
            _endpoint = endpoint;
            _isHeard = isHeard;
        }

        internal delegate void Call<THandler, TState>(THandler handler, Message message, TState state);

        internal HandlerList<ConnectionHandler> Connected { get; } = new();

        internal HandlerList<MessageHandler> MessageReceived { get; } = new();

        internal HandlerList<Action<Receipt>> Delivered { get; } = new();

        internal HandlerList<Action<Receipt>> Lost { get; } = new();

        internal HandlerList<Action<Exception>> HandlerFailed { get; } = new();

        /// <summary>Whether no more handlers may run.</summary>
        internal bool IsClosed => _endpoint.IsDisposed;

        /// <summary>Whether one more handler may get a message. The last may have sent its peer away.</summary>
        internal bool MayDeliver(in Message message) => !IsClosed && _isHeard(message.Peer);

        internal void Raise(HandlerList<MessageHandler> list, in Message message) =>
            Raise(list, message, 0, (handler, each, _) => handler(each));

        internal void Raise<THandler, TState>(
            HandlerList<THandler> list, in Message message, TState state, Call<THandler, TState> call)
            where THandler : Delegate
        {
            THandler[] handlers = list.Snapshot;
            for (int index = 0; index < handlers.Length && MayDeliver(message); index++)
            {
                try
                {
                    call(handlers[index], message, state);
                }
                catch (Exception error)
                {
                    Report(error);
                }
            }
        }

        internal void Raise(in Connection connection)
        {
            ConnectionHandler[] handlers = Connected.Snapshot;
            for (int index = 0; index < handlers.Length && !IsClosed; index++)
            {
                try
                {
                    handlers[index](connection);
                }
                catch (Exception error)
                {
                    Report(error);
                }
            }
        }

        internal void Raise(HandlerList<FrameHandler> list, in Frame frame)
        {
            FrameHandler[] handlers = list.Snapshot;
            for (int index = 0; index < handlers.Length && !IsClosed; index++)
            {
                try
                {
                    handlers[index](frame);
                }
                catch (Exception error)
                {
                    Report(error);
                }
            }
        }

        /// <summary>For an event that may come with every message, and so must allocate nothing.</summary>
        internal void Raise<T>(HandlerList<Action<T>> list, T argument) => RaiseEach(list.Snapshot, argument);

        internal void Raise<T>(Action<T>? handlers, T argument) =>
            RaiseEach(handlers?.GetInvocationList() ?? Array.Empty<Delegate>(), argument);

        /// <summary>Hands over the exceptions that no <see cref="HandlerFailed"/> handler dealt with.</summary>
        internal Failures TakeUnreported()
        {
            Failures taken = _unreported;
            _unreported = default;
            return taken;
        }

        internal void Report(Exception error)
        {
            bool reported = false;
            foreach (Action<Exception> listener in HandlerFailed.Snapshot)
            {
                try
                {
                    listener(error);
                    reported = true;
                }
                catch (Exception listenerError)
                {
                    if (listenerError != error)
                    {
                        _unreported.Add(listenerError);
                    }
                }
            }

            if (!reported)
            {
                _unreported.Add(error);
            }
        }

        private void RaiseEach<T>(Delegate[] handlers, T argument)
        {
            for (int index = 0; index < handlers.Length && !IsClosed; index++)
            {
                try
                {
                    ((Action<T>)handlers[index])(argument);
                }
                catch (Exception error)
                {
                    Report(error);
                }
            }
        }
    }
}
