using System;
using System.Collections.Generic;
using System.Linq;

namespace Hawser.Tests
{
    /// <summary>Every known difference. docs/sockets.md tells users of those between Mono and ours.</summary>
    internal static class Differences
    {
        private const string Disposed = "ObjectDisposedException";
        private const string Invalid = "InvalidOperationException";
        private const string Unsupported = "NotSupportedException";
        private const string Cancelled = "later OperationCanceledException";

        private static readonly Difference[] s_all =
        {
            // A gateway changes these.
            Routed("Datagrams.FromTheTcpSocketsPortNumber", "local.Equals(s.Echo().From)", "True", "False"),
            Routed("Ending.GameClosesWithBytesUnread", "server.Receive()", "ConnectionReset", "0"),
            Routed("Options.TimeToLive", "socket.Ttl = 32", "32", "OperationNotSupported"),

            // Ours differs from both, and answers as Windows does.
            new("Connecting.Fresh", "socket.Send(", "Shutdown", "Shutdown", "NotConnected"),
            new("Connecting.ServerDown", "socket.Send(", "Shutdown", "Shutdown", "NotConnected"),
            new("Ending.CloseWakesAReader", "reader.Result()",
                mono: "WouldBlock|Interrupted", net: "ConnectionAborted", ours: "Interrupted"),

            // Ours stays connected after a Shutdown, as Mono does when no read is waiting.
            new("Ending.ShutdownWakesAReader", "socket.Connected", "False", "False", "True"),

            // Ours is as .NET, where Mono loses bytes, ignores a token or gives a misleading answer.
            AsNet("Asynchronous.Cancellation", "task", "1", Cancelled),
            AsNet("Asynchronous.Tasks", "abc", "2b1", "231"),
            AsNet("Blocking.Poll", "Readiness(socket) #4", "True True True", "True True False"),
            AsNet("Blocking.ReceiveTimeout", "socket.Read()", "WouldBlock", "TimedOut"),
            AsNet("Datagrams.NothingToRead", "socket.Read()", "WouldBlock", "TimedOut"),
            AsNet("Ending.CloseWakesAReader", "socket.Connected", "True|False", "False"),
            AsNet("Ending.NothingToReadAfterAFailedSend", "socket.Connected", "True", "False"),
            AsNet("Ending.ShutdownOfReceiving", "socket.ReadToEnd()", "Interrupted", "early"),
            AsNet("Ending.ShutdownWakesAReader", "reader.Result()", "Interrupted", "0"),
            AsNet("Options.IOControl", "DataWaiting()", "NotSocket", "3"),
            AsNet("Streams.Ownership", "readOnly.ReadByte()", Disposed, $"IOException({Disposed})"),
            AsNet("Streams.Timeout", "stream.ReadByte()", "IOException(WouldBlock)", "IOException(TimedOut)"),

            // Ours is as Mono.
            AsMono("Asynchronous.BeginAndEnd", "socket.EndReceive(call)", Invalid, "1"),
            AsMono("Asynchronous.CloseWithAReceivePending", "socket.EndReceive(", Disposed, "OperationAborted"),
            AsMono("Asynchronous.CloseWithAReceivePending", "task", $"later {Disposed}", "later OperationAborted"),
            AsMono("Blocking.LargeSendWithoutBlocking", "sent == Megabytes.Length", "True", "False|True"),
            AsMono("Blocking.Select", "Socket.Select(new List<int>", "InvalidCastException", "ArgumentException"),
            AsMono("Blocking.SendTimeoutAtAStalledServer", "socket.Connected", "False", "True"),
            AsMono("Connecting.DualMode", "s.Tcp().DualMode", Unsupported, "False"),
            AsMono("Connecting.DualMode", "s.Tcp().Connect(", "AddressFamilyNotSupported", Unsupported),
            AsMono("Connecting.Fresh", "socket.EndSend(", "NotConnected", "Shutdown"),
            AsMono("Connecting.Fresh", "socket.Disconnect(", "done", "NotConnected"),
            AsMono("Connecting.WaitHandleAndState", "socket.EndConnect(call) #2", Invalid, "done"),
            AsMono("Datagrams.CloseWakesAReader", "reader.Result()", "Interrupted", "Interrupted|0"),
            AsMono("Datagrams.SendToAndReceiveFrom", "socket.Connected", "True", "False"),
            AsMono("Ending.CloseWakesAReader", "server.Receive()", "0", "ConnectionReset"),
            AsMono("Ending.GameHalfCloses", "socket.Connected", "True", "False"),
            AsMono("Ending.GameHalfCloses", "socket.Shutdown(", "NotConnected", "done"),
            AsMono("Ending.ServerResetsAReader", "socket.Shutdown(", "NotConnected", "done"),
            AsMono("Listening.NobodyCalls", "s.Tcp().Accept()", "InvalidArgument", Invalid),
            AsMono("Listening.NobodyCalls", "listener.EndAccept(call)", Disposed, "OperationAborted"),
            AsMono("Misuse.ClientAfterDispose", "client.Client is null", "False", "True"),
            AsMono("Misuse.ClientAfterDispose", "client.Available", Disposed, "0"),
            AsMono("Misuse.SocketAfterDispose", "Socket.Select(", "done", Disposed),
            AsMono("Options.Defaults", "socket.ExclusiveAddressUse", "False", "True"),
            AsMono("Options.Defaults", "socket.EnableBroadcast", "ProtocolOption", "False"),
            AsMono("Options.Defaults", "s.Udp().NoDelay", "ProtocolOption", "OperationNotSupported"),
            AsMono("Options.IOControl", "socket.IOControl(KeepAlive", "0", "PlatformNotSupportedException"),
            AsMono("Options.SetBeforeTheConnect", "(socket.ReceiveBufferSize", "8192 16384", "16384 32768"),
            AsMono("Options.SetByName", "DontLinger", "done", "OperationNotSupported"),
            AsMono("Sequences.Seed", "Connected after", "True", "False"),
            AsMono("Sequences.Seed", "BeginSend after", "NotConnected", "Shutdown"),
            AsMono("Sequences.Seed", "SendAsync after", "NotConnected", "Shutdown"),
            AsMono("Streams.FreshClient", "client.Client.AddressFamily", "InterNetwork", "InterNetworkV6"),
            AsMono("Streams.FreshClient", "client.Client.ReceiveBufferSize", "8192", "16384"),
        };

        /// <summary>The outcomes are the runtime's, ours, and ours through a gateway.</summary>
        internal static bool Explain(string scenario, string call, string[] outcomes) =>
            s_all.Any(difference => difference.Explains(scenario, call, outcomes));

        internal static IEnumerable<string> Unseen(string group) =>
            s_all.Where(it => !it.WasSeen && it.Scenario.StartsWith(group + ".", StringComparison.Ordinal))
                .Select(it => $"{it.Scenario}: {it.Call}\n    is listed, but did not happen");

        private static Difference Routed(string scenario, string call, string direct, string gateway) =>
            new(scenario, call, direct, direct, direct, gateway);

        private static Difference AsNet(string scenario, string call, string mono, string net) =>
            new(scenario, call, mono, net, ours: net);

        private static Difference AsMono(string scenario, string call, string mono, string net) =>
            new(scenario, call, mono, net, ours: mono);
    }
}
