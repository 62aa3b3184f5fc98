#nullable enable

using static Hawser.Interop.NativeMethods;

namespace Hawser
{
    /// <summary>Which <see cref="Carrier"/> the native and the lockstep wire use.</summary>
    public enum CarrierChoice
    {
        /// <summary>
        /// A server listens on UDP and TCP, on one port number. A client uses UDP whenever that works, and a WebSocket
        /// while it does not.
        /// </summary>
        Auto = (int)HAWSER_CARRIER_CHOICE_AUTO,

        /// <summary>UDP only.</summary>
        Udp = (int)HAWSER_CARRIER_CHOICE_UDP,

        /// <summary>A WebSocket only.</summary>
        WebSocket = (int)HAWSER_CARRIER_CHOICE_WEB_SOCKET,

        /// <summary>
        /// As <see cref="Auto"/>, but a client uses a WebSocket if it can, and changes carrier only if its own fails.
        /// </summary>
        WebSocketFirst = (int)HAWSER_CARRIER_CHOICE_WEB_SOCKET_FIRST,
    }
}
