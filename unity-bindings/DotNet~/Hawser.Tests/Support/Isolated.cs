using System;
using System.Diagnostics;
using System.Reflection;

namespace Hawser.Tests.Support
{
    /// <summary>Runs a static method of this program, which returns a number, away from the other tests.</summary>
    internal static class Isolated
    {
        internal const string Flag = "--isolated";

        internal static string Program => typeof(Isolated).Assembly.Location;

        internal static string[] Arguments(Func<int> method) =>
            new[] { Flag, $"{method.Method.DeclaringType}:{method.Method.Name}" };

        internal static int RunHere(string name)
        {
            string[] parts = name.Split(':');
            MethodInfo? method = Type.GetType(parts[0])!
                .GetMethod(parts[1], BindingFlags.Static | BindingFlags.NonPublic);
            return (int)method!.Invoke(null, null)!;
        }

        /// <summary>Runs the method in a new process, which must exit with 0, and returns what it printed.</summary>
        internal static string RunInProcess(Func<int> method, Action<ProcessStartInfo>? prepare = null)
        {
            using var self = Process.GetCurrentProcess();
            string arguments = $"\"{Program}\" {string.Join(" ", Arguments(method))}";
            var start = new ProcessStartInfo(self.MainModule!.FileName, arguments)
            {
                UseShellExecute = false,
                RedirectStandardOutput = true,
            };
            prepare?.Invoke(start);

            using Process child = Process.Start(start)!;
            if (!child.WaitForExit((int)Wait.Patience.TotalMilliseconds))
            {
                child.Kill();
                throw new TimeoutException("The process did not exit.");
            }

            Assert.Equal(0, child.ExitCode);
            return child.StandardOutput.ReadToEnd();
        }
    }
}
