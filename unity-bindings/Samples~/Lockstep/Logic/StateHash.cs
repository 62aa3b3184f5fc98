#nullable enable

namespace Hawser.Samples.Lockstep
{
    /// <summary>64-bit FNV-1a. GetHashCode and HashCode differ between runtimes, and even between runs.</summary>
    internal readonly struct StateHash
    {
        private const ulong Prime = 0x100000001b3;

        private StateHash(ulong value) => Value = value;

        internal static StateHash Empty => new(0xcbf29ce484222325);

        internal ulong Value { get; }

        internal StateHash With(ulong number)
        {
            ulong hash = Value;
            for (int shift = 0; shift < 64; shift += 8)
            {
                hash = unchecked((hash ^ (number >> shift & 0xff)) * Prime);
            }

            return new StateHash(hash);
        }

        internal StateHash With(int number) => With(unchecked((ulong)number));

        internal StateHash With(Point point) => With(point.X).With(point.Y);
    }
}
