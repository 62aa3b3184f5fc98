#nullable enable

namespace Hawser
{
    /// <summary>An endpoint's own limits on the size of a message.</summary>
    internal readonly struct SizeLimits
    {
        private readonly int _reliable;
        private readonly int _unreliable;
        private readonly bool _reliableByDefault;

        internal SizeLimits(EndpointSettings settings)
        {
            _reliable = settings.MaxReliableSize;
            _unreliable = settings.MaxUnreliableSize;
            _reliableByDefault = settings.Wire is Wire.Native or Wire.CommandTcp;
        }

        internal bool Allow(int size, Delivery delivery)
        {
            bool reliable = delivery == Delivery.Default
                ? _reliableByDefault
                : delivery is Delivery.ReliableOrdered or Delivery.ReliableUnordered;
            return size <= (reliable ? _reliable : _unreliable);
        }
    }
}
