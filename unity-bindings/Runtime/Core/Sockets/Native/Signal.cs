#nullable enable

using System.Threading;

namespace Hawser.Sockets
{
    /// <summary>Counts changes, so that a thread can look at sockets with no lock held and still miss none.</summary>
    internal sealed class Signal
    {
        private readonly object _gate = new object();
        private int _count;

        internal int Count => Volatile.Read(ref _count);

        internal void Raise()
        {
            lock (_gate)
            {
                _count++;
                Monitor.PulseAll(_gate);
            }
        }

        /// <summary>Waits unless the count has moved on from <paramref name="seen"/>.</summary>
        /// <returns>False if the deadline had passed already.</returns>
        internal bool Wait(int seen, Deadline deadline)
        {
            lock (_gate)
            {
                return _count != seen ? !deadline.HasPassed : deadline.Wait(_gate);
            }
        }
    }
}
