using System;
using System.Linq;

namespace Hawser.Tests
{
    /// <summary>A call that does not come to the same everywhere. "A|B" is for a race in the runtime.</summary>
    internal sealed class Difference
    {
        private static readonly bool s_isMono = Type.GetType("Mono.Runtime") != null;

        private readonly string[] _outcomes;

        /// <summary>The call is named by how it starts. By default a gateway changes nothing.</summary>
        internal Difference(
            string scenario, string call, string mono, string net, string ours, string? gateway = null)
        {
            (Scenario, Call) = (scenario, call);
            _outcomes = new[] { s_isMono ? mono : net, ours, gateway ?? ours };
        }

        internal string Scenario { get; }

        internal string Call { get; }

        internal bool WasSeen { get; private set; }

        internal bool Explains(string scenario, string call, string[] outcomes)
        {
            bool explains = scenario == Scenario
                && call.StartsWith(Call, StringComparison.Ordinal)
                && _outcomes.Zip(outcomes, (listed, got) => listed.Split('|').Contains(got)).All(same => same);
            if (explains)
            {
                WasSeen = true;
            }

            return explains;
        }
    }
}
