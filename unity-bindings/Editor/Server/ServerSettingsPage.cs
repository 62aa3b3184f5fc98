#nullable enable

using UnityEditor;

namespace Hawser.EditorTools
{
    /// <summary>Edit > Project Settings > Hawser.</summary>
    internal static class ServerSettingsPage
    {
        private static readonly string[] s_keywords = { "network", "server", "port" };
        private static readonly string[] s_kinds = { "Echo", "Relay", "Lockstep" };

        private static readonly string[] s_explanations =
        {
            "Sends each message back to its sender.",
            "Sends each message to every other client.",
            "Hosts lockstep matches, with a lobby on the same port.",
        };

        [SettingsProvider]
        internal static SettingsProvider Create() =>
            new SettingsProvider("Project/Hawser", SettingsScope.Project, s_keywords)
            {
                guiHandler = _ => Draw(ServerSettings.instance),
            };

        private static void Draw(ServerSettings settings)
        {
            EditorGUILayout.LabelField("Development server", EditorStyles.boldLabel);
            EditorGUI.BeginChangeCheck();
            settings.StartsWithPlay = EditorGUILayout.Toggle("Start with Play", settings.StartsWithPlay);
            settings.Kind = (ServerKind)EditorGUILayout.Popup("Kind", (int)settings.Kind, s_kinds);
            settings.AllowsRemoteConnections =
                EditorGUILayout.Toggle("Allow Remote Connections", settings.AllowsRemoteConnections);
            settings.Address = EditorGUILayout.TextField("Address", settings.Address);
            settings.Port = EditorGUILayout.IntField("Port", settings.Port);
            if (EditorGUI.EndChangeCheck())
            {
                settings.Save();
            }

            EditorGUILayout.HelpBox(s_explanations[(int)settings.Kind], MessageType.None);
            EditorGUILayout.HelpBox(
                "With Allow Remote Connections, anyone who can reach the address can connect, such as a phone on the "
                + "same Wi-Fi. An empty address means all of this computer's. Changes apply at the next Play.",
                MessageType.Info);
            if (ServerRunner.Server is DevelopmentServer server)
            {
                EditorGUILayout.TextField("Clients connect to", server.AddressForClients); // A field can be copied.
            }
        }
    }
}
