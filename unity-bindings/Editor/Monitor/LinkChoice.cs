#nullable enable

using System;
using UnityEngine;

namespace Hawser.EditorTools
{
    /// <summary>A simulated link, and the end that gets it. On both ends its figures would double.</summary>
    [Serializable]
    internal struct LinkChoice
    {
        [SerializeField] internal LinkValues Values;
        [SerializeField] internal bool IsForServers;

        internal readonly LinkValues For(HawserEndpoint endpoint) =>
            endpoint.Wire is not (Wire.CommandTcp or Wire.Stream) && endpoint is HawserServer == IsForServers
                ? Values
                : default;
    }
}
