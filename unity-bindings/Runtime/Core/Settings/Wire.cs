#nullable enable

using static Hawser.Interop.NativeMethods;

namespace Hawser
{
    /// <summary>The protocol that an endpoint speaks. Both ends must use the same one.</summary>
    public enum Wire
    {
        /// <summary>Hawser's own encrypted wire.</summary>
        Native = (int)HAWSER_WIRE_NATIVE,

        /// <summary>UDP with a 14-byte ack header.</summary>
        AckUdp = (int)HAWSER_WIRE_ACK_UDP,

        /// <summary>Length-prefixed commands over TCP.</summary>
        CommandTcp = (int)HAWSER_WIRE_COMMAND_TCP,

        /// <summary>One command in each datagram.</summary>
        CommandUdp = (int)HAWSER_WIRE_COMMAND_UDP,

        /// <summary>Plain datagrams with a ping.</summary>
        Datagram = (int)HAWSER_WIRE_DATAGRAM,

        /// <summary>The native wire with frame sync on top. Its last channel is not the game's.</summary>
        Lockstep = (int)HAWSER_WIRE_LOCKSTEP,

        /// <summary>A TCP stream with the game's own <see cref="EndpointSettings.Framing"/>.</summary>
        Stream = (int)HAWSER_WIRE_STREAM,
    }
}
