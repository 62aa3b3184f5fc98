using System;
using System.Globalization;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Text;
using System.Threading.Tasks;

namespace Hawser.Tests.Scenarios
{
    /// <summary>What a call came to, as text that is the same in every run.</summary>
    public static class Outcome
    {
        public const string Done = "done";

        /// <summary>A task is waited for. "later" marks an exception that came from it, not from the call.</summary>
        public static string Of(Func<object?> call, int serverPort)
        {
            string when = "";
            try
            {
                object? value = call();
                if (value is Task task)
                {
                    when = "later ";
                    task.GetAwaiter().GetResult();
                    value = task switch
                    {
                        Task<int> count => count.Result,
                        Task<string> text => text.Result,
                        Task<UdpReceiveResult> datagram => (datagram.Result.Buffer, datagram.Result.RemoteEndPoint),
                        Task<SocketReceiveFromResult> from => (from.Result.ReceivedBytes, from.Result.RemoteEndPoint),
                        _ => Done,
                    };
                }

                return Describe(value, serverPort);
            }
            catch (Exception error)
            {
                return when + Describe(error, serverPort);
            }
        }

        private static string Describe(object? value, int serverPort) => value switch
        {
            null => "null",
            SocketException error => error.SocketErrorCode.ToString(),
            OperationCanceledException => nameof(OperationCanceledException),
            Exception { InnerException: { } inner } error => $"{error.GetType().Name}({Describe(inner, serverPort)})",
            Exception error => error.GetType().Name,
            IPEndPoint end => $"{end.Address}:{(end.Port == serverPort ? "server" : end.Port == 0 ? "0" : "other")}",
            LingerOption linger => $"{linger.Enabled} {linger.LingerTime}",
            byte[] bytes => Encoding.ASCII.GetString(bytes),
            System.Runtime.CompilerServices.ITuple parts =>
                string.Join(" ", Enumerable.Range(0, parts.Length).Select(at => Describe(parts[at], serverPort))),
            _ => Convert.ToString(value, CultureInfo.InvariantCulture)!,
        };
    }
}
