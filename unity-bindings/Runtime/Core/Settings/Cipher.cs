#nullable enable

using static Hawser.Interop.NativeMethods;

namespace Hawser
{
    /// <summary>What encrypts the native wire's packets.</summary>
    public enum Cipher
    {
        /// <summary>AES-256-GCM if both ends have it in hardware, else ChaCha20-Poly1305.</summary>
        Auto = (int)HAWSER_CIPHER_AUTO,

        /// <summary>Always ChaCha20-Poly1305.</summary>
        ChaCha20Poly1305 = (int)HAWSER_CIPHER_CHACHA20_POLY1305,
    }
}
