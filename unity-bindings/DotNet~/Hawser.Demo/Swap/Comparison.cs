namespace Hawser.Demo.Swap
{
    /// <summary>The two clients' runs on one wire.</summary>
    internal sealed class Comparison
    {
        internal Comparison(string wire, Run old, Run hawser)
        {
            Wire = wire;
            Old = old;
            Hawser = hawser;
        }

        internal string Wire { get; }

        internal Run Old { get; }

        internal Run Hawser { get; }
    }
}
