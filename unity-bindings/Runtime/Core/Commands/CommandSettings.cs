#nullable enable

using Hawser.Interop;

namespace Hawser
{
    /// <summary>The settings of a <see cref="CommandClient"/> or a <see cref="CommandServer"/>.</summary>
    public sealed class CommandSettings : EndpointSettings
    {
        /// <summary>
        /// The defaults of <see cref="Wire.CommandTcp"/>, <see cref="Wire.CommandUdp"/> or <see cref="Wire.Native"/>.
        /// </summary>
        public CommandSettings(Wire wire = Wire.CommandTcp)
            : base(Check.OneOf(wire, Wire.CommandTcp, Wire.CommandUdp, Wire.Native)) => ReconnectAfterKick = true;

        // As over TCP, Available then always means a new connection, on which the game logs in again.
        internal override bool HidesSilence => ReconnectAttempts > 0;
    }
}
