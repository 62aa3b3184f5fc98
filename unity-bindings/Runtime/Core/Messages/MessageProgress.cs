#nullable enable

using Hawser.Interop;

namespace Hawser
{
    /// <summary>How far a reliable message of 4,096 bytes or more has got, for a loading bar.</summary>
    public readonly struct MessageProgress
    {
        private readonly HawserProgress _native;

        internal MessageProgress(in HawserProgress native) => _native = native;

        /// <summary>The bytes from the body's start that have arrived with no gap, as far as this end knows.</summary>
        public int Done => (int)_native.done;

        /// <summary>The size of the body.</summary>
        public int Total => (int)_native.total;

        /// <summary><see cref="Done"/> as a share of <see cref="Total"/>, from 0 to 1.</summary>
        public float Fraction => Total == 0 ? 0 : (float)Done / Total;

        /// <summary>Which of the reliable modes it travels in.</summary>
        public Delivery Delivery => (Delivery)_native.delivery;

        /// <summary>The sender's <see cref="SendOptions.Service"/>.</summary>
        public ushort Service => _native.service;

        /// <summary>The sender's <see cref="SendOptions.MessageId"/>.</summary>
        public ushort MessageId => _native.msg_id;

        /// <summary>The sender's <see cref="SendOptions.Tag"/>.</summary>
        public uint Tag => _native.tag;
    }
}
