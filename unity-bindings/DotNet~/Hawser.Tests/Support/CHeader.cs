using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text.RegularExpressions;

namespace Hawser.Tests.Support
{
    /// <summary>Reads include/hawser.h, which comes from another generator than the C# imports do.</summary>
    internal static class CHeader
    {
        private static readonly string s_code =
            Regex.Replace(Repository.Read("include/hawser.h"), @"/\*[\s\S]*?\*/|//.*", "");

        internal static IEnumerable<string> Functions =>
            Matches(@"\b(hawser_\w+)\(").Select(match => match.Groups[1].Value);

        internal static IEnumerable<string> Structs =>
            Matches(@"typedef struct (\w+) \{").Select(match => match.Groups[1].Value);

        internal static IEnumerable<(string Name, long Value)> Constants =>
            Matches(@"#define (HAWSER_\w+) \(?(-?\d+)")
                .Select(match => (match.Groups[1].Value, (long)Number(match.Groups[2])));

        /// <summary>Lays a struct out as a C compiler does: each field at a multiple of its alignment.</summary>
        internal static (List<(string Name, int Offset)> Fields, int Size) LayOut(string name)
        {
            var fields = new List<(string, int)>();
            int end = 0;
            foreach (Match field in FieldsOf(name))
            {
                int size = SizeOf(field.Groups[1].Value);
                int offset = RoundUp(end, AlignmentOf(field.Groups[1].Value));
                fields.Add((field.Groups[2].Value, offset));
                end = offset + (size * (field.Groups[3].Success ? Number(field.Groups[3]) : 1));
            }

            return (fields, RoundUp(end, AlignmentOf(name)));
        }

        private static IEnumerable<Match> FieldsOf(string name)
        {
            string body = Regex.Match(s_code, $@"typedef struct {name} \{{([^}}]*)\}}").Groups[1].Value;
            return Regex.Matches(body, @"(\w+) (\w+)(?:\[(\d+)\])?;").Cast<Match>();
        }

        private static int AlignmentOf(string type) =>
            Structs.Contains(type) ? FieldsOf(type).Max(field => AlignmentOf(field.Groups[1].Value)) : SizeOf(type);

        private static int SizeOf(string type)
        {
            Match integer = Regex.Match(type, @"^u?int(\d+)_t$");
            return integer.Success ? Number(integer.Groups[1]) / 8
                : Structs.Contains(type) ? LayOut(type).Size
                : SizeOf(Matches($@"typedef (\w+) {type};").Single().Groups[1].Value);
        }

        private static IEnumerable<Match> Matches(string pattern) => Regex.Matches(s_code, pattern).Cast<Match>();

        private static int Number(Group digits) => int.Parse(digits.Value, CultureInfo.InvariantCulture);

        private static int RoundUp(int value, int multiple) => (value + multiple - 1) / multiple * multiple;
    }
}
