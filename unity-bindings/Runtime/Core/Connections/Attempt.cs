#nullable enable

namespace Hawser
{
    /// <summary>One of a client's connects, from the call to its <c>Disconnected</c> event.</summary>
    /// <remarks>The lock of <see cref="Attempts"/> guards it.</remarks>
    internal sealed class Attempt
    {
        internal Attempt(Peer peer) => Peer = peer;

        internal Peer Peer { get; }

        internal ConnectionState State { get; private set; } = ConnectionState.Connecting;

        /// <summary>Whether it got as far as a connection.</summary>
        internal bool Succeeded { get; private set; }

        /// <summary>How it ended, or how the game asked for it to end.</summary>
        internal Disconnection? Ending { get; private set; }

        internal bool IsActive => State is ConnectionState.Connecting or ConnectionState.Connected;

        internal void MarkConnected()
        {
            if (State == ConnectionState.Connecting)
            {
                State = ConnectionState.Connected;
                Succeeded = true;
            }
        }

        internal void MarkDisconnecting(Disconnection request)
        {
            State = ConnectionState.Disconnecting;
            Ending = request;
        }

        internal void MarkDisconnected(Disconnection ending)
        {
            State = ConnectionState.Disconnected;
            Ending = ending;
        }
    }
}
