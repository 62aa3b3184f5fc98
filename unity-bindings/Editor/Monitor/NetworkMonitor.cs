#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;

namespace Hawser.EditorTools
{
    /// <summary>Samples every live endpoint, and keeps the chosen link set on it.</summary>
    internal sealed class NetworkMonitor
    {
        internal const double SampleSeconds = 0.1;

        private readonly ConditionalWeakTable<HawserEndpoint, EndpointTrace> _known = new();
        private readonly List<EndpointTrace> _traces = new List<EndpointTrace>();
        private readonly Action<HawserEndpoint> _visit;
        private LinkChoice _link;
        private double _nextSampleAt;
        private bool _isSampleDue;
        private int _lastNumber;

        internal NetworkMonitor() => _visit = Visit;

        /// <summary>One for each endpoint that was alive at the last update, oldest first.</summary>
        internal IReadOnlyList<EndpointTrace> Traces => _traces;

        internal void Update(double nowSeconds, in LinkChoice link)
        {
            _link = link;
            _isSampleDue = nowSeconds >= _nextSampleAt;
            if (_isSampleDue)
            {
                _nextSampleAt = (Math.Floor(nowSeconds / SampleSeconds) + 1) * SampleSeconds;
            }

            _traces.Clear();
            HawserEndpoint.ForEach(_visit);
            if (_traces.Count == 0)
            {
                _lastNumber = 0;
            }
        }

        /// <summary>It makes garbage for each peer, so only an open window asks for it.</summary>
        internal void UpdateCarriers() => HawserEndpoint.ForEach(endpoint =>
        {
            if (_known.TryGetValue(endpoint, out EndpointTrace trace))
            {
                trace.Carriers = DescribeCarriers(endpoint);
            }
        });

        private static string DescribeCarriers(HawserEndpoint endpoint) => endpoint switch
        {
            HawserClient client when client.GetServerInfo() is { Address: not null } server => NameOf(server.Carrier),
            HawserServer server => string.Join(
                ", ",
                server.Peers.ToArray().Select(server.GetPeerInfo).OfType<PeerInfo>()
                    .GroupBy(peer => peer.Carrier).OrderBy(peers => peers.Key)
                    .Select(peers => $"{peers.Count()} on {NameOf(peers.Key)}")),
            _ => "",
        };

        private static string NameOf(Carrier carrier) =>
            carrier == Carrier.WebSocket ? "WebSocket" : carrier.ToString().ToUpperInvariant();

        private void Visit(HawserEndpoint endpoint)
        {
            if (!_known.TryGetValue(endpoint, out EndpointTrace trace))
            {
                trace = new EndpointTrace($"{++_lastNumber}. {endpoint.GetType().Name} ({endpoint.Wire})");
                _known.Add(endpoint, trace);
            }

            _traces.Add(trace);
            if (_isSampleDue)
            {
                trace.Add(endpoint.GetStats());
            }

            // Only a change is passed on, so a link that the game sets for itself stays while this one is off.
            LinkValues wanted = _link.For(endpoint);
            if (!wanted.IsSameAs(trace.Link))
            {
                trace.Link = wanted;
                endpoint.SimulateLink(wanted.ToLink());
            }
        }
    }
}
