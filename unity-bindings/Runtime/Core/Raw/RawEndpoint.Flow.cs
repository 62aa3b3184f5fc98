#nullable enable

using Hawser.Interop;
using static Hawser.Interop.NativeMethods;

namespace Hawser
{
    // Flow control and half-close for one peer.
    public sealed unsafe partial class RawEndpoint
    {
        /// <inheritdoc cref="HawserServer.Pause"/>
        public bool Pause(Peer peer) => Found(hawser_set_paused(_handle, (uint)peer.Id, 1));

        /// <inheritdoc cref="HawserServer.Resume"/>
        public void Resume(Peer peer) => Found(hawser_set_paused(_handle, (uint)peer.Id, 0));

        /// <inheritdoc cref="HawserServer.WatchQueue"/>
        public bool WatchQueue(Peer peer, int size = 0)
        {
            uint limit = Check.NotNegative(size, nameof(size)), isDrained;
            return Found(hawser_watch_queue(_handle, (uint)peer.Id, limit, &isDrained)) && isDrained != 0;
        }

        /// <inheritdoc cref="HawserServer.Finish"/>
        public bool Finish(Peer peer) => Found(hawser_finish(_handle, (uint)peer.Id));
    }
}
