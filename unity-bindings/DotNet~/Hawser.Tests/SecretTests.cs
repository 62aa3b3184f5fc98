using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;
using Hawser.Tests.Lockstep;
using Hawser.Tests.Support;

namespace Hawser.Tests
{
    /// <summary>What a game may log holds no key, token or seat secret.</summary>
    internal static class SecretTests
    {
        [Test]
        internal static void NoObjectsTextRevealsASecret()
        {
            using var arena = new Arena();
            SecretKey key = SecretKey.Generate();
            Invitation invitation = Arena.Await(arena.Lobby.CreateAsync("room"));
            object[] holders =
            {
                key,
                new EndpointSettings { SecretKey = key, TokenKey = key },
                new LockstepSettings { SecretKey = key, TokenKey = key },
                new ConnectOptions { Token = invitation.Token },
                invitation,
            };

            // A structured logger writes the public properties too.
            IEnumerable<object?> properties = holders.SelectMany(holder => holder.GetType().GetProperties()
                .Where(property => !property.PropertyType.IsByRefLike).Select(property => property.GetValue(holder)));
            string log = string.Join("\n", holders.Concat(properties).Select(
                value => value is byte[] bytes ? HexText.Format(bytes) : value));
            Assert.Contains(key.PublicKey.ToString(), log);
            AssertHidden(key.ExportBytes(), log);
            AssertHidden(invitation.Secret!.Bytes.ToArray(), log);
            AssertHidden(invitation.Token.ExportBytes(), log);
        }

        [Test]
        internal static void TextThatDoesNotParseIsNotQuoted()
        {
            SecretKey key = SecretKey.Generate();
            ConnectToken token = Issue(key);
            Func<string, object>[] parsers = { SecretKey.Parse, PublicKey.Parse, SeatSecret.Parse, ConnectToken.Parse };
            foreach (Func<string, object> parse in parsers)
            {
                string Complaint(string text) => Assert.Throws<FormatException>(() => parse(text)).ToString();
                AssertHidden(key.ExportBytes(), Complaint(key.ExportText() + "0") + Complaint(key.ExportText() + "!"));
                AssertHidden(token.ExportBytes(), Complaint($"\"{token.ExportText()}\""));
            }
        }

        [Test]
        internal static void ARefusalQuotesNoSecret()
        {
            SecretKey key = SecretKey.Generate();
            byte[] token = Issue(key).ExportBytes();
            SeatSecret seat = SeatSecret.Parse(key.ExportText()[..32]);
            using var arena = new Arena();
            using var pair = new Pair();
            Arena.Await(arena.Lobby.CreateAsync("room"));
            var damaged = new ConnectOptions { Token = ConnectToken.FromBytes(token.AsSpan(1)) };
            var foreign = new ConnectOptions { Token = ConnectToken.FromBytes(token) };
            var useless = new EndpointSettings(Wire.AckUdp) { SecretKey = key, TokenKey = key };

            string log = string.Join<Exception>("\n", new Exception[]
            {
                Assert.Throws<HawserException>(() => new HawserServer(useless).Dispose()),
                Assert.Throws<HawserException>(() => ConnectToken.Issue(key, key.PublicKey, 1, TimeSpan.Zero)),
                Assert.Throws<HawserException>(() => pair.Client.Connect(Pair.Loopback, pair.Port, damaged)),
                Assert.Faults<ConnectException>(pair.Client.ConnectAsync(Pair.Loopback, pair.Port, foreign)),
                Assert.Faults<LobbyException>(arena.Lobby.RejoinAsync("room", seat)),
            });
            AssertHidden(key.ExportBytes(), log);
            AssertHidden(token, log);
        }

        private static ConnectToken Issue(SecretKey key) =>
            ConnectToken.Issue(key, SecretKey.Generate().PublicKey, 1, TimeSpan.FromMinutes(1));

        /// <summary>No eight bytes of the secret are in the text, in any usual notation.</summary>
        private static void AssertHidden(byte[] secret, string text)
        {
            string dense = Regex.Replace(text, @"[\s-]", "");
            for (int start = 0; start + 8 <= secret.Length; start++)
            {
                byte[] part = secret.AsSpan(start, 8).ToArray();
                string[] forms = { HexText.Format(part), Convert.ToBase64String(part, 0, 6), string.Join(",", part) };
                Assert.Sequence(forms.Where(form => dense.Contains(form, StringComparison.OrdinalIgnoreCase)));
            }
        }
    }
}
