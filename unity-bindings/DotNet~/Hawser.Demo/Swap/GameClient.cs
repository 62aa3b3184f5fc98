using System;

namespace Hawser.Demo.Swap
{
    /// <summary>What a game's frame calls on its client, old or new.</summary>
    internal sealed class GameClient : IDisposable
    {
        private readonly IDisposable _client;

        /// <summary>An old client sends at once, so it has nothing to flush.</summary>
        internal GameClient(IDisposable client, Action<byte[]> send, Action update, Func<long> receiveThreadBytes)
        {
            _client = client;
            Send = send;
            Update = update;
            Flush = () => { };
            ReceiveThreadBytes = receiveThreadBytes;
        }

        /// <summary>Hawser has no managed thread of its own.</summary>
        internal GameClient(HawserEndpoint client, Action<byte[]> send)
        {
            _client = client;
            Send = send;
            Update = () => client.Poll();
            Flush = client.Flush;
            ReceiveThreadBytes = () => 0;
        }

        internal Action<byte[]> Send { get; }

        internal Action Update { get; }

        internal Action Flush { get; }

        /// <summary>What the client has allocated so far away from the main thread.</summary>
        internal Func<long> ReceiveThreadBytes { get; }

        public void Dispose() => _client.Dispose();
    }
}
