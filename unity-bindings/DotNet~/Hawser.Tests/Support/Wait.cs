using System;
using System.Diagnostics;
using System.Threading;

namespace Hawser.Tests.Support
{
    internal static class Wait
    {
        internal static readonly TimeSpan Patience = TimeSpan.FromSeconds(20);

        /// <summary>Polls these endpoints, and no others, until the condition holds.</summary>
        internal static void Until(Func<bool> condition, params HawserEndpoint[] endpoints)
        {
            var clock = Stopwatch.StartNew();
            while (!condition())
            {
                if (clock.Elapsed > Patience)
                {
                    throw new TimeoutException($"The condition was still false after {Patience.TotalSeconds} s.");
                }

                Thread.Sleep(1);
                Array.ForEach(endpoints, endpoint => endpoint.Poll());
            }
        }
    }
}
