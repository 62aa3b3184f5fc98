using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using Hawser.Tests.Support;

namespace Hawser.Tests
{
    internal static class DocumentationTests
    {
        /// <summary>The folders whose every C# file the solution compiles.</summary>
        private static readonly string[] s_compiledFolders =
        {
            "unity-bindings/Runtime/Core",
            "unity-bindings/Runtime/Protobuf",
            "unity-bindings/Samples~/Lockstep/Logic",
            "unity-bindings/DotNet~",
        };

        [Test]
        internal static void EveryCSharpBlockIsAnExcerptOfCompiledCode()
        {
            string[] sources = s_compiledFolders.SelectMany(folder => Repository.Find(folder, "*.cs"))
                .Select(Repository.Read).ToArray();
            var blocks = Repository.Find("", "README.md", SearchOption.TopDirectoryOnly)
                .Concat(Repository.Find("docs", "*.md"))
                .SelectMany(page => Blocks(Repository.Read(page)).Select(block => (Page: page, Block: block))).ToList();

            Assert.That(blocks.Count > 0, "the pages have examples");
            Assert.Sequence(blocks
                .Where(each => !sources.Any(source => IsExcerpt(each.Block, source)))
                .Select(each => $"{each.Page}: {each.Block.Split('\n')[0]}"));
        }

        [Test]
        internal static void OnlyWholeLinesWithTheSameShapeAreAnExcerpt()
        {
            const string Source = "{\n    if (a)\n        b();\n\n    // c();\n}\n";
            Assert.Sequence(Blocks("```sh\nx\n```\n  ```CSharp \r\n  y\r\n  ```\n```cs\nz\n```"), "  y", "z");
            Assert.Equal(true, IsExcerpt("if (a)\n    b();\n\n// c();", Source));
            Assert.Equal(false, IsExcerpt("if (a)\nb();", Source));
            Assert.Equal(false, IsExcerpt("if (a)\n    d();", Source));
            Assert.Equal(false, IsExcerpt("c();", Source));
        }

        private static IEnumerable<string> Blocks(string page) =>
            Regex.Matches(page, @"(?ims)^ *```(?:csharp|cs|c#)\s*\n(.*?)\r?\n *```")
                .Select(match => match.Groups[1].Value);

        /// <summary>
        /// Whether the block's lines appear together in the source, all indented by the same amount more or less.
        /// </summary>
        private static bool IsExcerpt(string block, string source)
        {
            string[] wanted = Lines(block), lines = Lines(source);
            string[] expected = Unindent(wanted);
            return Enumerable.Range(0, Math.Max(0, lines.Length - wanted.Length + 1))
                .Where(start => lines[start].Trim() == wanted[0].Trim())
                .Any(start => Unindent(lines.AsSpan(start, wanted.Length).ToArray()).SequenceEqual(expected));
        }

        private static string[] Lines(string text) => text.Split('\n').Select(line => line.TrimEnd()).ToArray();

        private static string[] Unindent(string[] lines)
        {
            int indent = lines.Where(line => line.Length > 0).Select(line => line.Length - line.TrimStart().Length)
                .DefaultIfEmpty().Min();
            return lines.Select(line => line.Length > 0 ? line[indent..] : line).ToArray();
        }
    }
}
