#nullable enable

using System;
using System.Collections.Generic;

namespace Hawser
{
    /// <summary>Peers in order of arrival, which any thread can read while the set changes.</summary>
    internal sealed class PeerSet
    {
        private readonly List<Peer> _peers = new List<Peer>();
        private Peer[]? _snapshot;

        /// <summary>The peers at this moment. A copy is made only on the first read after a change.</summary>
        internal ReadOnlySpan<Peer> Snapshot
        {
            get
            {
                lock (_peers)
                {
                    return _snapshot ??= _peers.ToArray();
                }
            }
        }

        internal int Count
        {
            get
            {
                lock (_peers)
                {
                    return _peers.Count;
                }
            }
        }

        internal bool Contains(Peer peer)
        {
            lock (_peers)
            {
                return _peers.Contains(peer);
            }
        }

        internal void Add(Peer peer)
        {
            lock (_peers)
            {
                _peers.Add(peer);
                _snapshot = null;
            }
        }

        internal void Remove(Peer peer)
        {
            lock (_peers)
            {
                _peers.Remove(peer);
                _snapshot = null;
            }
        }
    }
}
