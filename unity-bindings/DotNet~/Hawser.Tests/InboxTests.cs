using System;
using Hawser.Dispatch;
using Hawser.Tests.Support;

namespace Hawser.Tests
{
    internal static class InboxTests
    {
        [Test]
        internal static void AReadThatThrowsDoesNotBringBackTheLastBatch()
        {
            int reads = 0;
            var inbox = new Inbox(batch =>
            {
                if (++reads == 2)
                {
                    throw new FormatException("from the read");
                }

                batch.Fill(default, new[] { (byte)reads });
                return true;
            });
            byte Next() => inbox.HasNext() ? inbox.Take().Data[0] : default;

            Assert.Equal(1, Next());
            Assert.Throws<FormatException>(() => Next(), "from the read");
            Assert.Equal(3, Next());
        }
    }
}
