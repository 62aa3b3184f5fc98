#nullable enable

using static Hawser.Interop.NativeMethods;

namespace Hawser.Interop
{
    /// <summary>Turns a failed call into an exception. The library keeps the details per thread.</summary>
    internal static unsafe class NativeError
    {
        internal static void ThrowIfFailed(int status)
        {
            if (status != HAWSER_OK)
            {
                throw Last(status);
            }
        }

        internal static HawserException Last(int status)
        {
            uint cause = HAWSER_CAUSE_OTHER;
            _ = hawser_last_error_cause(&cause);
            return new HawserException((HawserStatus)status, (ErrorCause)cause, NativeText.Read(hawser_last_error));
        }
    }
}
