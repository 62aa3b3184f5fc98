#nullable enable

namespace Hawser.Samples.Lockstep
{
    /// <summary>A place or a velocity, in whole millimetres: floats round differently between devices.</summary>
    public readonly struct Point
    {
        /// <summary>Makes a point from its coordinates.</summary>
        public Point(int x, int y)
        {
            X = x;
            Y = y;
        }

        /// <summary>Eastward.</summary>
        public int X { get; }

        /// <summary>Northward.</summary>
        public int Y { get; }

        internal Point Plus(Point other) => new(X + other.X, Y + other.Y);

        internal Point Minus(Point other) => new(X - other.X, Y - other.Y);

        internal Point Percent(int percent) => new(X * percent / 100, Y * percent / 100);

        internal long Dot(Point other) => (long)X * other.X + (long)Y * other.Y;

        internal long SquaredDistanceTo(Point other) => Minus(other).Dot(Minus(other));

        internal bool IsWithin(int distance, Point other) => SquaredDistanceTo(other) <= (long)distance * distance;
    }
}
