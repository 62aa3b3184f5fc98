#nullable enable

using System;
using System.Buffers;
using Hawser.Interop;

namespace Hawser
{
    /// <summary>Makes serializers for UTF-8 JSON out of the game's own JSON library.</summary>
    /// <example><c>new JsonFormat(JsonUtility.ToJson, JsonUtility.FromJson)</c></example>
    public sealed class JsonFormat
    {
        private readonly Func<object, string> _toJson;
        private readonly Func<string, Type, object?> _fromJson;

        /// <summary>Plugs in a JSON library.</summary>
        /// <param name="toJson">Writes a value as JSON.</param>
        /// <param name="fromJson">Reads JSON as a value of the given type.</param>
        public JsonFormat(Func<object, string> toJson, Func<string, Type, object?> fromJson)
        {
            _toJson = Check.NotNull(toJson, nameof(toJson));
            _fromJson = Check.NotNull(fromJson, nameof(fromJson));
        }

        /// <summary>The serializer for one type. It never gives a handler null.</summary>
        /// <remarks>Reading skips a byte order mark, and fails on bytes that are not UTF-8.</remarks>
        public ISerializer<T> For<T>()
            where T : notnull => new Serializer<T>(this);

        private sealed class Serializer<T> : ISerializer<T>
            where T : notnull
        {
            private readonly JsonFormat _format;

            internal Serializer(JsonFormat format) => _format = format;

            public void Write(T value, IBufferWriter<byte> output) =>
                Serializers.Text.Write(_format._toJson(Check.NotNull<object>(value, nameof(value))), output);

            public T Read(ReadOnlySpan<byte> data) =>
                _format._fromJson(Serializers.Text.Read(data), typeof(T)) is T value
                    ? value
                    : throw new FormatException($"The JSON is empty or null, but {typeof(T).Name} was expected.");
        }
    }
}
