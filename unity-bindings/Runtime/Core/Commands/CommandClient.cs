#nullable enable

using System;

namespace Hawser
{
    /// <summary>A client of the command wire, over TCP or UDP: messages by service and command.</summary>
    /// <remarks>
    /// A command is a message's <see cref="Message.MessageId"/>. With <see cref="EndpointSettings.ReconnectAttempts"/>
    /// a dropped connection raises <c>Unavailable</c> and then <c>Available</c>, and what is sent meanwhile waits.
    /// With <c>new CommandSettings(Wire.Native)</c> at both ends the same code runs on the native wire.
    /// </remarks>
    public sealed class CommandClient : HawserClient
    {
        /// <summary>Makes a client, for TCP if no settings are given.</summary>
        /// <exception cref="HawserException">A setting is out of range, or the native library is unusable.</exception>
        public CommandClient(CommandSettings? settings = null)
            : base(settings ?? new CommandSettings())
        {
        }

        /// <summary>Queues a command for the server, with a body or without.</summary>
        public SendResult Send(ushort service, ushort command, ReadOnlySpan<byte> data = default, uint tag = 0) =>
            Send(data, new SendOptions { Service = service, MessageId = command, Tag = tag });

        /// <summary>Serializes a value and queues it for the server as a command.</summary>
        public SendResult Send<T>(ushort service, ushort command, T value, ISerializer<T> serializer, uint tag = 0) =>
            Send(value, serializer, new SendOptions { Service = service, MessageId = command, Tag = tag });

        /// <summary>Hands every command of a service to a listener, beside any others that it has.</summary>
        public void AddServiceListener(ushort service, MessageHandler listener) => Router.OnService(service, listener);

        /// <summary>Removes a listener, which may be the one that is running.</summary>
        /// <returns>False if the service did not have it.</returns>
        public bool RemoveServiceListener(ushort service, MessageHandler listener) =>
            Router.RemoveFromService(service, listener);
    }
}
