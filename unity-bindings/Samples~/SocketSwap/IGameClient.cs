#nullable enable

using System;

namespace Hawser.Samples.SocketSwap
{
    /// <summary>What the rest of the game sees. It is the same for both clients.</summary>
    internal interface IGameClient : IDisposable
    {
        bool IsServerAvailable { get; }

        void Send(string text);
    }
}
