using System;
using System.IO;
using System.Linq;
using Hawser.Tests.Examples;
using Hawser.Tests.Support;
#if NET
using Newtonsoft.Json;
#endif
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class SerializerTests
    {
        private static readonly byte[] s_byteOrderMark = { 0xEF, 0xBB, 0xBF };

        [Test]
        internal static void BytesAndStructsAreWrittenAsTheyAre()
        {
            var large = new byte[100_000];
            large[^1] = 7;
            Assert.Sequence(Serializers.Bytes.Read(Written(large, Serializers.Bytes)), large);
            Assert.Sequence<byte>(Written(0x01020304, Serializers.Struct<int>()), 4, 3, 2, 1);
            Assert.Equal(0x01020304, Serializers.Struct<int>().Read(new byte[] { 0, 4, 3, 2, 1 }.AsSpan(1)));
            Assert.Throws<FormatException>(() => Serializers.Struct<int>().Read(new byte[5]), "5 bytes");
        }

        [Test]
        internal static void TextIsUtf8WithOrWithoutAByteOrderMark()
        {
            Assert.Sequence<byte>(Written("你", Serializers.Text), 0xe4, 0xbd, 0xa0);
            Assert.Sequence(Written("", Serializers.Text));
            Assert.Equal("你", Serializers.Text.Read(Marked("你")));
            Assert.Equal("", Serializers.Text.Read(Marked("")));
            Assert.Equal("a\uFFFD", Serializers.Text.Read(Written("a😀"[..2], Serializers.Text)));
            Assert.Throws<FormatException>(() => Serializers.Text.Read(new byte[] { 0xe4, 0xbd }), "UTF-8");
        }

        [Test]
        internal static void TheRuntimesJsonLibraryPlugsIn() => AssertPlugsIn(RuntimeJson.Format);
#if NET

        [Test]
        internal static void NewtonsoftPlugsIn()
        {
            var json = new JsonFormat(JsonConvert.SerializeObject, JsonConvert.DeserializeObject);
            AssertPlugsIn(json);
            Assert.Throws<FormatException>(() => json.For<Login>().Read(default), "empty");
        }
#endif

        [Test]
        internal static void AStreamSerializerMaySeekAndClose()
        {
            ISerializer<string> serializer = Serializers.Stream(
                (stream, text) =>
                {
                    using var writer = new BinaryWriter(stream);
                    writer.Write((byte)0);
                    writer.Write(text);
                    stream.Position = 0;
                    writer.Write((byte)9);
                },
                stream =>
                {
                    using var reader = new BinaryReader(stream);
                    return $"{reader.ReadByte()} {reader.ReadString()}";
                });
            Assert.Sequence<byte>(Written("hi", serializer), 9, 2, 0x68, 0x69);
            Assert.Equal("9 hi", serializer.Read(Written("hi", serializer)));
            Assert.Throws<EndOfStreamException>(() => serializer.Read(new byte[] { 9, 2 }));
        }

        [Test]
        internal static void ASerializerThatSendsOrThrowsSpoilsNoOtherMessage()
        {
            using Pair pair = Pair.Connected();
            ISerializer<string> chatty = Serializers.Stream<string>(
                (stream, text) =>
                {
                    pair.Client.Send("inner", Serializers.Text);
                    stream.Write(Bytes(text));
                },
                _ => "");
            pair.Client.Send("outer", chatty);
            Assert.Throws<ArgumentNullException>(() => pair.Client.Send((string)null!, Serializers.Text), "value");
            pair.Client.Send("last", Serializers.Text);
            pair.PollUntil(() => pair.AtServer.Messages.Count == 3);
            Assert.Sequence(pair.AtServer.Messages, "inner", "outer", "last");
        }

        private static void AssertPlugsIn(JsonFormat json)
        {
            const string Text = "{\"Name\":\"你\"}";
            ISerializer<Login> serializer = json.For<Login>();
            Assert.Sequence(Written(new Login { Name = "你" }, serializer), Bytes(Text));
            Assert.Equal("你", serializer.Read(Marked(Text)).Name);
            Assert.Equal(150, json.For<int>().Read(Written(150, json.For<int>())));
            Assert.Throws<FormatException>(() => serializer.Read(Bytes("null")), "null");
            Assert.Throws<FormatException>(() => serializer.Read(new byte[] { 0x22, 0xff, 0x22 }), "UTF-8");
        }

        private static byte[] Marked(string text) => s_byteOrderMark.Concat(Bytes(text)).ToArray();

        private static byte[] Written<T>(T value, ISerializer<T> serializer)
        {
            using SendBuffer buffer = SendBuffer.Serialize(value, serializer);
            return buffer.Written.ToArray();
        }
    }
}
