using System;
using System.Linq;
using Hawser.Tests.Support;

namespace Hawser.Tests
{
    internal static class Program
    {
        /// <summary>Runs the tests whose names contain any of the arguments, or all of them.</summary>
        private static int Main(string[] args)
        {
            if (args.Length == 2 && args[0] == Isolated.Flag)
            {
                return Isolated.RunHere(args[1]);
            }

            TestCase[] tests = TestCase.Discover().Where(test => args.Length == 0 || args.Any(test.Matches)).ToArray();
            if (tests.Length == 0)
            {
                Console.Error.WriteLine($"No test's name contains \"{string.Join("\" or \"", args)}\".");
                return 2;
            }

            int failed = 0;
            foreach (TestCase test in tests)
            {
                string? failure = test.Run(TimeSpan.FromSeconds(60));
                Console.WriteLine(failure is null ? $"ok      {test.Name}" : $"FAILED  {test.Name}\n{failure}\n");
                failed += failure is null ? 0 : 1;
            }

            Console.WriteLine($"{tests.Length - failed} passed, {failed} failed");
            return failed == 0 ? 0 : 1;
        }
    }
}
