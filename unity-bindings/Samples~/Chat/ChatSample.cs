#nullable enable

using System;
using System.Collections.Generic;
using Hawser.Engine;
using UnityEngine;

namespace Hawser.Samples.Chat
{
    /// <summary>A chat server and its guests, side by side on one screen.</summary>
    public sealed class ChatSample : MonoBehaviour
    {
        private const float Margin = 10;
        private const float HeaderHeight = 50;

        private readonly List<ChatPanel> _panels = new List<ChatPanel>();

        [Tooltip("Run the server here too. Switch it off to join another copy of this sample.")]
        [SerializeField] private bool _hosts = true;

        [Tooltip("The server's address. A host gives one of its own, such as its Wi-Fi address, to let others in.")]
        [SerializeField] private string _address = "127.0.0.1";

        [Tooltip("The server's port. For a host, 0 picks a free one.")]
        [SerializeField] private int _port;

        [Tooltip("How many guests share this screen.")]
        [SerializeField, Range(1, 4)] private int _guests = 2;

        private ChatServer? _server;
        private string _status = "";

        private void OnEnable()
        {
            Application.runInBackground = true;
            try
            {
                (string address, int port) = AddressText.Parse(_address, _port);
                address = address.Length == 0 ? "127.0.0.1" : address; // To Listen, a blank means every address.
                _server = _hosts ? new ChatServer() : null;
                port = _server?.Listen(address, port) ?? port;
                _status = $"Chat on {address}, port {port}. Only guests in the same room hear each other.";
                while (_panels.Count < _guests)
                {
                    var panel = new ChatPanel();
                    _panels.Add(panel);
                    panel.Client.Connect(address, port);
                    panel.Client.Join(ChatPanel.FirstRoom);
                }
            }
            catch (Exception error) when (error is HawserException or ArgumentException or FormatException)
            {
                _status = $"The chat did not start: {error.Message}";
            }
        }

        private void OnDisable()
        {
            _panels.ForEach(panel => panel.Client.Dispose());
            _panels.Clear();
            _server?.Dispose();
        }

        private void OnGUI()
        {
            // Read before the text fields, which would use the event up.
            bool isReturnPressed = Event.current is
            {
                type: EventType.KeyDown, keyCode: KeyCode.Return or KeyCode.KeypadEnter,
            };

#if ENABLE_INPUT_SYSTEM && !ENABLE_LEGACY_INPUT_MANAGER
            GUILayout.Label($"{_status} For keys and clicks, set Active Input Handling to Both in Player Settings.");
#else
            GUILayout.Label(_status);
#endif
            for (int index = 0; index < _panels.Count; index++)
            {
                float width = (Screen.width - Margin) / _panels.Count;
                var area = new Rect(Margin + index * width, HeaderHeight, width - Margin, Screen.height - HeaderHeight);
                _panels[index].Draw(area, isReturnPressed);
            }
        }
    }
}
