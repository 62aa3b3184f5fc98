#nullable enable

using System;

namespace Hawser
{
    /// <summary>What both ends do so that the native wire reports every lost message, as the ack wire does.</summary>
    internal sealed class AckEmulation
    {
        // The native wire watches only messages with a receipt, so those that have none get this one.
        private const uint SilentReceipt = uint.MaxValue;

        private readonly ushort _peerHeartbeatId;

        private AckEmulation(AckSettings settings) => _peerHeartbeatId = settings.PeerHeartbeatMessageId;

        /// <summary>Null on the ack wire, which needs none of this.</summary>
        internal static AckEmulation? For(AckSettings settings) =>
            settings.Wire == Wire.Native ? new AckEmulation(settings) : null;

        internal static void Watch(ref SendOptions options) =>
            options.Receipt = options.Receipt switch
            {
                0 => SilentReceipt,
                SilentReceipt => throw new ArgumentOutOfRangeException(
                    nameof(options), $"The receipt {SilentReceipt} is reserved. Choose a smaller one."),
                uint chosen => chosen,
            };

        internal bool IsHeartbeat(in RawEvent raw) =>
            raw.Kind == EventKind.Message && raw.MessageId == _peerHeartbeatId;

        /// <summary>Hides what the ack wire would not have shown.</summary>
        internal void Filter(in RawEvent raw)
        {
            if (IsHeartbeat(raw) || (raw.Kind == EventKind.Delivered && raw.Receipt == SilentReceipt))
            {
                raw.Hide();
            }
            else if (raw.Receipt == SilentReceipt)
            {
                raw.Native.receipt = 0;
            }
        }
    }
}
