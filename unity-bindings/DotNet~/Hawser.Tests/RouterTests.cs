using System;
using System.Collections.Generic;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class RouterTests
    {
        private static readonly MessageType<string> s_chat = new(service: 2, id: 5, Serializers.Text);
        private static readonly MessageType<int> s_number = new(id: 5, Serializers.Struct<int>());

        [Test]
        internal static void AMessageGoesToItsIdThenItsServiceThenAny()
        {
            using Pair pair = Pair.Connected();
            MessageRouter router = pair.Server.Router;
            var calls = new List<string>();
            router.OnAny(message => calls.Add($"any {message.Data.Length}"));
            router.OnService(2, Serializers.Text, (text, _) => calls.Add($"service {text}"));
            router.On(s_chat, text => calls.Add($"first {text}"));
            router.On(s_chat, (text, message) => calls.Add($"second {text} {message.Tag}"));
            router.On(s_number, number => calls.Add($"number {number}"));

            pair.Client.Send(s_chat, "hi", tag: 9);
            pair.Client.Send(s_number, 150);
            pair.PollUntil(() => pair.AtServer.Messages.Count == 2);
            Assert.Sequence(calls, "first hi", "second hi 9", "service hi", "any 2", "number 150", "any 4");
        }

        [Test]
        internal static void ARemovedHandlerMissesThisMessageAndAnAddedOneStartsWithTheNext()
        {
            using Pair pair = Pair.Connected();
            MessageRouter router = pair.Server.Router;
            var calls = new List<string>();
            Subscription? first = null, second = null;
            first = router.On(0, _ =>
            {
                calls.Add("first");
                first!.Remove();
                second!.Remove();
                router.OnService(0, _ => calls.Add("added"));
            });
            second = router.On(0, _ => calls.Add("second"));
            router.On(0, _ => calls.Add("third"));

            pair.Preload("a", "b");
            pair.Server.Poll();
            first.Remove();
            Assert.Sequence(calls, "first", "third", "third", "added");
        }

        [Test]
        internal static void AHandlerThatThrowsCostsTheOthersNothingAndIsNoParseFailure()
        {
            using Pair pair = Pair.Connected();
            var heard = new List<string>();
            pair.Server.Router.OnAny(Serializers.Text, (text, _) => throw new FormatException(text));
            pair.Server.Router.OnAny(Serializers.Text, (text, _) => heard.Add(text));
            pair.Preload("a", "b");
            Assert.Equal(2, Assert.Throws<AggregateException>(() => pair.Server.Poll()).InnerExceptions.Count);
            Assert.Sequence(heard, "a", "b");
            Assert.Equal(0, pair.Server.Router.ParseFailureCount);
        }

        [Test]
        internal static void UnhandledAndUnreadableMessagesAreReportedOnceAndTheRestGoOn()
        {
            using Pair pair = Pair.Connected();
            MessageRouter router = pair.Server.Router;
            var calls = new List<string>();
            router.Unhandled += message => calls.Add($"unhandled {message.Service}");
            router.ParseFailed += (error, message) => calls.Add($"{message.MessageId}: {error.Message}");
            router.On(s_number, number => calls.Add($"number {number}"));
            router.On(s_number, number => calls.Add($"again {number}"));
            router.On(5, message => calls.Add($"{message.Data.Length} bytes"));

            pair.Client.Send(s_chat, "nobody listens");
            pair.Client.Send(new byte[3], s_number.Options);
            pair.Client.Send(s_number, 1);
            pair.PollUntil(() => pair.AtServer.Messages.Count == 3);
            Assert.Sequence(
                calls,
                "unhandled 2",
                "3 bytes",
                "5: The body is 3 bytes, but Int32 takes 4.",
                "number 1",
                "again 1",
                "4 bytes");
            Assert.Equal((1L, 1L), (router.UnhandledCount, router.ParseFailureCount));
        }

        [Test]
        internal static void ABadBodyNeverMakesPollThrow()
        {
            using Pair pair = Pair.Connected();
            pair.Server.Router.OnAny(s_number.Serializer, (_, _) => throw new InvalidOperationException());
            pair.Preload("a");
            Assert.Equal(1, pair.Server.Poll());
            Assert.Equal(1, pair.Server.Router.ParseFailureCount);
        }

        [Test]
        internal static void TheTwoDirectionsHaveTheirOwnTables()
        {
            var settings = new AckSettings { Timeout = Wait.Patience };
            using var duo = new Duo<AckServer, AckClient>(() => new(settings), () => new(settings));
            var calls = new List<string>();
            duo.Connect().Client.Router.On(s_number, _ => calls.Add("received"));
            duo.Client.Router.OnLost(s_number, _ => calls.Add("lost"));
            duo.Client.Router.OnLost(5, _ => calls.Add("removed")).Remove();
            duo.Server.Send(duo.Player, s_number, 1);
            duo.PollUntil(() => calls.Count == 1);
            duo.Client.SimulateLink(DeadLink);
            duo.Client.Send(s_number, 2);
            duo.PollUntil(() => calls.Count == 2);
            Assert.Sequence(calls, "received", "lost");
        }

        [Test]
        internal static void NoHandlerRunsAfterOneDisposes()
        {
            using Pair pair = Pair.Connected();
            int later = 0;
            pair.Server.Router.On(0, _ => pair.Server.Dispose());
            pair.Server.Router.On(0, _ => later++);
            pair.Preload("a");
            pair.Server.Poll();
            Assert.Equal((true, 0), (pair.Server.IsDisposed, later));
        }
    }
}
