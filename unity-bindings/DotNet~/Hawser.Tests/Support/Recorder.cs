using System.Collections.Generic;
using System.Text;

namespace Hawser.Tests.Support
{
    /// <summary>Keeps what an endpoint's events said. Message bodies are read as text.</summary>
    internal sealed class Recorder
    {
        internal Recorder(HawserEndpoint endpoint)
        {
            endpoint.Connected += connection => Note(Arrivals, connection.Peer, "connected");
            endpoint.MessageReceived += message => Note(Messages, Encoding.UTF8.GetString(message.Data), "message");
            endpoint.Disconnected += disconnection => Note(Departures, disconnection, "disconnected");
            endpoint.Delivered += Delivered.Add;
            endpoint.Lost += Lost.Add;
        }

        /// <summary>The kinds of the connects, messages and disconnects, in order.</summary>
        internal List<string> Story { get; } = new();

        internal List<Peer> Arrivals { get; } = new();

        internal List<string> Messages { get; } = new();

        internal List<Disconnection> Departures { get; } = new();

        internal List<Receipt> Delivered { get; } = new();

        internal List<Receipt> Lost { get; } = new();

        private void Note<T>(List<T> list, T item, string kind)
        {
            list.Add(item);
            Story.Add(kind);
        }
    }
}
