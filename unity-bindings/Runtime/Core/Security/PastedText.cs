#nullable enable

using System.Globalization;
using System.Linq;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>Keys and tokens as they come out of a clipboard, a file or a text field.</summary>
    internal static class PastedText
    {
        /// <summary>Removes spaces, line breaks and invisible marks, such as a byte order mark.</summary>
        internal static string Clean(string text) => string.Concat(Check.NotNull(text, nameof(text)).Where(IsVisible));

        private static bool IsVisible(char character) =>
            !char.IsWhiteSpace(character) && char.GetUnicodeCategory(character) != UnicodeCategory.Format;
    }
}
