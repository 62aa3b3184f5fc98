using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.Diagnostics;

namespace Hawser.Demo.BadLink
{
    /// <summary>Writes one direction's messages, and checks that they come out whole, once and in order.</summary>
    internal sealed class NumberedStream
    {
        private const int SmallestSize = 16;
        private const int SizeSpread = 100;

        private readonly byte[] _scratch = new byte[SmallestSize + SizeSpread];
        private readonly Stopwatch _clock = Stopwatch.StartNew();
        private readonly TimeSpan[] _sentAt;
        private readonly List<TimeSpan> _latencies;
        private string? _firstMismatch;

        internal NumberedStream(string name, int count)
        {
            Name = name;
            _sentAt = new TimeSpan[count];
            _latencies = new List<TimeSpan>(count);
        }

        internal string Name { get; }

        internal int Count => _sentAt.Length;

        internal int Sent { get; private set; }

        internal int Received => _latencies.Count;

        internal bool IsComplete => Received == Count;

        /// <summary>For each message received, the time from its send to its handler.</summary>
        internal IReadOnlyList<TimeSpan> Latencies => _latencies;

        /// <summary>What went wrong, or null if every message has arrived as it should.</summary>
        internal string? Fault =>
            _firstMismatch ?? (IsComplete ? null : $"only {Received} of {Count} messages arrived");

        internal ReadOnlySpan<byte> Next() => Write(Sent);

        internal void CountSent() => _sentAt[Sent++] = _clock.Elapsed;

        internal void Check(ReadOnlySpan<byte> data)
        {
            if (Received < Sent && data.SequenceEqual(Write(Received)))
            {
                _latencies.Add(_clock.Elapsed - _sentAt[Received]);
            }
            else
            {
                _firstMismatch ??= $"after {Received} good messages came a repeated, misplaced or damaged one";
            }
        }

        /// <summary>A message's number, then filler whose length and bytes follow from that number.</summary>
        private ReadOnlySpan<byte> Write(int number)
        {
            Span<byte> message = _scratch.AsSpan(0, SmallestSize + (number % SizeSpread));
            message.Fill((byte)number);
            BinaryPrimitives.WriteInt32LittleEndian(message, number);
            return message;
        }
    }
}
