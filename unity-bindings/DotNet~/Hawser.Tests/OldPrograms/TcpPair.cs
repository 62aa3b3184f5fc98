using System;
using System.Collections.Generic;
using System.Linq;
using Hawser.OldPrograms;
using Hawser.Tests.Support;

namespace Hawser.Tests.OldPrograms
{
    /// <summary>Hawser and an old program on the command wire over TCP, in either role. Hawser echoes.</summary>
    internal sealed class TcpPair : IDisposable
    {
        private readonly HawserEndpoint _hawser;
        private readonly OldTcpServer? _oldServer;
        private readonly List<CommandPacket> _commandsAtHawser = new();
        private OldTcpConnection? _old;

        internal TcpPair(bool hawserServes)
        {
            var settings = new CommandSettings { ConnectTimeout = Wait.Patience };
            if (hawserServes)
            {
                var server = new CommandServer(settings);
                _hawser = server;
                _old = new OldTcpConnection(server.Listen(Pair.Loopback, 0));
            }
            else
            {
                _oldServer = new OldTcpServer();
                _oldServer.Joined += accepted => _old = accepted;
                var client = new CommandClient(settings);
                _hawser = client;
                client.Connect(Pair.Loopback, _oldServer.Port);
            }

            AtHawser = new Recorder(_hawser);
            Until(() => _old is not null && AtHawser.Arrivals.Count > 0);
            Old.Received += AtOld.Add;
            _hawser.MessageReceived += message =>
            {
                _commandsAtHawser.Add(Commands.From(message));
                Send(message.Data, message.Options);
            };
        }

        internal Recorder AtHawser { get; }

        internal List<CommandPacket> AtOld { get; } = new();

        internal OldTcpConnection Old => Assert.NotNull(_old);

        internal SendResult Send(ReadOnlySpan<byte> body, SendOptions options) => _hawser is CommandServer server
            ? server.Send(AtHawser.Arrivals[0], body, options)
            : ((CommandClient)_hawser).Send(body, options);

        internal void Disconnect()
        {
            (_hawser as CommandServer)?.Disconnect(AtHawser.Arrivals[0]);
            (_hawser as CommandClient)?.Disconnect();
        }

        internal void Until(Func<bool> condition) =>
            Frames.Until(condition, _hawser, _oldServer is null ? Old.Update : _oldServer.Update);

        internal void PlayOneFrame()
        {
            int frames = 0;
            Until(() => frames++ > 0);
        }

        internal void ExpectEchoes(CommandPacket[] commands)
        {
            Until(() => AtOld.Count >= commands.Length);
            Commands.AssertSame(commands, _commandsAtHawser);
            Commands.AssertSame(commands, AtOld);
        }

        internal DisconnectReason AwaitDeparture()
        {
            Until(() => AtHawser.Departures.Count > 0);
            return AtHawser.Departures.Single().Reason;
        }

        public void Dispose()
        {
            _hawser.Dispose();
            _old?.Dispose();
            _oldServer?.Dispose();
        }
    }
}
