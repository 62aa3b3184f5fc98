#nullable enable

using static Hawser.Interop.NativeMethods;

namespace Hawser
{
    /// <summary>What becomes of an input that reaches the server after its frame has closed.</summary>
    public enum LatePolicy
    {
        /// <summary>It joins the open frame. Every input is applied exactly once and in order.</summary>
        Next = (int)HAWSER_LATE_POLICY_NEXT,

        /// <summary>It is discarded, and its sender is told. Clients aim far enough ahead that this is rare.</summary>
        Drop = (int)HAWSER_LATE_POLICY_DROP,
    }
}
