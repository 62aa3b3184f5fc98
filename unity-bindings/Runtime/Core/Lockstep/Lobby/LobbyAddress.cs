#nullable enable

using System;

namespace Hawser
{
    /// <summary>The parts of <c>host:port#KEY</c>. The library checks the host and the port when it connects.</summary>
    internal readonly struct LobbyAddress
    {
        /// <exception cref="FormatException">The key is malformed.</exception>
        internal LobbyAddress(string text)
        {
            string[] parts = text.Split('#', 2);
            Place = parts[0].Trim();
            Key = parts.Length > 1 ? PublicKey.Parse(parts[1]) : null;
        }

        /// <summary>All but the key.</summary>
        internal string Place { get; }

        internal PublicKey? Key { get; }

        internal string Pinned => Key is null ? Place : $"{Place}#{Key}";

        /// <summary>The place without its port. An IPv6 address has a port only behind brackets.</summary>
        internal string Host
        {
            get
            {
                int colon = Place.LastIndexOf(':');
                bool hasPort = colon > 0
                    && (Place.IndexOf(':', StringComparison.Ordinal) == colon || Place[colon - 1] == ']');
                return hasPort ? Place.Substring(0, colon).Trim() : Place;
            }
        }
    }
}
