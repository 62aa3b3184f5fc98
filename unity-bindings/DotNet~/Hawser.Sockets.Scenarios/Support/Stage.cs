using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Net;
using System.Net.Sockets;
using System.Runtime.CompilerServices;

namespace Hawser.Tests.Scenarios
{
    /// <summary>A call as the scenario spells it, what it came to, and what it must come to everywhere.</summary>
    public sealed class Line
    {
        public Line(string call, string outcome, string? expected) =>
            (Call, Outcome, Expected) = (call, outcome, expected);

        public string Call { get; }

        public string Outcome { get; }

        public string? Expected { get; }
    }

    /// <summary>One run of a scenario: a server of the runtime's own sockets, and the transcript.</summary>
    public sealed class Stage : IDisposable
    {
        private readonly ConcurrentStack<IDisposable> _owned = new();
        private readonly Dictionary<string, int> _counts = new();
        private readonly Socket _server;

        /// <summary>A TCP server holds its port, but refuses connections until it listens.</summary>
        public Stage(bool isUdp, bool isRouted, int seed)
        {
            (IsRouted, Seed) = (isRouted, seed);
            _server = new Socket(AddressFamily.InterNetwork, isUdp ? SocketType.Dgram : SocketType.Stream, 0);
            _server.Bind(new IPEndPoint(IPAddress.Loopback, 0));
            Address = (IPEndPoint)_server.LocalEndPoint!;
        }

        public bool IsRouted { get; }

        public int Seed { get; }

        public IPEndPoint Address { get; }

        public int Port => Address.Port;

        public ConcurrentQueue<Line> Transcript { get; } = new();

        public void Listen() => _server.Listen(64);

        public Server Accept() => Own(new Server(_server.Accept()));

        /// <summary>Sends the next datagram back, and returns it with its sender.</summary>
        public (byte[] Bytes, EndPoint From) Echo()
        {
            byte[] buffer = new byte[1 << 16];
            EndPoint from = new IPEndPoint(IPAddress.Any, 0);
            byte[] bytes = buffer.AsSpan(0, _server.ReceiveFrom(buffer, ref from)).ToArray();
            _server.SendTo(bytes, from);
            return (bytes, from);
        }

        /// <summary>A UDP socket that is connected elsewhere keeps its port, and refuses datagrams.</summary>
        public void RefuseDatagrams() => _server.Connect(Address);

        public T Own<T>(T thing)
            where T : IDisposable
        {
            _owned.Push(thing);
            return thing;
        }

        /// <summary>Records what the call comes to, for comparison.</summary>
        public string Note(Func<object?> call, [CallerArgumentExpression("call")] string text = "") =>
            Record(text, call, null);

        public string Note(Action call, [CallerArgumentExpression("call")] string text = "") =>
            Record(text, Returning(call), null);

        /// <summary>Also demands this outcome, so that two equal failures cannot pass.</summary>
        public void Expect(object outcome, Func<object?> call, [CallerArgumentExpression("call")] string text = "") =>
            Record(text, call, Outcome.Of(() => outcome, Port));

        public void Expect(object outcome, Action call, [CallerArgumentExpression("call")] string text = "") =>
            Expect(outcome, Returning(call), text);

        public void Dispose()
        {
            while (_owned.TryPop(out IDisposable? thing))
            {
                thing.Dispose();
            }

            _server.Dispose();
        }

        private static Func<object?> Returning(Action call) => () =>
        {
            call();
            return Outcome.Done;
        };

        private string Record(string text, Func<object?> call, string? expected)
        {
            text = text.Replace("() =>", "", StringComparison.Ordinal).Trim();
            int count = _counts[text] = _counts.GetValueOrDefault(text) + 1;
            string outcome = Outcome.Of(call, Port);
            Transcript.Enqueue(new Line(count == 1 ? text : $"{text} #{count}", outcome, expected));
            return outcome;
        }
    }
}
