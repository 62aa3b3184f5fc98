#nullable enable

using System;
using UnityEngine;

namespace Hawser.EditorTools
{
    /// <summary>A simulated link in the window's units. Each figure applies to each direction.</summary>
    [Serializable]
    internal struct LinkValues
    {
        private const int LongestDelay = 5000;
        private const int LargestPolicer = 100_000;

        [SerializeField] internal int DelayMilliseconds;
        [SerializeField] internal int JitterMilliseconds;
        [SerializeField] internal float LossPercent;
        [SerializeField] internal float DuplicatePercent;
        [SerializeField] internal float ReorderPercent;
        [SerializeField] internal int KilobitsPerSecond;
        [SerializeField] internal int PolicerKilobytes;
        [SerializeField] internal int StallMilliseconds;

        internal readonly bool IsPerfect => IsSameAs(default);

        internal readonly bool IsSameAs(in LinkValues other) =>
            DelayMilliseconds == other.DelayMilliseconds && JitterMilliseconds == other.JitterMilliseconds
            && LossPercent == other.LossPercent && DuplicatePercent == other.DuplicatePercent
            && ReorderPercent == other.ReorderPercent && KilobitsPerSecond == other.KilobitsPerSecond
            && PolicerKilobytes == other.PolicerKilobytes && StallMilliseconds == other.StallMilliseconds;

        /// <summary>The nearest values that the simulator takes.</summary>
        internal readonly LinkValues Clamped() => new LinkValues
        {
            DelayMilliseconds = Math.Clamp(DelayMilliseconds, 0, LongestDelay),
            JitterMilliseconds = Math.Clamp(JitterMilliseconds, 0, LongestDelay),
            LossPercent = ClampPercent(LossPercent),
            DuplicatePercent = ClampPercent(DuplicatePercent),
            ReorderPercent = ClampPercent(ReorderPercent),
            KilobitsPerSecond = Math.Max(KilobitsPerSecond, 0),
            PolicerKilobytes = KilobitsPerSecond > 0 ? Math.Clamp(PolicerKilobytes, 0, LargestPolicer) : 0,
            StallMilliseconds = Math.Clamp(StallMilliseconds, 0, LongestDelay),
        };

        internal readonly SimulatedLink? ToLink() => IsPerfect ? null : new SimulatedLink
        {
            Delay = TimeSpan.FromMilliseconds(DelayMilliseconds),
            Jitter = TimeSpan.FromMilliseconds(JitterMilliseconds),
            Loss = LossPercent / 100.0,
            Duplicate = DuplicatePercent / 100.0,
            Reorder = ReorderPercent / 100.0,
            KilobitsPerSecond = KilobitsPerSecond,
            PolicerSize = PolicerKilobytes * 1000,
            StallLength = TimeSpan.FromMilliseconds(StallMilliseconds),
        };

        private static float ClampPercent(float percent) => percent > 0 ? Math.Min(percent, 100) : 0;
    }
}
