#nullable enable

namespace Hawser
{
    /// <summary>An endpoint's default delivery, and its own limits on the size of a message.</summary>
    internal sealed class SendRules
    {
        private readonly int _maxReliableSize;
        private readonly int _maxUnreliableSize;
        private readonly Delivery _default;

        internal SendRules(EndpointSettings settings)
        {
            _maxReliableSize = settings.MaxReliableSize;
            _maxUnreliableSize = settings.MaxUnreliableSize;
            _default = settings.DefaultDelivery;
        }

        internal Delivery Resolve(Delivery delivery) => delivery == Delivery.Default ? _default : delivery;

        internal bool IsReliable(Delivery delivery) =>
            Resolve(delivery) is Delivery.ReliableOrdered or Delivery.ReliableUnordered;

        internal int MaxSize(Delivery delivery) => IsReliable(delivery) ? _maxReliableSize : _maxUnreliableSize;
    }
}
