#nullable enable

using System;

namespace Hawser
{
    /// <summary>The native library is missing or does not match this code. The message says what to do.</summary>
    /// <remarks>The status is <see cref="HawserStatus.Unsupported"/>.</remarks>
    public sealed class LibraryLoadException : HawserException
    {
        internal LibraryLoadException(string message, Exception? inner = null)
            : base(HawserStatus.Unsupported, ErrorCause.Other, message, inner)
        {
        }
    }
}
