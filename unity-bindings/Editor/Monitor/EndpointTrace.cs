#nullable enable

namespace Hawser.EditorTools
{
    /// <summary>What the monitor knows of one endpoint. It holds no reference that would keep that alive.</summary>
    internal sealed class EndpointTrace
    {
        internal EndpointTrace(string name) => Name = name;

        internal string Name { get; }

        internal int Peers { get; private set; }

        /// <summary>What carries its connections, such as "UDP" or "3 on UDP, 1 on WebSocket".</summary>
        internal string Carriers { get; set; } = "";

        internal History RoundTripMilliseconds { get; } = new History();

        internal History LossPercent { get; } = new History();

        internal History KilobytesUp { get; } = new History();

        internal History KilobytesDown { get; } = new History();

        /// <summary>The link that the monitor has set on the endpoint, if any.</summary>
        internal LinkValues Link { get; set; }

        internal void Add(in NetworkStats stats)
        {
            Peers = stats.Peers;
            RoundTripMilliseconds.Add(stats.RoundTrip.TotalMilliseconds);
            LossPercent.Add(stats.Loss * 100);
            KilobytesUp.Add(stats.SendRate / 1000.0);
            KilobytesDown.Add(stats.ReceiveRate / 1000.0);
        }
    }
}
