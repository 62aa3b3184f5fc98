#nullable enable

using System;
using UnityEngine;

namespace Hawser.Adapters
{
    /// <summary>The link simulator as the Inspector shows it. Each figure applies to each direction.</summary>
    [Serializable]
    public sealed class TransportSimulator
    {
        [Tooltip("Makes this end's network as bad as the figures below. Switch it off before you ship.")]
        [SerializeField] private bool _enabled;

        [Tooltip("Milliseconds added to every packet. The round trip grows by twice this.")]
        [SerializeField, Range(0, 1000)] private int _delayMs = 50;

        [Tooltip("Up to this many more milliseconds, at random.")]
        [SerializeField, Range(0, 500)] private int _jitterMs = 10;

        [Tooltip("The percentage of packets that are lost in each direction.")]
        [SerializeField, Range(0, 100)] private float _lossPercent = 2;

        [Tooltip("The link's rate in kilobits a second. 0 is no limit.")]
        [SerializeField, Min(0)] private int _kilobitsPerSecond;

        [Tooltip("With a rate: drop what goes over it after a burst of this many kB, instead of queueing it.")]
        [SerializeField, Range(0, 1000)] private int _policerKilobytes;

        [Tooltip("Once in 10 s, hold every packet for this many milliseconds and then let them all go.")]
        [SerializeField, Range(0, 5000)] private int _stallMs;

        /// <summary>Whether the figures apply.</summary>
        public bool Enabled { get => _enabled; set => _enabled = value; }

        /// <summary>Milliseconds added to every packet.</summary>
        public int DelayMs { get => _delayMs; set => _delayMs = value; }

        /// <summary>Up to this many more milliseconds, at random.</summary>
        public int JitterMs { get => _jitterMs; set => _jitterMs = value; }

        /// <summary>The packets that are lost, from 0 to 100.</summary>
        public float LossPercent { get => _lossPercent; set => _lossPercent = value; }

        /// <summary>The link's rate, or 0 for no limit.</summary>
        public int KilobitsPerSecond { get => _kilobitsPerSecond; set => _kilobitsPerSecond = value; }

        /// <summary>With a rate, the size of a token bucket that enforces it, or 0 for a queue.</summary>
        public int PolicerKilobytes { get => _policerKilobytes; set => _policerKilobytes = value; }

        /// <summary>How long every packet is held, once in 10 s.</summary>
        public int StallMs { get => _stallMs; set => _stallMs = value; }

        internal SimulatedLink? ToLink() => !_enabled ? null : new SimulatedLink
        {
            Delay = TimeSpan.FromMilliseconds(_delayMs),
            Jitter = TimeSpan.FromMilliseconds(_jitterMs),
            KilobitsPerSecond = _kilobitsPerSecond,
            PolicerSize = _kilobitsPerSecond > 0 ? Math.Min(_policerKilobytes, int.MaxValue / 1000) * 1000 : 0,
            StallLength = TimeSpan.FromMilliseconds(_stallMs),
            Loss = _lossPercent is >= 0 and <= 100
                ? _lossPercent / 100.0
                : throw new ArgumentException($"Loss Percent is {_lossPercent}, but must be from 0 to 100."),
        };
    }
}
