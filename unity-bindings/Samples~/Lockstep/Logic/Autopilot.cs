#nullable enable

using System;

namespace Hawser.Samples.Lockstep
{
    /// <summary>Plays a seat. It only reads the harbour: its choices travel as input, like a person's.</summary>
    public static class Autopilot
    {
        private const int CloseEnough = Boat.Radius / 2;
        private const int RamRange = 4 * Boat.Radius;

        /// <summary>Heads for the nearest crate, and rams when a boat with cargo is near.</summary>
        public static Helm Choose(Harbour harbour, int seat)
        {
            if (harbour is null)
            {
                throw new ArgumentNullException(nameof(harbour));
            }

            Boat own = harbour.Boats[seat];
            Point course = Nearest(harbour.Crates, own.Position).Minus(own.Position);
            return Towards(course.X, Helm.East, Helm.West) | Towards(course.Y, Helm.North, Helm.South)
                | (HasPrey(harbour.Boats, own) ? Helm.Ram : Helm.None);
        }

        private static Point Nearest(ReadOnlySpan<Point> crates, Point position)
        {
            Point nearest = crates[0];
            foreach (Point crate in crates)
            {
                if (crate.SquaredDistanceTo(position) < nearest.SquaredDistanceTo(position))
                {
                    nearest = crate;
                }
            }

            return nearest;
        }

        private static Helm Towards(int offset, Helm ifPositive, Helm ifNegative) =>
            offset > CloseEnough ? ifPositive : offset < -CloseEnough ? ifNegative : Helm.None;

        private static bool HasPrey(ReadOnlySpan<Boat> boats, Boat own)
        {
            foreach (Boat boat in boats)
            {
                if (boat != own && boat.IsCrewed && boat.Score > 0 && boat.Position.IsWithin(RamRange, own.Position))
                {
                    return true;
                }
            }

            return false;
        }
    }
}
