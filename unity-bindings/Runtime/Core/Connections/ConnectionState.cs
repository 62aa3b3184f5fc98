#nullable enable

namespace Hawser
{
    /// <summary>Where a <see cref="HawserClient"/> stands with its server.</summary>
    public enum ConnectionState
    {
        /// <summary>There is no connection.</summary>
        Disconnected,

        /// <summary>A connect is under way. Messages sent now wait for it.</summary>
        Connecting,

        /// <summary>The connection is up.</summary>
        Connected,

        /// <summary>The last reliable messages are being delivered. The client may connect again already.</summary>
        Disconnecting,
    }
}
