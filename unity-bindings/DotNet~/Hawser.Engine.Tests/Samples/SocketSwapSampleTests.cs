using System;
using System.Linq;
using System.Text;
using Hawser.Samples.SocketSwap;
using Hawser.StandIns;
using Hawser.Tests.Support;

namespace Hawser.Tests.Samples
{
    internal static class SocketSwapSampleTests
    {
        [Test]
        internal static void BothClientsSendTheSameBytesAndNoticeAnOutage()
        {
            using UnityPlayer player = SampleScene.Play<SocketSwapSample>("SocketSwap");
            GuiScreen screen = GuiScreen.Of(player.Find<SocketSwapSample>().Single());
            void WaitUntilBothShow(string part) => player.RunUntil(
                () => screen.Repaint().Texts.Count(text => text.Contains(part, StringComparison.Ordinal)) == 2);

            WaitUntilBothShow("got 01-41-68-6F-79-21, which is \"Ahoy!\"");
            screen.Set("Text", "\u00e9");
            screen.Click("Send from both");
            WaitUntilBothShow("got 01-C3-A9, which is \"\u00e9\"");

            screen.Set("The server answers", false);
            WaitUntilBothShow("is unavailable");
            screen.Set("The server answers", true);
            WaitUntilBothShow("is available");
        }

        [Test]
        internal static void TheSwappedClientGoesThroughAGateway()
        {
            using UnityPlayer player = SampleScene.Play<SocketSwapSample>("SocketSwap");
            GuiScreen screen = GuiScreen.Of(player.Find<SocketSwapSample>().Single());
            void WaitUntilShown(string part) => player.RunUntil(
                () => screen.Repaint().Texts.Any(text => text.Contains(part, StringComparison.Ordinal)));
            using var gateway = new HawserServer();
            gateway.MessageReceived += message =>
                gateway.Send(message.Peer, Encoding.UTF8.GetBytes("\u0001Tunnelled"));

            screen.Set("Gateway", $"127.0.0.1:{gateway.Listen("127.0.0.1", 0)}");
            screen.Click("Go through the gateway");
            WaitUntilShown("Tunnelled");

            screen.Set("Gateway", "no port");
            screen.Click("Go through the gateway");
            WaitUntilShown("host:");
        }
    }
}
