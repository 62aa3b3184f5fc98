#nullable enable

using UnityEditor;
using UnityEngine;

namespace Hawser.EditorTools
{
    /// <summary>Window > Analysis > Hawser Network: live graphs and the link simulator.</summary>
    internal sealed class NetworkWindow : EditorWindow
    {
        private static readonly string[] s_ends = { "Clients", "Servers" };

        private Vector2 _scroll;

        [MenuItem("Window/Analysis/Hawser Network")]
        internal static void Open() => GetWindow<NetworkWindow>("Hawser Network");

        private static void DrawSimulator(ref LinkChoice choice)
        {
            EditorGUILayout.LabelField("Link simulator, in each direction", EditorStyles.boldLabel);
            int preset = EditorGUILayout.Popup("Preset", LinkPresets.IndexOf(choice.Values), LinkPresets.Names);
            LinkValues link = preset < LinkPresets.Values.Length ? LinkPresets.Values[preset] : choice.Values;

            link.DelayMilliseconds = EditorGUILayout.IntField("Delay (ms)", link.DelayMilliseconds);
            link.JitterMilliseconds = EditorGUILayout.IntField("Jitter (ms)", link.JitterMilliseconds);
            link.LossPercent = EditorGUILayout.FloatField("Loss (%)", link.LossPercent);
            link.DuplicatePercent = EditorGUILayout.FloatField("Duplicates (%)", link.DuplicatePercent);
            link.ReorderPercent = EditorGUILayout.FloatField("Reordered (%)", link.ReorderPercent);
            link.KilobitsPerSecond = EditorGUILayout.IntField("kbit/s (0: no limit)", link.KilobitsPerSecond);
            if (link.KilobitsPerSecond > 0)
            {
                link.PolicerKilobytes = EditorGUILayout.IntField("Policer (kB; 0: queue)", link.PolicerKilobytes);
            }

            link.StallMilliseconds = EditorGUILayout.IntField("Stall every 10 s (ms)", link.StallMilliseconds);
            choice.Values = link.Clamped();
            choice.IsForServers = EditorGUILayout.Popup("Applies to", choice.IsForServers ? 1 : 0, s_ends) == 1;
        }

        private static void DrawEndpoint(EndpointTrace trace)
        {
            EditorGUILayout.Space();
            string link = trace.Link.IsPerfect ? "" : ", simulated link";
            EditorGUILayout.LabelField($"{trace.Name}: {trace.Peers} connected{link}", EditorStyles.boldLabel);
            EditorGUILayout.LabelField("Carrier", trace.Carriers);
            Graph.Draw("Round trip", "ms", trace.RoundTripMilliseconds);
            Graph.Draw("Loss", "%", trace.LossPercent);
            Graph.Draw("Sent", "kB/s", trace.KilobytesUp);
            Graph.Draw("Received", "kB/s", trace.KilobytesDown);
        }

        // Unity calls this ten times a second, which is the pace of the samples.
        private void OnInspectorUpdate() => Repaint();

        private void OnGUI()
        {
            DrawSimulator(ref LinkSession.instance.Choice);
            _scroll = GUILayout.BeginScrollView(_scroll);
            if (EditorLifecycle.Monitor.Traces.Count == 0)
            {
                EditorGUILayout.HelpBox("No client or server is running. Press Play.", MessageType.Info);
            }

            EditorLifecycle.Monitor.UpdateCarriers();
            foreach (EndpointTrace trace in EditorLifecycle.Monitor.Traces)
            {
                DrawEndpoint(trace);
            }

            GUILayout.EndScrollView();
        }
    }
}
