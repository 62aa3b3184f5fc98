using System;
using System.IO;

namespace Hawser.Tests.Support
{
    internal static class Output
    {
        private static StringWriter? s_captured;

        /// <summary>Whether the running example has written nothing yet.</summary>
        internal static bool IsEmpty => s_captured!.GetStringBuilder().Length == 0;

        /// <summary>What an example writes to the console.</summary>
        internal static string Printed(Action example)
        {
            TextWriter console = Console.Out;
            using var captured = new StringWriter();
            Console.SetOut(s_captured = captured);
            try
            {
                example();
            }
            finally
            {
                Console.SetOut(console);
            }

            return captured.ToString().Trim();
        }
    }
}
