#nullable enable

using System;
using System.Collections.Generic;

namespace Hawser.Dispatch
{
    /// <summary>An endpoint's events on their way from the library to the polling thread.</summary>
    internal sealed class Inbox
    {
        private readonly Func<EventBatch, bool> _read;
        private readonly EventBatch _reused = new EventBatch();
        private readonly Queue<EventBatch> _readAhead = new Queue<EventBatch>();
        private EventBatch _current;
        private int _next;

        /// <param name="read">Fills a batch with the next events, and says if there were any.</param>
        internal Inbox(Func<EventBatch, bool> read)
        {
            _read = read;
            _current = _reused;
        }

        /// <summary>Whether <see cref="Take"/> has an event to give. Only the polling thread calls this.</summary>
        internal bool HasNext() => _next < _current.Count || Refill();

        /// <summary>The next event, which stays valid until <see cref="HasNext"/> is called again.</summary>
        internal RawEvent Take() => _current[_next++];

        /// <summary>
        /// Takes one event from the library and keeps it for the polling thread. Any thread may call this.
        /// </summary>
        /// <returns>The batch that holds it, or null if there was none.</returns>
        internal EventBatch? ReadAhead()
        {
            var batch = new EventBatch(capacity: 1, bufferSize: 0);
            lock (_readAhead)
            {
                if (!_read(batch))
                {
                    return null;
                }

                _readAhead.Enqueue(batch);
                return batch;
            }
        }

        private bool Refill()
        {
            lock (_readAhead)
            {
                bool waiting = _readAhead.Count > 0;
                _current = waiting ? _readAhead.Dequeue() : _reused;
                _next = 0;

                // Or a read that throws would leave the last events to be given again.
                _reused.Clear();
                return waiting || _read(_reused);
            }
        }
    }
}
