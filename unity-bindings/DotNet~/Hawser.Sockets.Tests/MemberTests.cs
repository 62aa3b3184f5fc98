using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Hawser.Tests.Support;

namespace Hawser.Tests
{
    internal static class MemberTests
    {
        private static readonly string[] s_classes =
        {
            "Socket", "TcpClient", "NetworkStream", "UdpClient", "SocketAsyncEventArgs", "TcpListener",
        };

        /// <summary>How their signatures start.</summary>
        private static readonly string[] s_absent =
        {
            "Socket..ctor(SocketInformation",
            "Socket.AcceptAsync(Socket acceptSocket",
            "Socket.BeginAccept(Int32 receiveSize",
            "Socket.BeginAccept(Socket acceptSocket",
            "Socket.EndAccept(Byte[]& buffer",
            "Socket.ReceiveMessageFrom",
            "Socket.BeginReceiveMessageFrom",
            "Socket.EndReceiveMessageFrom",
            "Socket.SendFile",
            "Socket.BeginSendFile",
            "Socket.EndSendFile",
            "Socket.SendPacketsAsync",
            "Socket.DuplicateAndClose",
            "Socket.SetIPProtectionLevel",
            "Socket.get_Handle",
            "Socket.get_SupportsIPv",
            "Socket.get_UseOnlyOverlappedIO",
            "Socket.set_UseOnlyOverlappedIO",
            "SocketAsyncEventArgs.get_ReceiveMessageFromPacketInfo",
            "SocketAsyncEventArgs.get_SendPackets",
            "SocketAsyncEventArgs.set_SendPackets",
            "TcpListener.AllowNatTraversal",
            "UdpClient.AllowNatTraversal",
        };

        [Test]
        internal static void OnlyTheListedMembersOfNetStandardAreAbsent()
        {
            string standard = typeof(MemberTests).Assembly.GetCustomAttributes<AssemblyMetadataAttribute>()
                .Single(entry => entry.Key == "NetStandard").Value!;
            string core = typeof(Socket).Assembly.Location;
            var resolver = new PathAssemblyResolver(new[] { standard, core });
            using var context = new MetadataLoadContext(resolver, "netstandard");
            string[] absent = Members(context.LoadFromAssemblyPath(standard), "System.Net.Sockets")
                .Except(Members(context.LoadFromAssemblyPath(core), "Hawser.Sockets")).ToArray();
            Assert.Equal("", string.Join("\n", absent.Where(member => !s_absent.Any(start => Is(member, start)))));
            Assert.Equal("", string.Join("\n", s_absent.Where(start => !absent.Any(member => Is(member, start)))));

            static bool Is(string member, string start) => member.StartsWith(start, StringComparison.Ordinal);
        }

        /// <summary>With parameters' names, which a game may spell out. An extension counts as a method.</summary>
        private static IEnumerable<string> Members(Assembly assembly, string space)
        {
            foreach (Type type in s_classes.Select(name => assembly.GetType($"{space}.{name}", throwOnError: true)!))
            {
                foreach (MethodBase method in type.GetMethods().Concat<MethodBase>(type.GetConstructors()))
                {
                    yield return Signature(type, method, method.GetParameters());
                }
            }

            foreach (MethodInfo method in assembly.GetType($"{space}.SocketTaskExtensions")?
                .GetMethods(BindingFlags.Static | BindingFlags.Public) ?? Array.Empty<MethodInfo>())
            {
                yield return Signature(method.GetParameters()[0].ParameterType, method, method.GetParameters()[1..]);
            }
        }

        private static string Signature(Type owner, MethodBase method, ParameterInfo[] parameters) =>
            $"{owner.Name}.{method.Name}({string.Join(", ", parameters.Select(Name))})"
            + (method is MethodInfo { ReturnType: { Name: not "Void" } result } ? $": {Name(result)}" : "");

        private static string Name(ParameterInfo parameter) => $"{Name(parameter.ParameterType)} {parameter.Name}";

        private static string Name(Type type) => type.IsGenericType
            ? $"{type.Name.Split('`')[0]}<{string.Join(", ", type.GetGenericArguments().Select(Name))}>"
            : type.Name;
    }
}
