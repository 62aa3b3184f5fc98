#nullable enable

namespace Hawser
{
    /// <summary>What the ack wire makes of a link's round trip and loss.</summary>
    public readonly struct LinkState
    {
        internal LinkState(in RawEvent raw)
        {
            Peer = raw.Peer;
            IsGood = raw.Kind == EventKind.LinkGood;
            SuggestedSendRate = (int)raw.Tag;
        }

        /// <summary>The other end.</summary>
        public Peer Peer { get; }

        /// <summary>Whether the link has recovered, rather than gone bad.</summary>
        public bool IsGood { get; }

        /// <summary>How many messages a second the game should send from now on.</summary>
        public int SuggestedSendRate { get; }
    }
}
