#nullable enable

using System;

namespace Hawser
{
    /// <summary>The server of a <see cref="CommandClient"/>, or of the old clients that it replaces.</summary>
    public sealed class CommandServer : HawserServer
    {
        /// <summary>Makes a server, for TCP if no settings are given.</summary>
        /// <exception cref="HawserException">A setting is out of range, or the native library is unusable.</exception>
        public CommandServer(CommandSettings? settings = null)
            : base(settings ?? new CommandSettings())
        {
        }

        /// <summary>Queues a command for one peer, with a body or without.</summary>
        public SendResult Send(
            Peer peer, ushort service, ushort command, ReadOnlySpan<byte> data = default, uint tag = 0) =>
            Send(peer, data, new SendOptions { Service = service, MessageId = command, Tag = tag });

        /// <summary>Serializes a value and queues it for one peer as a command.</summary>
        public SendResult Send<T>(
            Peer peer, ushort service, ushort command, T value, ISerializer<T> serializer, uint tag = 0) =>
            Send(peer, value, serializer, new SendOptions { Service = service, MessageId = command, Tag = tag });

        /// <summary>Hands every command of a service to a listener, beside any others that it has.</summary>
        public void AddServiceListener(ushort service, MessageHandler listener) => Router.OnService(service, listener);

        /// <summary>Removes a listener, which may be the one that is running.</summary>
        /// <returns>False if the service did not have it.</returns>
        public bool RemoveServiceListener(ushort service, MessageHandler listener) =>
            Router.RemoveFromService(service, listener);
    }
}
