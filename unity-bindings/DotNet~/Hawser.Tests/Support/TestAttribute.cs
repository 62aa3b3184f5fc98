using System;

namespace Hawser.Tests.Support
{
    /// <summary>Marks a static method that takes nothing and returns nothing or a task.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class TestAttribute : Attribute
    {
    }
}
