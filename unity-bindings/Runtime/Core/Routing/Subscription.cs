#nullable enable

using System;
using System.Threading;

namespace Hawser
{
    /// <summary>A handler's place in a <see cref="MessageRouter"/>. Keep it to remove the handler later.</summary>
    public sealed class Subscription
    {
        private Action? _remove;

        internal Subscription(Action remove) => _remove = remove;

        /// <summary>Removes the handler. It gets nothing more, not even the message being dispatched.</summary>
        public void Remove() => Interlocked.Exchange(ref _remove, null)?.Invoke();
    }
}
