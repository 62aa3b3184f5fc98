using System;
using Hawser.Tests.Support;

namespace Hawser.Tests
{
    internal static class KeyTests
    {
        [Test]
        internal static void APublicKeyIsThatOfRfc7748()
        {
            SecretKey alice = SecretKey.Parse("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a");
            Assert.Equal(
                "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a", alice.PublicKey.ToString());
        }

        [Test]
        internal static void KeysDifferAndSurviveStorage()
        {
            SecretKey key = SecretKey.Generate();
            Assert.That(key.PublicKey != SecretKey.Generate().PublicKey, "two new keys differ");
            Assert.That(key.PublicKey == SecretKey.Parse(key.ExportText()).PublicKey, "the text holds the key");
            Assert.Equal(key.ExportText(), SecretKey.FromBytes(key.ExportBytes()).ExportText());
            Assert.Equal(key.PublicKey.GetHashCode(), PublicKey.FromBytes(key.PublicKey.Bytes).GetHashCode());
            Assert.That(
                !$"{key}".Contains(key.ExportText(), StringComparison.Ordinal), "logging a secret does not reveal it");
        }

        [Test]
        internal static void APastedKeyIsTheSameKey()
        {
            PublicKey key = SecretKey.Generate().PublicKey;
            string text = key.ToString();
            string[] pastes =
                { $" {text}\r\n", text.ToUpperInvariant(), $"\uFEFF{text}\u00A0", text.Insert(32, "\n  ") };
            foreach (string pasted in pastes)
            {
                Assert.Equal(key, PublicKey.Parse(pasted));
            }
        }

        [Test]
        internal static void WhatIsNotAKeyIsExplained()
        {
            string text = SecretKey.Generate().ExportText();
            Assert.Throws<FormatException>(() => SecretKey.Parse(text[1..]), "this one has 63");
            Assert.Throws<FormatException>(() => SecretKey.Parse(""), "this one has 0");
            Assert.Throws<FormatException>(() => SecretKey.Parse($"\"{text}\""), "contains '\"'");
            Assert.Throws<FormatException>(() => SecretKey.Parse(new string('0', 64)), "all zeros");
            Assert.Throws<ArgumentException>(() => SecretKey.FromBytes(new byte[32]), "all zeros");
            Assert.Throws<ArgumentException>(() => PublicKey.FromBytes(new byte[31]), "this one has 31");
        }

        [Test]
        internal static void APinnedClientAcceptsOnlyItsServer()
        {
            SecretKey identity = SecretKey.Generate();
            using var pair = new Pair(new EndpointSettings { SecretKey = identity });
            Assert.Equal(identity.PublicKey, pair.Server.PublicKey);
            Assert.Equal(
                DisconnectReason.ServerKeyMismatch,
                pair.Refusal(new ConnectOptions { ServerKey = SecretKey.Generate().PublicKey }));

            pair.Connect(new ConnectOptions { ServerKey = identity.PublicKey });
            Assert.Equal(1, pair.Server.Peers.Length);
        }
    }
}
