#nullable enable

using System;

namespace Hawser.Dispatch
{
    /// <summary>The handlers of one event, kept so that they can be called one by one without allocating.</summary>
    internal sealed class HandlerList<THandler>
        where THandler : Delegate
    {
        private readonly object _gate = new object();
        private Delegate? _combined;
        private volatile THandler[] _snapshot = Array.Empty<THandler>();

        /// <summary>The handlers at this moment. Later changes replace the array and leave this one alone.</summary>
        internal THandler[] Snapshot => _snapshot;

        internal void Add(THandler? handler) => Change(Delegate.Combine, handler);

        internal void Remove(THandler? handler) => Change(Delegate.Remove, handler);

        private void Change(Func<Delegate?, Delegate?, Delegate?> operation, THandler? handler)
        {
            lock (_gate)
            {
                _combined = operation(_combined, handler);
                _snapshot =
                    Array.ConvertAll(_combined?.GetInvocationList() ?? Array.Empty<Delegate>(), each => (THandler)each);
            }
        }
    }
}
