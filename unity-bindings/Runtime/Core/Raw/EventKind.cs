#nullable enable

using static Hawser.Interop.NativeMethods;

namespace Hawser
{
    /// <summary>What a <see cref="RawEvent"/> reports. A newer library may add kinds: ignore those.</summary>
    public enum EventKind
    {
        /// <summary>A connection was made. On a server the data is the client's connect payload.</summary>
        Connected = (int)HAWSER_EVENT_CONNECTED,

        /// <summary>A connection ended or a connect failed. The data is UTF-8 that a player could be shown.</summary>
        Disconnected = (int)HAWSER_EVENT_DISCONNECTED,

        /// <summary>A message arrived. The data is its body.</summary>
        Message = (int)HAWSER_EVENT_MESSAGE,

        /// <summary>The message with this receipt is in the peer's receive queue.</summary>
        Delivered = (int)HAWSER_EVENT_DELIVERED,

        /// <summary>The message with this receipt was not confirmed, and will not be sent again.</summary>
        Lost = (int)HAWSER_EVENT_LOST,

        /// <summary>A silent server has answered again, or a TCP client has reconnected.</summary>
        Available = (int)HAWSER_EVENT_AVAILABLE,

        /// <summary>The server has gone silent, or a TCP client is reconnecting for the reason given.</summary>
        Unavailable = (int)HAWSER_EVENT_UNAVAILABLE,

        /// <summary>The ack wire's link is good again. The tag is the suggested number of sends a second.</summary>
        LinkGood = (int)HAWSER_EVENT_LINK_GOOD,

        /// <summary>The ack wire's link has gone bad. The tag is the suggested number of sends a second.</summary>
        LinkBad = (int)HAWSER_EVENT_LINK_BAD,
    }
}
