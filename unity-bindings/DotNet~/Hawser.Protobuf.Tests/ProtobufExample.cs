using System;

namespace Hawser.Tests
{
    /// <summary>The protobuf example of docs/messages.md.</summary>
    internal static class ProtobufExample
    {
        internal static void Run(CommandClient client, Action<int> showPoints)
        {
            var scored = new MessageType<Score>(service: 3, id: 289, Score.Parser.ToSerializer());
            client.Router.On(scored, score => showPoints(score.Points));

            client.Send(3, 289, new Score { Points = 150 }); // Sending needs no serializer.
        }
    }
}
