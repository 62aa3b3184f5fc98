namespace Hawser.Demo.Lockstep
{
    /// <summary>Where one copy of the game ended up.</summary>
    internal readonly struct Outcome
    {
        private readonly int _frames;
        private readonly ulong _hash;

        internal Outcome(int frames, ulong hash)
        {
            _frames = frames;
            _hash = hash;
        }

        public override string ToString() => $"{_frames} frames, hash {_hash:x16}";

        internal bool AgreesWith(Outcome other) => _frames == other._frames && _hash == other._hash;
    }
}
