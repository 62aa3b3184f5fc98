using System;
using System.Threading;

namespace Hawser.Demo.Swap
{
    /// <summary>Runs a server's frames on a thread of their own, apart from the one that is measured.</summary>
    internal sealed class ServerLoop : IDisposable
    {
        private readonly Thread _thread;
        private volatile bool _isStopping;

        internal ServerLoop(Action update)
        {
            _thread = new Thread(() =>
            {
                while (!_isStopping)
                {
                    update();
                    Thread.Sleep(1);
                }
            });
            _thread.Start();
        }

        public void Dispose()
        {
            _isStopping = true;
            _thread.Join();
        }
    }
}
