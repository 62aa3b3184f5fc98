#nullable enable

using System;

namespace Hawser.Samples.Lockstep
{
    /// <summary>A player's whole input, sent as one byte. It holds until the next, so only changes are sent.</summary>
    [Flags]
    public enum Helm
    {
        /// <summary>Drift.</summary>
        None = 0,

        /// <summary>Towards greater Y.</summary>
        North = 1,

        /// <summary>Towards lesser Y.</summary>
        South = 2,

        /// <summary>Towards greater X.</summary>
        East = 4,

        /// <summary>Towards lesser X.</summary>
        West = 8,

        /// <summary>Lunge whenever the engine is ready. A lunge that hits a boat steals a crate from it.</summary>
        Ram = 16,
    }
}
