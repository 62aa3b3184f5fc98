using System;
using System.Net;
using System.Net.Sockets;
using System.Text;
using Hawser.OldPrograms;

namespace Hawser.Tests.Examples
{
    /// <summary>The "before" examples of docs/migrating.md, on the stand-ins for hand-written clients.</summary>
    internal static class Before
    {
        internal static void Ack(int port, byte[] position, Func<bool> playing)
        {
            using var client = new OldAckClient(port, playerId: 42, new OldAckSettings());
            client.Connection.Received += packet =>
            {
                if (packet.MessageId == 2)
                {
                    Console.WriteLine($"The world is {packet.Body.Length} bytes.");
                }
            };
            client.Connection.Lost += id => Console.WriteLine($"Message {id} was lost.");

            client.Connection.Send(1, position);
            while (playing())
            {
                client.Update();
            }
        }

        internal static void Command(int port, Func<bool> playing)
        {
            using var client = new OldTcpConnection(port);
            client.Received += packet =>
            {
                if (packet.Service == 1)
                {
                    Console.WriteLine($"Command {packet.Command} was answered.");
                }
            };

            client.Send(new CommandPacket(1, 2, Encoding.UTF8.GetBytes("{\"Name\":\"Ann\"}")));
            while (playing())
            {
                client.Update();
            }
        }

        internal static void Messenger(int port, Func<bool> playing)
        {
            using var client = new OldDatagramClient(port);
            client.Received += datagram => Console.WriteLine(Encoding.UTF8.GetString(datagram, 1, datagram.Length - 1));
            client.AvailabilityChanged += available => Console.WriteLine(available ? "Online." : "Offline.");

            client.Send(Encoding.UTF8.GetBytes("\u0001Hello!"));
            while (playing())
            {
                client.Update();
            }
        }

        internal static void Socket(IPEndPoint local, IPEndPoint server, byte[] hello, Func<bool> playing)
        {
            using var socket = new UdpClient(local);

            socket.Send(hello, hello.Length, server);
            while (playing())
            {
                while (socket.Available > 0)
                {
                    IPEndPoint? sender = null;
                    byte[] data = socket.Receive(ref sender);
                    Console.WriteLine($"{data.Length} bytes from {sender.Address}.");
                }
            }
        }
    }
}
