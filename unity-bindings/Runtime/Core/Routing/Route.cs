#nullable enable

using System;
using System.Diagnostics.CodeAnalysis;
using Hawser.Interop;

namespace Hawser.Routing
{
    /// <summary>One registration of a handler.</summary>
    internal abstract class Route
    {
        private volatile bool _isRemoved;

        protected Route(Delegate? handler) => Handler = Check.NotNull(handler, nameof(handler));

        internal Delegate Handler { get; }

        internal bool IsRemoved => _isRemoved;

        internal void MarkRemoved() => _isRemoved = true;
    }

    internal sealed class LostRoute : Route
    {
        internal LostRoute(Action<Receipt> handler)
            : base(handler)
        {
        }

        internal void Deliver(Receipt receipt) => ((Action<Receipt>)Handler)(receipt);
    }

    internal class MessageRoute : Route
    {
        internal MessageRoute(Delegate handler)
            : base(handler)
        {
        }

        /// <returns>Why the message could not be parsed, or null if the handler got it.</returns>
        internal virtual Exception? Deliver(in Message message)
        {
            ((MessageHandler)Handler)(message);
            return null;
        }
    }

    internal sealed class TypedRoute<T> : MessageRoute
    {
        private readonly ISerializer<T> _serializer;
        private readonly MessageHandler<T> _call;

        internal TypedRoute(ISerializer<T> serializer, MessageHandler<T> handler)
            : base(handler)
        {
            _serializer = Check.NotNull(serializer, nameof(serializer));
            _call = handler;
        }

        internal TypedRoute(ISerializer<T> serializer, Action<T> handler)
            : base(handler)
        {
            _serializer = Check.NotNull(serializer, nameof(serializer));
            _call = (value, _) => handler(value);
        }

        [SuppressMessage("Design", "CA1031", Justification = "Each serializer has exceptions of its own.")]
        internal override Exception? Deliver(in Message message)
        {
            T value;
            try
            {
                value = _serializer.Read(message.Data);
            }
            catch (Exception error)
            {
                return error;
            }

            _call(value, message);
            return null;
        }
    }
}
