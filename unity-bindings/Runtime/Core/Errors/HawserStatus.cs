#nullable enable

using static Hawser.Interop.NativeMethods;

namespace Hawser
{
    /// <summary>How a call into the native library ended.</summary>
    public enum HawserStatus
    {
        /// <summary>The call succeeded.</summary>
        Ok = HAWSER_OK,

        /// <summary>The endpoint has been destroyed.</summary>
        InvalidHandle = HAWSER_ERR_INVALID_HANDLE,

        /// <summary>An argument or a setting is wrong. The exception's message says which.</summary>
        InvalidArgument = HAWSER_ERR_INVALID_ARGUMENT,

        /// <summary>The peer never existed, has left or is being disconnected.</summary>
        UnknownPeer = HAWSER_ERR_UNKNOWN_PEER,

        /// <summary>The data is over its size limit.</summary>
        TooLarge = HAWSER_ERR_TOO_LARGE,

        /// <summary>There is no room for the message now. It was not accepted; try again later.</summary>
        QueueFull = HAWSER_ERR_QUEUE_FULL,

        /// <summary>The caller's buffer cannot hold the result.</summary>
        BufferTooSmall = HAWSER_ERR_BUFFER_TOO_SMALL,

        /// <summary>The wire, or this version of the library, cannot do what was asked.</summary>
        Unsupported = HAWSER_ERR_UNSUPPORTED,

        /// <summary>The operating system or the network refused, for instance because the port is in use.</summary>
        IO = HAWSER_ERR_IO,

        /// <summary>A bug in the library stopped the call or the endpoint. Dispose of the endpoint.</summary>
        Panic = HAWSER_ERR_PANIC,

        /// <summary>There are too many peers, sockets or endpoints.</summary>
        Limit = HAWSER_ERR_LIMIT,

        /// <summary>The client has no seat in a match that is under way.</summary>
        NotPlaying = HAWSER_ERR_NOT_PLAYING,

        /// <summary>The host has no such room.</summary>
        UnknownRoom = HAWSER_ERR_UNKNOWN_ROOM,
    }
}
