using System;
using Hawser.Tests.Support;

namespace Hawser.Tests.OldPrograms
{
    /// <summary>The game loops of a Hawser endpoint and an old program, taking turns on the test's thread.</summary>
    internal static class Frames
    {
        internal static void Until(Func<bool> condition, HawserEndpoint hawser, Action updateOld) => Wait.Until(
            () =>
            {
                updateOld();
                return condition();
            },
            hawser);
    }
}
