using System;
using System.Linq;
using Hawser.Tests.Support;

namespace Hawser.Tests.Lockstep
{
    internal static class FrameQueueTests
    {
        [Test]
        internal static void TheQueueKeepsFramesWholeWhileItMovesAndGrows()
        {
            static byte[] Data(int number) => Enumerable.Repeat((byte)number, number * 37 % 3000).ToArray();
            var queue = new FrameQueue();
            int added = 0;
            for (int taken = 0; taken < 3000; taken++)
            {
                for (int ahead = taken < 1000 ? 3 : 900; added < Math.Min(taken + ahead, 3000); added++)
                {
                    queue.Enqueue(Data(added));
                }

                Assert.That(queue.Dequeue().SequenceEqual(Data(taken)), $"frame {taken} is whole");
            }
        }
    }
}
