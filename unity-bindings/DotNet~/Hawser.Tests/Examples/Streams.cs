using System;

namespace Hawser.Tests.Examples
{
    /// <summary>The examples in docs/framing.md.</summary>
    internal static class Streams
    {
        internal static HawserClient Connect(byte[] login, Action<ushort, int> handle)
        {
            // Each packet is a big-endian u16 length, a u16 id and the body.
            var client = new HawserClient(new EndpointSettings(Wire.Stream)
            {
                Framing = Framing.LengthField(width: 2, bigEndian: true, strip: 4),
            });
            client.MessageReceived += message => handle(message.MessageId, message.Data.Length);
            client.Connect("game.example.com:7000");
            client.Send(login, new SendOptions { MessageId = 1 });
            return client;
        }

        internal static HawserServer AnswerLast(byte[] answer)
        {
            var server = new HawserServer(new EndpointSettings(Wire.Stream) { HalfOpen = true });
            server.PeerFinished += peer =>
            {
                server.Send(peer, answer);
                server.Finish(peer);
            };
            return server;
        }
    }
}
