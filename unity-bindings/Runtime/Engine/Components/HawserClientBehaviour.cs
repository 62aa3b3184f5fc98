#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.Events;

namespace Hawser.Engine
{
    /// <summary>A <see cref="HawserClient"/> that is set up in the Inspector.</summary>
    [AddComponentMenu("Hawser/Hawser Client")]
    [DefaultExecutionOrder(ExecutionOrder + 1)] // After a server in the same scene has begun to listen.
    public sealed class HawserClientBehaviour : HawserConnectingBehaviour
    {
        [Header("Client")]
        [Tooltip("The protocol, which must be the server's. Native is encrypted; the others match existing servers.")]
        [SerializeField] private Wire _wire = Wire.Native;

        [Tooltip("How many seconds the server may be silent before the connection ends. 0 is the wire's default.")]
        [SerializeField, Min(0)] private float _timeoutSeconds;

        [Tooltip("How many times in a row to try again after a failed connect or a lost connection.")]
        [SerializeField, Min(0)] private int _reconnectAttempts;

        [Tooltip("The most bytes a second to send, from 1000 up. 0 is no cap. Native wire only.")]
        [SerializeField, Min(0)] private int _maxSendRate;

        [Tooltip("A lost connection has been made again. The server sees a new peer, so log in again.")]
        [SerializeField] private UnityEvent<Peer> _reconnected = new();

        /// <summary>The client itself, with typed messages, receipts and stats.</summary>
        /// <exception cref="HawserException">A setting is out of range, or the native library is unusable.</exception>
        public HawserClient Client => (HawserClient)Endpoint;

        /// <inheritdoc cref="HawserClient.Reconnected"/>
        public UnityEvent<Peer> Reconnected => _reconnected;

        private protected override IEnumerable<UnityEventBase> Events => base.Events.Append(_reconnected);

        private protected override EndpointSettings CreateWireSettings()
        {
            var settings = new EndpointSettings(_wire) { ReconnectAttempts = _reconnectAttempts };
            settings.Timeout = _timeoutSeconds > 0 ? TimeSpan.FromSeconds(_timeoutSeconds) : settings.Timeout;
            settings.MaxSendRate = _maxSendRate;
            return settings;
        }

        private protected override HawserClient CreateClient(EndpointSettings settings)
        {
            var client = new HawserClient(settings);
            client.Reconnected += peer => Raise((HawserClientBehaviour each) => each._reconnected, peer);
            return client;
        }
    }
}
