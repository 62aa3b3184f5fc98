using System;
using System.Linq;
using Hawser.Interop;
using Hawser.Tests.Support;

namespace Hawser.Tests
{
    internal static class LibraryTests
    {
        [Test]
        internal static void TheVersionIsTheCrates()
        {
            Assert.Contains($"version = \"{HawserLibrary.Version}\"", Repository.Read("Cargo.toml"));
        }

        [Test]
        internal static void EveryReasonHasItsOwnSentence()
        {
            string[] sentences = Enum.GetValues(typeof(DisconnectReason)).Cast<DisconnectReason>()
                .Where(reason => reason != DisconnectReason.None).Select(HawserLibrary.Describe).ToArray();
            Assert.That(sentences.All(sentence => sentence.EndsWith('.')), "each is a sentence");
            Assert.Equal(sentences.Length, sentences.Distinct().Count());
            Assert.Equal("", HawserLibrary.Describe((DisconnectReason)9999));
        }

        [Test]
        internal static void AMissingLibraryIsExplained()
        {
            string printed =
                Isolated.RunInProcess(StartWithoutTheLibrary, start => start.Environment.Remove("LD_LIBRARY_PATH"));
            Assert.Contains("libhawser.so", printed);
            Assert.Contains("library search path", printed);
        }

        [Test]
        internal static void AMismatchedLibraryIsExplained()
        {
            const uint Needed = NativeMethods.HAWSER_ABI_VERSION;
            Assert.Throws<LibraryLoadException>(
                () => HawserLibrary.Verify(() => Needed - 1),
                $"ABI version {Needed - 1}, but the C# code needs {Needed}");
            Assert.Throws<LibraryLoadException>(
                () => HawserLibrary.Verify(() => throw new EntryPointNotFoundException()), "lacks Hawser's functions");
            Assert.Throws<LibraryLoadException>(
                () => HawserLibrary.Verify(() => throw new BadImageFormatException()), "this system and CPU");

            // The ABI only grows, so a newer library serves.
            HawserLibrary.Verify(() => Needed + 1);
        }

        private static int StartWithoutTheLibrary()
        {
            // Cleaning up must work even where Hawser could never start.
            HawserEndpoint.DisposeAll();
            Console.Write(Assert.Throws<LibraryLoadException>(() => new HawserClient().Dispose()).Message);
            return 0;
        }
    }
}
