using System;
using System.Threading;

namespace Hawser.OldPrograms
{
    /// <summary>A background thread that repeats one blocking read until the read returns false.</summary>
    internal sealed class ReceiveThread
    {
        private readonly Thread _thread;
        private long _allocatedBytes;

        public ReceiveThread(Func<bool> read)
        {
            _thread = new Thread(() => Run(read)) { IsBackground = true, Name = "Old program's receiver" };
            _thread.Start();
        }

        /// <summary>Published after each read, because only a thread itself can ask what it has allocated.</summary>
        public long AllocatedBytes => Interlocked.Read(ref _allocatedBytes);

        public void Join() => _thread.Join();

        private void Run(Func<bool> read)
        {
            while (read())
            {
                Interlocked.Exchange(ref _allocatedBytes, GC.GetAllocatedBytesForCurrentThread());
            }
        }
    }
}
