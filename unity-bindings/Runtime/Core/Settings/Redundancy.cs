#nullable enable

using static Hawser.Interop.NativeMethods;

namespace Hawser
{
    /// <summary>
    /// Whether the native wire spends bytes to hide loss. It repeats small reliable messages, and adds repair packets
    /// to unreliable messages of several packets. Each end decides for what it sends.
    /// </summary>
    public enum Redundancy
    {
        /// <summary>Copies and repair in step with the measured loss, and none on a clean link.</summary>
        Auto = (int)HAWSER_REDUNDANCY_AUTO,

        /// <summary>No copies and no repair. A reliable message is sent again once its loss is noticed.</summary>
        Off = (int)HAWSER_REDUNDANCY_OFF,

        /// <summary>As <see cref="Auto"/>, but two copies and some repair even on a clean link.</summary>
        Always = (int)HAWSER_REDUNDANCY_ALWAYS,
    }
}
