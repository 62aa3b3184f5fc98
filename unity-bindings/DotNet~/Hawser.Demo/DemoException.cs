using System;
using System.Diagnostics.CodeAnalysis;

namespace Hawser.Demo
{
    /// <summary>Why the demo cannot go on.</summary>
    [SuppressMessage("Design", "CA1032", Justification = "Each one needs a cause.")]
    [SuppressMessage("Design", "CA1064", Justification = "It never leaves this program.")]
    internal sealed class DemoException : Exception
    {
        internal DemoException(string cause)
            : base(cause)
        {
        }
    }
}
