using System;
using System.Linq;
using Hawser.Tests.Support;

namespace Hawser.Tests
{
    internal static class TokenTests
    {
        private const ulong PlayerId = 0x0102_0304_0506_0708;
        private const ulong ServerId = 0x1112_1314_1516_1718;

        private static readonly TimeSpan s_minute = TimeSpan.FromMinutes(1);

        [Test]
        internal static void ATokenAdmitsItsPlayerOnceWithItsData()
        {
            SecretKey tokenKey = SecretKey.Generate();
            using var pair = new Pair(new EndpointSettings { TokenKey = tokenKey, ServerId = ServerId });
            byte[] data = Enumerable.Range(0, ConnectToken.MaxDataSize).Select(value => (byte)value).ToArray();
            var token = ConnectToken.Issue(tokenKey, pair.Server.PublicKey, PlayerId, s_minute, ServerId, data);
            var options = new ConnectOptions { Token = token };

            pair.Connect(options);
            PeerInfo player = Assert.NotNull(pair.Server.GetPeerInfo(pair.Player));
            Assert.Equal((PlayerId, true), (player.PlayerId, player.HasToken));
            Assert.Sequence(player.TokenData.ToArray(), data);

            pair.Client.Disconnect();
            Assert.Equal(DisconnectReason.TokenUsed, pair.Refusal(options));
        }

        [Test]
        internal static void EachWrongTokenHasItsReason()
        {
            SecretKey tokenKey = SecretKey.Generate();
            using var pair = new Pair(new EndpointSettings { TokenKey = tokenKey, ServerId = ServerId });
            DisconnectReason Refusal(SecretKey sealedBy, PublicKey serverKey, ulong serverId) =>
                pair.Refusal(new() { Token = ConnectToken.Issue(sealedBy, serverKey, PlayerId, s_minute, serverId) });

            Assert.Equal(DisconnectReason.TokenRequired, pair.Refusal());
            Assert.Equal(DisconnectReason.TokenInvalid, Refusal(SecretKey.Generate(), pair.Server.PublicKey, ServerId));
            Assert.Equal(DisconnectReason.TokenWrongServer, Refusal(tokenKey, pair.Server.PublicKey, ServerId + 1));
            Assert.Equal(
                DisconnectReason.ServerKeyMismatch, Refusal(tokenKey, SecretKey.Generate().PublicKey, ServerId));
        }

        [Test]
        internal static void APastedTokenIsTheSameToken()
        {
            byte[] bytes = { 0xFB, 0xFF, 0xFE, 1 };
            Assert.Equal("+//+AQ==", ConnectToken.FromBytes(bytes).ExportText());
            foreach (string pasted in new[] { "+//+AQ==", " +//+\r\nAQ==\n", "-__-AQ" })
            {
                Assert.Sequence(ConnectToken.Parse(pasted).ExportBytes(), bytes);
            }
        }

        [Test]
        internal static void WhatIsNotATokenIsExplained()
        {
            using var pair = new Pair();
            Assert.Throws<FormatException>(() => ConnectToken.Parse(" \n"), "empty");
            Assert.Throws<FormatException>(() => ConnectToken.Parse("\"AQID\""), "not Base64");
            Assert.Throws<ArgumentException>(() => ConnectToken.FromBytes(default), "empty");
            Assert.Refused(
                HawserStatus.InvalidArgument,
                "token",
                () => pair.Connect(new ConnectOptions { Token = ConnectToken.Parse("AQID") }));
        }

        [Test]
        internal static void IssuingChecksItsLimits()
        {
            SecretKey key = SecretKey.Generate();
            Assert.Refused(
                HawserStatus.InvalidArgument,
                "lifetime",
                () => ConnectToken.Issue(key, key.PublicKey, 1, TimeSpan.Zero));
            Assert.Refused(
                HawserStatus.InvalidArgument,
                "lifetime",
                () => ConnectToken.Issue(key, key.PublicKey, 1, TimeSpan.FromDays(8)));
            Assert.Refused(
                HawserStatus.TooLarge,
                "257 bytes",
                () => ConnectToken.Issue(key, key.PublicKey, 1, s_minute, data: new byte[257]));
        }
    }
}
