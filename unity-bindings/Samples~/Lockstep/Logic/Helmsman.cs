#nullable enable

using System;

namespace Hawser.Samples.Lockstep
{
    /// <summary>Sends the local player's helm whenever it changes.</summary>
    public sealed class Helmsman
    {
        private readonly LockstepClient _client;
        private Helm? _sent;

        /// <summary>Steers this client's seat, in every match that it joins.</summary>
        public Helmsman(LockstepClient client)
        {
            _client = client ?? throw new ArgumentNullException(nameof(client));

            // After a rejoin or a dropped input, the boat may not have the helm that was sent last.
            client.MatchStarted += _ => _sent = null;
            client.InputDropped += _ => _sent = null;
        }

        /// <summary>Call it for each rendered frame. The boat answers when the input comes back in a frame.</summary>
        public void Hold(Helm helm)
        {
            ReadOnlySpan<byte> input = stackalloc byte[] { (byte)helm };
            if (helm != _sent && _client.SendInput(input) == InputResult.Queued)
            {
                _sent = helm;
            }
        }
    }
}
