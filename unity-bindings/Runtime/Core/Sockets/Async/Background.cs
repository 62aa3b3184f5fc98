#nullable enable

using System.Threading;

namespace Hawser.Sockets
{
    /// <summary>Where callbacks and name lookups run, so that neither holds up the sockets' thread.</summary>
    internal static class Background
    {
        internal static void Run(WaitCallback work, object? state = null) =>
            ThreadPool.UnsafeQueueUserWorkItem(work, state);
    }
}
