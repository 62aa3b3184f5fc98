using System;
using System.Linq;
using Hawser.EditorTools;
using Hawser.StandIns;
using Hawser.Tests.Support;
using UnityEngine;
using static Hawser.Tests.Editor.TestEditor;

namespace Hawser.Tests.Editor
{
    internal static class NetworkWindowTests
    {
        private const string Menu = "Window/Analysis/Hawser Network";

        [Test]
        internal static void AHistoryForgetsItsOldestReadingsAndTheirPeak()
        {
            var history = new History();
            history.Add(1000);
            Assert.Equal(1000, history.Peak());
            for (int reading = 1; reading <= History.Capacity; reading++)
            {
                history.Add(reading);
            }

            Assert.Sequence(new[] { history.Count, history[0], history.Latest, history.Peak() }, 300, 1, 300, 300);
        }

        [Test]
        internal static void TheScaleIsTheRoundNumberThatHoldsThePeak()
        {
            float[] peaks = { 0, 1, 1.1f, 2, 4.9f, 5.1f, 100, 101, 70_000 };
            Assert.Sequence(peaks.Select(peak => new GraphScale(peak).Top), 1, 1, 2, 2, 5, 10, 100, 200, 100_000);
            Assert.Equal(0.75f, new GraphScale(150).Up(150));
            Assert.Equal((0f, 1f), (GraphScale.Across(0, History.Capacity), GraphScale.Across(9, 10)));
        }

        [Test]
        internal static void SamplesComeTenTimesASecondAndAllocateNothing()
        {
            using var server = new HawserServer();
            var monitor = new NetworkMonitor();
            monitor.Update(0, default);
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int millisecond = 1; millisecond < 1950; millisecond += 7)
            {
                monitor.Update(millisecond / 1000.0, default);
            }

            Assert.Equal(0, GC.GetAllocatedBytesForCurrentThread() - before);
            Assert.Equal(20, monitor.Traces[^1].LossPercent.Count);
        }

        [Test]
        internal static void TheGraphsFollowALinkThatWasChosenBeforePlay()
        {
            using EditorHost editor = Open();
            GuiScreen window = editor.OpenWindow(Menu);
            Assert.That(window.Shows("Press Play"), "an empty window says what to do");
            window.Set("Delay (ms)", 20);
            window.Set("Loss (%)", 15f);
            editor.ChooseServer();
            editor.EnterPlay();
            using var client = new HawserClient();
            editor.Tick();
            client.Connect(Loopback, ServerPort());

            EndpointTrace trace = EditorLifecycle.Monitor.Traces[1];
            editor.TickUntil(
                () => client.Send(new byte[500], Delivery.Unreliable) == SendResult.Queued
                    && trace.RoundTripMilliseconds.Latest >= 40 && trace.LossPercent.Latest > 1
                    && trace.KilobytesUp.Latest > 1 && trace.KilobytesDown.Latest > 1,
                client);

            Assert.Sequence(
                window.Repaint().Texts.Skip(1),
                "1. HawserServer (Native): 1 connected",
                "2. HawserClient (Native): 1 connected, simulated link");
            Assert.Contains(
                FormattableString.Invariant($"{trace.RoundTripMilliseconds.Latest:0.0} ms"),
                (string)window.Values["Round trip"]);
            Assert.Sequence(EditorLifecycle.Monitor.Traces.Select(each => each.Carriers), "1 on UDP", "UDP");
            Assert.Equal("UDP", (string)window.Values["Carrier"]);
            Assert.Equal(8, window.Lines.Count);
            foreach ((Rect area, Vector3[] line) in window.Fills.Zip(window.Lines, (fill, line) => (fill.Area, line)))
            {
                Assert.That(line.All(point => point.y >= area.y && point.y <= area.yMax), "a line stays in its graph");
                Assert.Equal(area.xMax, line[^1].x);
            }

            Assert.That(window.Lines[4][^1].y < window.Fills[4].Area.yMax - 1, "a long round trip is drawn upward");
            editor.ExitPlay();
            editor.Tick();
            Assert.That(window.Shows("Press Play") && window.Lines.Count == 0, "dead endpoints leave the window");
        }

        [Test]
        internal static void TheLinkMovesBetweenTheEndsAndSwitchesOff()
        {
            using EditorHost editor = Open();
            GuiScreen window = editor.OpenWindow(Menu);
            using var server = new HawserServer();
            using var client = new HawserClient();
            using var tcp = new CommandClient();
            window.Set("Loss (%)", 100f);
            editor.Tick();
            client.Connect(Loopback, server.Listen(Loopback, 0));
            editor.TickUntil(() => client.GetStats().DroppedByLink > 0);
            Assert.Equal(0, server.GetStats().DroppedByLink);

            window.Set("Applies to", "Servers");
            editor.TickUntil(() => server.GetStats().DroppedByLink > 0);
            window.Set("Preset", "Off");
            editor.TickUntil(() => client.IsConnected, client);
        }

        [Test]
        internal static void ALinkThatTheGameSetIsLeftAlone()
        {
            using EditorHost editor = Open();
            using var server = new HawserServer();
            using var client = new HawserClient();
            client.SimulateLink(new SimulatedLink { Loss = 1 });
            editor.Tick();
            client.Connect(Loopback, server.Listen(Loopback, 0));
            editor.TickUntil(() => client.GetStats().DroppedByLink > 0);
            Assert.Equal(0, server.GetStats().PacketsReceived);
        }

        [Test]
        internal static void PresetsFillTheFieldsAndFreeValuesAreKeptInRange()
        {
            using EditorHost editor = Open();
            GuiScreen window = editor.OpenWindow(Menu);
            using var client = new HawserClient();
            foreach (string preset in LinkPresets.Names.SkipLast(1))
            {
                window.Set("Preset", preset);
                editor.Tick();
                Assert.Equal(preset, window.Repaint().Values["Preset"]);
            }

            Assert.Equal(250, window.Values["Delay (ms)"]);
            window.Set("Delay (ms)", int.MaxValue);
            window.Set("Jitter (ms)", int.MaxValue);
            window.Set("Loss (%)", 250f);
            window.Set("Duplicates (%)", float.NaN);
            window.Set("Reordered (%)", -3f);
            window.Set("kbit/s (0: no limit)", -1);
            editor.Tick();
            Assert.Sequence(window.Repaint().Values.Values.Take(7), "Custom", 5000, 5000, 100f, 0f, 0f, 0);

            window.Set("kbit/s (0: no limit)", 1000);
            window.Repaint().Set("Policer (kB; 0: queue)", int.MaxValue);
            window.Set("Stall every 10 s (ms)", int.MaxValue);
            editor.Tick();
            Assert.Sequence(window.Repaint().Values.Values.Skip(6).Take(3), 1000, 100_000, 5000);

            editor.Restart();
            Assert.Equal("Off", editor.OpenWindow(Menu).Repaint().Values["Preset"]);
        }
    }
}
