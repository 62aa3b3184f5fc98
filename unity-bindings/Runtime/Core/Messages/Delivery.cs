#nullable enable

using static Hawser.Interop.NativeMethods;

namespace Hawser
{
    /// <summary>What is promised about a message's arrival.</summary>
    public enum Delivery
    {
        /// <summary>The endpoint's <see cref="EndpointSettings.DefaultDelivery"/>.</summary>
        Default = HAWSER_DELIVERY_DEFAULT,

        /// <summary>Exactly once, in the order sent on its channel.</summary>
        ReliableOrdered = HAWSER_DELIVERY_RELIABLE_ORDERED,

        /// <summary>Exactly once, as soon as it is whole.</summary>
        ReliableUnordered = HAWSER_DELIVERY_RELIABLE_UNORDERED,

        /// <summary>At most once, in any order.</summary>
        Unreliable = HAWSER_DELIVERY_UNRELIABLE,

        /// <summary>At most once, and never after a newer sequenced message on its channel.</summary>
        UnreliableSequenced = HAWSER_DELIVERY_UNRELIABLE_SEQUENCED,
    }
}
