#nullable enable

using System;
using System.Buffers;

namespace Hawser
{
    /// <summary>Turns values of one type into a message's body and back.</summary>
    /// <remarks>It is called on whichever thread sends or polls.</remarks>
    public interface ISerializer<T>
    {
        /// <summary>Appends the value's bytes to the output.</summary>
        void Write(T value, IBufferWriter<byte> output);

        /// <summary>Reads a whole body from the network. Any exception is reported as a parse failure.</summary>
        T Read(ReadOnlySpan<byte> data);
    }
}
