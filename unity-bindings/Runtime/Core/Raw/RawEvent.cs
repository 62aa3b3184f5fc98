#nullable enable

using System;
using System.Text;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>One event in an <see cref="EventBatch"/>, valid until that batch is polled into again.</summary>
    /// <remarks>Properties that do not apply to its kind are zero.</remarks>
    public readonly ref struct RawEvent
    {
        private readonly HawserEvent _native;
        private readonly byte[] _buffer;

        internal RawEvent(in HawserEvent native, byte[] buffer)
        {
            _native = native;
            _buffer = buffer;
        }

        /// <summary>What happened.</summary>
        public EventKind Kind => (EventKind)_native.kind;

        /// <summary>Whom it concerns.</summary>
        public Peer Peer => new Peer((int)_native.peer);

        /// <summary>The bytes that came with it. <see cref="EventKind"/> says what they are.</summary>
        public ReadOnlySpan<byte> Data => new ReadOnlySpan<byte>(_buffer, (int)_native.offset, (int)_native.length);

        /// <summary>The message's channel.</summary>
        public byte Channel => _native.channel;

        /// <summary>How the message travelled.</summary>
        public Delivery Delivery => (Delivery)_native.delivery;

        /// <summary>The message's label.</summary>
        public ushort Service => _native.service;

        /// <summary>The message's label.</summary>
        public ushort MessageId => _native.msg_id;

        /// <summary>The message's label; the player's id, if it fits, for a connect; the game's code for a disconnect.</summary>
        public uint Tag => _native.tag;

        /// <summary>The value given with the message that was delivered or lost.</summary>
        public uint Receipt => _native.receipt;

        /// <summary>Why the connection ended.</summary>
        public DisconnectReason Reason => (DisconnectReason)_native.reason;

        internal Disconnection ToDisconnection() => new Disconnection(Peer, Reason, Tag, Encoding.UTF8.GetString(Data));
    }
}
