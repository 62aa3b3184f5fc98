using System;
using System.Linq;
using System.Runtime.InteropServices;

namespace Hawser.Demo.Swap
{
    /// <summary>What the swap demo prints.</summary>
    internal static class SwapReport
    {
        internal static void Introduce()
        {
            Console.WriteLine($"Hawser {HawserLibrary.Version} on {RuntimeInformation.FrameworkDescription}");
            Console.WriteLine();
            Console.WriteLine("On each wire an old-style server on System.Net.Sockets echoes over loopback: first to");
            Console.WriteLine("an old-style client and then, unchanged and still running, to Hawser's.");
            Console.WriteLine(
                $"A client sends {Run.MessagesPerFrame} messages of {Echoes.BodySize} bytes a frame, " +
                $"for {Run.Frames} frames after {Run.WarmUpFrames} to warm up.");
            Console.WriteLine();
            Row("", "", "main thread", "main thread", "allocated");
            Row("wire", "client", "median", "mean", "");
        }

        internal static void Show(Comparison comparison)
        {
            Row(comparison.Wire, "old", Figures(comparison.Old));
            Row("", "Hawser", Figures(comparison.Hawser));
        }

        internal static void Conclude(Comparison[] comparisons)
        {
            Console.WriteLine();
            Console.WriteLine("Figures are for one message and its echo. Time is the wall clock inside the client's");
            Console.WriteLine("send, flush and poll calls, taken frame by frame. It leaves out the old client's");
            Console.WriteLine("receive thread and Hawser's native thread. Bytes are the client's managed allocations,");
            Console.WriteLine("on the main thread and the receive thread. The server is in neither.");
            Console.WriteLine();
            foreach (Comparison each in comparisons)
            {
                string[] faults = new[] { Fault("the old client", each.Old), Fault("Hawser", each.Hawser) }
                    .OfType<string>()
                    .ToArray();
                Console.WriteLine(faults.Length == 0
                    ? $"OK: {each.Wire}: each client got all {each.Hawser.Echoed} echoes, once and intact."
                    : $"FAILED: {each.Wire}: {string.Join("; ", faults)}.");
            }
        }

        private static string? Fault(string client, Run run) => run.Fault is null ? null : $"for {client}, {run.Fault}";

        private static string[] Figures(Run run) => run.Fault is null
            ? new[] { Time(run.MedianMicroseconds), Time(run.MeanMicroseconds), $"{run.BytesPerMessage:0.0} B" }
            : new[] { "failed" };

        private static string Time(double microseconds) => $"{microseconds:0.00} us";

        private static void Row(string wire, string client, params string[] cells) =>
            Console.WriteLine($"  {wire,-16}{client,-8}{string.Concat(cells.Select(cell => $"{cell,14}"))}".TrimEnd());
    }
}
