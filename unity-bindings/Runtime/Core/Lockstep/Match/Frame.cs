#nullable enable

using System;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>One tick of a match. It is valid only inside the call that it is given to.</summary>
    /// <remarks>All but <see cref="Newest"/> is the same on every client.</remarks>
    public readonly ref struct Frame
    {
        // A place rather than a copy, because Mono is slow to pass large structs.
        private readonly FrameReader _reader;

        internal Frame(FrameReader reader, ReadOnlySpan<byte> payload)
        {
            _reader = reader;
            Payload = payload;
        }

        /// <summary>Counts from 1, with no gaps.</summary>
        public int Number => (int)Header.number;

        /// <summary>
        /// The newest frame that the server was known to have when this one arrived. Keep it out of the game's logic.
        /// </summary>
        public int Newest => (int)Header.newest;

        /// <summary>The seats whose players are connected.</summary>
        public SeatSet Present => new SeatSet(Header.present);

        /// <summary>The seats whose players arrived or returned in this frame.</summary>
        public SeatSet Joined => new SeatSet(Header.joined);

        /// <summary>The seats whose players left in this frame.</summary>
        public SeatSet Left => new SeatSet(Header.left);

        /// <summary>The players' inputs, in the order of their seats and then of sending.</summary>
        public FrameInputs Inputs => new FrameInputs(_reader.Inputs, Payload);

        internal ReadOnlySpan<byte> Payload { get; }

        private ref readonly HawserFrame Header => ref _reader.Header;
    }

    /// <summary>Handles <see cref="LockstepClient.FrameReceived"/>.</summary>
    public delegate void FrameHandler(Frame frame);
}
