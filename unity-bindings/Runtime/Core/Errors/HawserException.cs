#nullable enable

using System;

namespace Hawser
{
    /// <summary>Hawser could not do what was asked. The message names the cause.</summary>
    public class HawserException : Exception
    {
        internal HawserException(HawserStatus status, ErrorCause cause, string message, Exception? inner = null)
            : base(message, inner)
        {
            Status = status;
            Cause = cause;
        }

        /// <summary>The kind of failure.</summary>
        public HawserStatus Status { get; }

        /// <summary>A finer kind, such as <see cref="ErrorCause.AddressInUse"/>.</summary>
        public ErrorCause Cause { get; }
    }
}
