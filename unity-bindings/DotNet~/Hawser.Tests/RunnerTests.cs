using System;
using System.Threading.Tasks;
using Hawser.Tests.Support;

namespace Hawser.Tests
{
    internal static class RunnerTests
    {
        [Test]
        internal static void AThrowFailsTheTest()
        {
            Assert.Contains("frayed", new TestCase("", () => throw new FormatException("frayed")).Run(Wait.Patience));
            Assert.Contains(
                "frayed", new TestCase("", () => Task.FromException(new FormatException("frayed"))).Run(Wait.Patience));
        }

        [Test]
        internal static void AHangFailsTheTest()
        {
            var never = new TaskCompletionSource<bool>();
            Assert.Contains("hung", new TestCase("", () => never.Task).Run(TimeSpan.FromMilliseconds(20)));
            never.SetResult(true);
        }
    }
}
