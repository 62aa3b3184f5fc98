using System;
using System.Collections.Generic;
using System.Linq;
using Hawser.OldPrograms;
using Hawser.Tests.Support;

namespace Hawser.Tests.OldPrograms
{
    /// <summary>Compares what Hawser and an old program each made of a command.</summary>
    internal static class Commands
    {
        internal static CommandPacket From(Message message) =>
            new(message.Service, message.MessageId, message.Data.ToArray(), message.Tag);

        internal static void AssertSame(IEnumerable<CommandPacket> expected, IEnumerable<CommandPacket> actual) =>
            Assert.Sequence(actual.Select(Describe), expected.Select(Describe).ToArray());

        private static string Describe(CommandPacket command) =>
            $"{command.Service}/{command.Command}/{command.UserTag}/{Convert.ToBase64String(command.Body)}";
    }
}
