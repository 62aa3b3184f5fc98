#nullable enable

using System;
using System.Globalization;

namespace Hawser
{
    /// <summary>Names one connection of one endpoint. It makes a good dictionary key.</summary>
    /// <remarks>Ids count up from 1, so a peer that has left is not mistaken for a newer one.</remarks>
    public readonly struct Peer : IEquatable<Peer>
    {
        /// <summary>The peer with this <see cref="Id"/>.</summary>
        public Peer(int id) => Id = id;

        /// <summary>Nobody. It is the default value.</summary>
        public static Peer None => default;

        /// <summary>A positive number, or 0 for <see cref="None"/>.</summary>
        public int Id { get; }

        /// <summary>Whether both name the same connection.</summary>
        public static bool operator ==(Peer left, Peer right) => left.Id == right.Id;

        /// <summary>Whether they name different connections.</summary>
        public static bool operator !=(Peer left, Peer right) => left.Id != right.Id;

        /// <inheritdoc/>
        public bool Equals(Peer other) => this == other;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Peer other && this == other;

        /// <inheritdoc/>
        public override int GetHashCode() => Id;

        /// <summary>Such as "peer 3".</summary>
        public override string ToString() => "peer " + Id.ToString(CultureInfo.InvariantCulture);
    }
}
