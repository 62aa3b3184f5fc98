using System.IO;
using System.Runtime.Serialization.Json;
using System.Text;

namespace Hawser.Tests.Support
{
    /// <summary>The JSON library that both .NET and Mono ship.</summary>
    internal static class RuntimeJson
    {
        internal static JsonFormat Format { get; } = new JsonFormat(
            value =>
            {
                using var stream = new MemoryStream();
                new DataContractJsonSerializer(value.GetType()).WriteObject(stream, value);
                return Encoding.UTF8.GetString(stream.ToArray());
            },
            (json, type) =>
            {
                using var stream = new MemoryStream(Encoding.UTF8.GetBytes(json));
                return new DataContractJsonSerializer(type).ReadObject(stream);
            });
    }
}
