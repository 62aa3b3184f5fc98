#nullable enable

using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using Hawser.Dispatch;
using Hawser.Interop;
using static Hawser.Interop.NativeMethods;

namespace Hawser
{
    /// <summary>A connection to a lobby, for one request or for the pages of one list.</summary>
    internal sealed class LobbyVisit : IDisposable
    {
        /// <summary>A lobby sends away a visitor who asks more than 10 times a second, after this many.</summary>
        private const int RequestBurst = 64;
        private const string Unverified = "The lobby is on the internet, and nothing proves who it is. Add its "
            + "server's key to the address, as host:port#KEY, or set AllowUnverifiedServer.";

        private static readonly TimeSpan s_requestInterval = TimeSpan.FromMilliseconds(100);

        /// <summary>A longer tick means that the game was stopped, as in a hidden tab, and does not count.</summary>
        private static readonly TimeSpan s_longestTick = TimeSpan.FromMilliseconds(250);

        private readonly EventBatch _batch = new EventBatch(capacity: 4, bufferSize: 2048);
        private readonly LobbyClient _client;
        private readonly RawEndpoint _endpoint;
        private readonly CancellationToken _cancel;
        private TimeSpan _timeLeft;
        private Peer _lobby;

        internal LobbyVisit(LobbyClient client, CancellationToken cancel)
        {
            cancel.ThrowIfCancellationRequested();
            (_client, _cancel, _timeLeft) = (client, cancel, client.Timeout);
            _endpoint = new RawEndpoint(new EndpointSettings
            {
                AllowUnverifiedServer = client.AllowUnverifiedServer,
                Carrier = client.Carrier,
                ConnectTimeout = _timeLeft,
                Linger = TimeSpan.Zero,
            });
        }

        public void Dispose() => _endpoint.Dispose();

        /// <summary>The reply, if the request is granted. A failure throws.</summary>
        internal async Task<HawserLobbyReply> AskAsync(
            LobbyAction action, string roomName, MatchSettings? settings, RoomOptions? options, SeatSecret? secret)
        {
            byte[] name = NativeText.Encode(roomName, nameof(roomName));
            Ask(action, name, settings, options?.ToNative(), secret);
            HawserLobbyReply reply = LobbyReply.Read(_lobby, await ReceiveAsync().ConfigureAwait(false));
            return reply.token_length > 0 || action is LobbyAction.Start or LobbyAction.Leave
                ? reply
                : throw LobbyReply.Garbled(_lobby);
        }

        internal async Task<IReadOnlyList<RoomListing>> ListAsync(string prefix, int maxRooms)
        {
            byte[] start = NativeText.Encode(prefix, nameof(prefix));
            var list = new RoomPages(maxRooms);
            for (int pages = 1; ; pages++)
            {
                Ask(LobbyAction.List, start, null, After(list.LastName), null);
                if (!list.Add(_lobby, await ReceiveAsync().ConfigureAwait(false)))
                {
                    return list.Rooms;
                }

                for (TimeSpan until = _timeLeft - s_requestInterval; pages >= RequestBurst && _timeLeft > until;)
                {
                    await TickAsync().ConfigureAwait(false);
                }
            }
        }

        private static unsafe HawserLobbyOptions After(string name)
        {
            HawserLobbyOptions options = default;
            Check.Copy(NativeText.Encode(name, nameof(name)), options.after, RoomListing.NameSize, "room's name");
            return options;
        }

        private unsafe void Ask(
            LobbyAction action, byte[] name, MatchSettings? settings, HawserLobbyOptions? options, SeatSecret? secret)
        {
            _lobby = _lobby == Peer.None ? Connect(_client.Host) : _lobby;
            HawserMatchSettings rules = settings?.ToNative() ?? default;
            ulong handle = _endpoint.Handle;
            uint peer = (uint)_lobby.Id, size = (uint)sizeof(HawserLobbyOptions);
            fixed (byte* text = name)
            fixed (byte* proof = secret is null ? default : secret.Bytes)
            {
                // If the connect has failed already, its event says why.
                _endpoint.Found(options is HawserLobbyOptions more
                    ? hawser_ask_lobby_with(handle, peer, tag: 0, (uint)action, text, &rules, proof, &more, size)
                    : hawser_ask_lobby(handle, peer, tag: 0, (uint)action, text, &rules, proof));
            }
        }

        private unsafe Peer Connect(string host)
        {
            uint peer;
            fixed (byte* address = NativeText.EncodeAddress(host, nameof(host)))
            {
                _endpoint.Require(hawser_connect_to_lobby(_endpoint.Handle, address, Check.Port(_client.Port), &peer));
            }

            return new Peer((int)peer);
        }

        private async Task<byte[]> ReceiveAsync()
        {
            while (true)
            {
                await TickAsync().ConfigureAwait(false);
                if (Poll() is byte[] reply)
                {
                    return reply;
                }
            }
        }

        private async Task TickAsync()
        {
            if (_timeLeft <= TimeSpan.Zero)
            {
                throw Failure(
                    DisconnectReason.NoAnswer, "The lobby did not answer in time. It may be down or out of reach.");
            }

            TimeSpan before = Clock.Now;
            await Background.NextTick().ConfigureAwait(false);
            _cancel.ThrowIfCancellationRequested();
            TimeSpan tick = Clock.Now - before;
            _timeLeft -= tick < s_longestTick ? tick : s_longestTick;
        }

        /// <summary>The body of the next reply, or null if none has come.</summary>
        private byte[]? Poll()
        {
            _endpoint.Poll(_batch);
            for (int index = 0; index < _batch.Count; index++)
            {
                RawEvent raw = _batch[index];
                if (raw.Kind == EventKind.Disconnected)
                {
                    Disconnection ending = raw.ToDisconnection();
                    throw ending.Reason == DisconnectReason.ServerUnverified
                        ? Failure(ending.Reason, Unverified)
                        : new ConnectException(ending);
                }

                if (raw.Kind == EventKind.Message && raw.Service == HAWSER_LOBBY_SERVICE)
                {
                    return raw.Data.ToArray();
                }
            }

            return _endpoint.IsDisposed ? throw RawEndpoint.Disposed() : null;
        }

        private ConnectException Failure(DisconnectReason reason, string text) =>
            new ConnectException(new Disconnection(_lobby, reason, code: 0, text));
    }
}
