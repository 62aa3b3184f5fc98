using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Hawser.Tests.Scenarios;

namespace Hawser.Tests
{
    /// <summary>A method of Game/, as compiled for the runtime's sockets and for ours.</summary>
    internal sealed class Scenario
    {
        private const BindingFlags Internal = BindingFlags.Static | BindingFlags.NonPublic;

        private readonly MethodInfo _plain;
        private readonly MethodInfo _swapped;
        private readonly int _seed;

        private Scenario(MethodInfo swapped, int seed)
        {
            Type twin = typeof(Stage).Assembly.GetType(swapped.DeclaringType!.FullName!)!;
            (_plain, _swapped, _seed) = (twin.GetMethod(swapped.Name, Internal)!, swapped, seed);
        }

        internal string Name => $"{_swapped.DeclaringType!.Name}.{_swapped.Name}";

        private bool IsUdp => _swapped.DeclaringType == typeof(Datagrams);

        internal static IEnumerable<Scenario> In(Type group, int seeds) =>
            from method in @group.GetMethods(Internal)
            where method.IsAssembly && !method.Name.StartsWith('<')
            from seed in Enumerable.Range(0, seeds)
            select new Scenario(method, seed);

        /// <summary>Plays it three ways, and returns where they differ other than as listed.</summary>
        internal IEnumerable<string> Compare()
        {
            Line[][] runs = { Play(_plain), Play(_swapped), Play(_swapped, routed: true) };
            var faults = new List<string>();
            foreach (IGrouping<string, Line> lines in runs.SelectMany(run => run).GroupBy(line => line.Call))
            {
                string[] got = Array.ConvertAll(runs, run => run.FirstOrDefault(lines.Contains)?.Outcome ?? "absent");
                string[] expected = lines.Select(line => line.Expected).OfType<string>().ToArray();
                if (!Differences.Explain(Name, lines.Key, got) && got.Concat(expected).Distinct().Count() > 1)
                {
                    faults.Add($"{Name}({_seed}): {lines.Key}\n"
                        + $"    runtime <{got[0]}>, direct <{got[1]}>, gateway <{got[2]}>"
                        + string.Concat(expected.Take(1).Select(text => $", expected <{text}>")));
                }
            }

            return faults;
        }

        private Line[] Play(MethodInfo method, bool routed = false)
        {
            using var stage = new Stage(IsUdp, routed, _seed);
            using GatewayProcess? gateway = routed ? new GatewayProcess(stage.Address, IsUdp) : null;
            var game = Worker.Run(() => ((Action<Stage>)method.CreateDelegate(typeof(Action<Stage>)))(stage));
            string ending = game.Thread.Join(Tools.PatienceMs + 5000) ? Outcome.Of(game.Result, stage.Port) : "hung";
            return stage.Transcript.Append(new Line("the scenario", ending, Outcome.Done)).ToArray();
        }
    }
}
