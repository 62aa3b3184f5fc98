using System.Runtime.Serialization;

namespace Hawser.Tests.Examples
{
    /// <summary>A game's own class, for the JSON examples.</summary>
    [DataContract]
    internal sealed class Login
    {
        [DataMember]
        public string Name { get; set; } = "";
    }
}
