#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Hawser.Routing
{
    /// <summary>Routes by key, which any thread can change while another dispatches.</summary>
    internal sealed class RouteTable<TRoute>
        where TRoute : Route
    {
        private readonly object _gate = new object();

        // Replaced on each change and never altered, so that dispatch takes no lock.
        private volatile Dictionary<long, TRoute[]> _routes = new();

        /// <summary>The routes at this moment, oldest first.</summary>
        internal TRoute[] this[long key] =>
            _routes.TryGetValue(key, out TRoute[]? routes) ? routes : Array.Empty<TRoute>();

        internal Subscription Add(long key, TRoute route)
        {
            lock (_gate)
            {
                Replace(key, this[key].Append(route));
            }

            return new Subscription(() => Remove(key, each => each == route));
        }

        /// <summary>Removes the newest route that matches.</summary>
        internal bool Remove(long key, Predicate<TRoute> matches)
        {
            lock (_gate)
            {
                TRoute? route = Array.FindLast(this[key], matches);
                route?.MarkRemoved();
                Replace(key, this[key].Where(each => each != route));
                return route != null;
            }
        }

        private void Replace(long key, IEnumerable<TRoute> routes) =>
            _routes = new Dictionary<long, TRoute[]>(_routes) { [key] = routes.ToArray() };
    }
}
