using System;
using System.Collections.Generic;
using System.Threading;
using Hawser.Tests.Support;
using static Hawser.Tests.Support.Pair;

namespace Hawser.Tests
{
    internal static class ForgottenEndpointTests
    {
        private static readonly List<HawserEndpoint> s_neverDisposed = new();

        [Test]
        internal static void TheFinalizerDestroysItWithoutWaitingForItsLinger()
        {
            TimeSpan hour = TimeSpan.FromHours(1);
            using var pair = new Pair();
            WeakReference? forgotten = null;

            // On a thread of its own, so that no stale stack slot keeps the client alive.
            var owner = new Thread(() =>
            {
                var client =
                    new HawserClient(new EndpointSettings { Linger = hour, Timeout = hour, DisconnectTimeout = hour });
                pair.Join(client);
                pair.Server.SimulateLink(DeadLink);
                client.Send(Bytes("pending"));
                forgotten = new WeakReference(client);
            });
            owner.Start();
            owner.Join();

            Wait.Until(() =>
            {
                GC.Collect();
                GC.WaitForPendingFinalizers();
                return !forgotten!.IsAlive;
            });
            pair.Server.SimulateLink(null);
            pair.PollUntil(() => pair.AtServer.Departures.Count > 0);
            Assert.Sequence(pair.AtServer.Messages, "pending");
            Assert.Equal(DisconnectReason.PeerShutDown, pair.AtServer.Departures[0].Reason);
        }

        [Test]
        internal static void AProcessWithLiveEndpointsExits()
        {
            Assert.Equal("connected", Isolated.RunInProcess(LeaveAConnectionOpen));
        }

#if NETSTANDARD
        // Only Mono has more than one domain.
        [Test]
        internal static void UnloadingADomainFreesItsPort()
        {
            var domain = AppDomain.CreateDomain("reloaded");
            int port = domain.ExecuteAssembly(Isolated.Program, Isolated.Arguments(LeaveAServerListening));
            using var successor = new HawserServer();
            Assert.Equal(
                ErrorCause.AddressInUse, Assert.Throws<HawserException>(() => successor.Listen(Loopback, port)).Cause);

            AppDomain.Unload(domain);
            Assert.Equal(port, successor.Listen(Loopback, port));
        }
#endif

        private static int LeaveAServerListening()
        {
            var server = new HawserServer();
            s_neverDisposed.Add(server);
            return server.Listen(Loopback, 0);
        }

        private static int LeaveAConnectionOpen()
        {
            var client = new HawserClient();
            s_neverDisposed.Add(client);
            client.ConnectAsync(Loopback, LeaveAServerListening()).Wait();
            Console.Write("connected");
            return 0;
        }
    }
}
