using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.Linq;

namespace Hawser.Tests.Examples
{
    /// <summary>The examples of the guide on snapshots, and those on caps and progress.</summary>
    internal static class Snapshots
    {
        internal static void Send(HawserServer server, Peer peer, byte[] snapshot)
        {
            server.Send(peer, snapshot, new SendOptions(Delivery.UnreliableSequenced, channel: 1));
        }

        internal static void Adjust(HawserServer server, Peer peer, Budget budget)
        {
            // Once a second.
            if (server.GetStats(peer) is NetworkStats stats)
            {
                budget.Adjust(stats);
            }
        }

        internal static void Favour(EndpointSettings settings)
        {
            settings.ChannelPriorities[1] = 7; // Eight times the share of a channel at 0.
        }

        internal static void Throttle(HawserClient client)
        {
            client.SimulateLink(new SimulatedLink { KilobitsPerSecond = 1000, PolicerSize = 20_000, Loss = 0.02 });
        }

        internal static EndpointSettings Caps()
        {
            var settings = new EndpointSettings { MaxSendRate = 100_000, MaxTotalSendRate = 5_000_000 };
            return settings;
        }

        internal static void RaiseCap(HawserServer server, Peer peer)
        {
            server.SetMaxSendRate(peer, 2_000_000); // While this player downloads the level.
        }

        internal static void ShowProgress(HawserClient client, Action<float> showBar)
        {
            // In Update.
            if (client.GetReceiveProgress(channel: 2) is MessageProgress level)
            {
                showBar(level.Fraction);
            }
        }

        internal static Dictionary<Peer, DeltaSender> Serve(HawserServer server)
        {
            var senders = new Dictionary<Peer, DeltaSender>();
            server.Connected += connection => senders[connection.Peer] = new DeltaSender(server, connection.Peer);
            server.Disconnected += ending => senders.Remove(ending.Peer);
            server.Delivered += receipt => senders.GetValueOrDefault(receipt.Peer)?.OnDelivered(receipt);
            return senders;
        }

        internal static void Follow(HawserClient client, Action<uint, int[]> show)
        {
            var history = new History();
            client.MessageReceived += message =>
            {
                if (message.Channel != History.Channel)
                {
                    return;
                }

                ReadOnlySpan<byte> delta = message.Data;
                int[] world = history[message.Tag];
                history[BinaryPrimitives.ReadUInt32LittleEndian(delta)].CopyTo(world, 0);
                for (delta = delta[4..]; !delta.IsEmpty; delta = delta[6..])
                {
                    ushort index = BinaryPrimitives.ReadUInt16LittleEndian(delta);
                    world[index] = BinaryPrimitives.ReadInt32LittleEndian(delta[2..]);
                }

                show(message.Tag, world);
            };
        }
    }

    internal sealed class Budget
    {
        private const int TicksPerSecond = 30, Least = 500, Most = 8000;
        private long _dropped;

        public long Bytes { get; private set; } = 2000;

        public void Adjust(NetworkStats stats)
        {
            long bytes = stats.DroppedExpired > _dropped ? stats.Bandwidth / 2 / TicksPerSecond : Bytes * 103 / 100;
            (Bytes, _dropped) = (Math.Clamp(bytes, Least, Most), stats.DroppedExpired);
        }
    }

    internal sealed class History
    {
        public const byte Channel = 1;
        public const int Values = 1000, Length = 256;

        private readonly int[] _empty = new int[Values];
        private readonly int[][] _worlds = Enumerable.Range(0, Length).Select(_ => new int[Values]).ToArray();

        // Snapshots count from 1. Number 0 is the empty world, which both ends always have.
        public int[] this[uint number] => number == 0 ? _empty : _worlds[number % Length];
    }

    internal sealed class DeltaSender
    {
        private readonly HawserServer _server;
        private readonly Peer _peer;
        private readonly History _history = new();
        private readonly byte[] _delta = new byte[4 + (6 * History.Values)];
        private uint _number, _confirmed;

        public DeltaSender(HawserServer server, Peer peer) => (_server, _peer) = (server, peer);

        public void OnDelivered(Receipt receipt)
        {
            if (receipt.Channel == History.Channel)
            {
                _confirmed = Math.Max(_confirmed, receipt.Id);
            }
        }

        public void Send(int[] world)
        {
            _number++;
            uint baseline = _number - _confirmed < History.Length ? _confirmed : 0;
            int[] known = _history[baseline];
            BinaryPrimitives.WriteUInt32LittleEndian(_delta, baseline);
            int size = 4;
            for (ushort index = 0; index < world.Length; index++)
            {
                if (world[index] != known[index])
                {
                    BinaryPrimitives.WriteUInt16LittleEndian(_delta.AsSpan(size), index);
                    BinaryPrimitives.WriteInt32LittleEndian(_delta.AsSpan(size + 2), world[index]);
                    size += 6;
                }
            }

            world.CopyTo(_history[_number], 0);
            var options = new SendOptions(Delivery.UnreliableSequenced, History.Channel);
            options.Tag = options.Receipt = _number;
            _server.Send(_peer, _delta.AsSpan(0, size), options);
        }
    }
}
