using System;

namespace Hawser.Tests.Support
{
    /// <summary>Marks a static method that returns nothing or a task.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class TestAttribute : Attribute
    {
        /// <param name="wires">If any are given, the method takes a wire and is run once with each.</param>
        internal TestAttribute(params Wire[] wires) => Wires = wires;

        internal Wire[] Wires { get; }
    }
}
