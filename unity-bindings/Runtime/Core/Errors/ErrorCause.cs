#nullable enable

using static Hawser.Interop.NativeMethods;

namespace Hawser
{
    /// <summary>Tells apart failures that share a <see cref="HawserStatus"/>.</summary>
    public enum ErrorCause
    {
        /// <summary>The status says all there is to say.</summary>
        Other = (int)HAWSER_CAUSE_OTHER,

        /// <summary>A required pointer was null.</summary>
        NullPointer = (int)HAWSER_CAUSE_NULL_POINTER,

        /// <summary>A field held a value that no constant names, or a reserved field was not zero.</summary>
        UnknownConstant = (int)HAWSER_CAUSE_UNKNOWN_CONSTANT,

        /// <summary>A struct's size was not one that it can have.</summary>
        StructSize = (int)HAWSER_CAUSE_STRUCT_SIZE,

        /// <summary>Text was not UTF-8.</summary>
        NotUtf8 = (int)HAWSER_CAUSE_NOT_UTF8,

        /// <summary>The port is in use.</summary>
        AddressInUse = (int)HAWSER_CAUSE_ADDRESS_IN_USE,

        /// <summary>The bytes are some other file, or too few to be a replay.</summary>
        NotAReplay = (int)HAWSER_CAUSE_NOT_A_REPLAY,

        /// <summary>The replay was written by a later release.</summary>
        NewerReplay = (int)HAWSER_CAUSE_NEWER_REPLAY,

        /// <summary>The replay has been changed since it was written.</summary>
        DamagedReplay = (int)HAWSER_CAUSE_DAMAGED_REPLAY,
    }
}
