#nullable enable

using Hawser.Interop;
using static Hawser.Interop.NativeMethods;

namespace Hawser
{
    // Flow control, the rate cap, progress and half-close for one peer.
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

        /// <inheritdoc cref="HawserServer.SetMaxSendRate"/>
        public bool SetMaxSendRate(Peer peer, int bytesPerSecond) => Found(hawser_set_max_send_rate(
            _handle, (uint)peer.Id, Check.NotNegative(bytesPerSecond, nameof(bytesPerSecond))));

        /// <inheritdoc cref="HawserServer.GetSendProgress"/>
        public MessageProgress? GetSendProgress(Peer peer, byte channel = 0)
        {
            HawserProgress native = default;
            int status = hawser_send_progress(_handle, (uint)peer.Id, channel, &native, (uint)sizeof(HawserProgress));
            return ToProgress(status, native);
        }

        /// <inheritdoc cref="HawserServer.GetReceiveProgress"/>
        public MessageProgress? GetReceiveProgress(Peer peer, byte channel = 0)
        {
            HawserProgress native = default;
            int status =
                hawser_receive_progress(_handle, (uint)peer.Id, channel, &native, (uint)sizeof(HawserProgress));
            return ToProgress(status, native);
        }

        /// <inheritdoc cref="HawserServer.Finish"/>
        public bool Finish(Peer peer) => Found(hawser_finish(_handle, (uint)peer.Id));

        private MessageProgress? ToProgress(int status, in HawserProgress native) =>
            Found(status) && native.total != 0 ? new MessageProgress(native) : (MessageProgress?)null;
    }
}
