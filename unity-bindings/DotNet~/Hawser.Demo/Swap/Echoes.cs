using System;
using System.Buffers.Binary;

namespace Hawser.Demo.Swap
{
    /// <summary>Numbers the messages of one run and checks their echoes, without allocating.</summary>
    internal sealed class Echoes
    {
        internal const int BodySize = 64;

        // The datagram sample has taken themes 0 and 1.
        private const byte Theme = 2;

        private readonly byte[] _outgoing = new byte[BodySize];
        private readonly byte[] _expected = new byte[BodySize];
        private readonly bool[] _hasReturned;

        internal Echoes(int count)
        {
            _hasReturned = new bool[count];
            for (int i = 0; i < BodySize; i++)
            {
                _outgoing[i] = _expected[i] = (byte)(Theme + i);
            }
        }

        internal int Sent { get; private set; }

        internal int Returned { get; private set; }

        internal string? Fault { get; private set; }

        /// <summary>The same array every time.</summary>
        internal byte[] Next()
        {
            BinaryPrimitives.WriteInt32LittleEndian(_outgoing.AsSpan(1), Sent++);
            return _outgoing;
        }

        internal void Check(ReadOnlySpan<byte> echo)
        {
            int number = echo.Length == BodySize ? BinaryPrimitives.ReadInt32LittleEndian(echo[1..]) : -1;
            BinaryPrimitives.WriteInt32LittleEndian(_expected.AsSpan(1), number);
            if (number < 0 || number >= Sent || !echo.SequenceEqual(_expected))
            {
                Fail("an echo is not a message that was sent");
            }
            else if (_hasReturned[number])
            {
                Fail($"message {number} came back twice");
            }
            else
            {
                _hasReturned[number] = true;
                Returned++;
            }
        }

        internal void Fail(string fault) => Fault ??= fault;
    }
}
