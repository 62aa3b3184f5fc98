#nullable enable

using System;
using System.Collections.Generic;
using System.Net.Sockets;
using Hawser.Interop;

namespace Hawser.Sockets
{
    // The operations that wait in line, which whoever sees a change moves on. None of this runs the game's code.
    internal sealed partial class NativeSocket
    {
        private const int MaxQueued = 1 << 18;

        private readonly LinkedList<Operation> _receives = new();

        // Connects and disconnects keep their places among the sends.
        private readonly LinkedList<Operation> _sends = new();

        internal void Start(Operation operation)
        {
            lock (_gate)
            {
                LinkedList<Operation> queue = QueueOf(operation);
                if (queue.Count == MaxQueued)
                {
                    throw SocketErrors.For(SocketError.NoBufferSpaceAvailable, $"{MaxQueued} calls are pending");
                }

                // An abort waits for the end of a finally block.
                try
                {
                }
                finally
                {
                    queue.AddLast(operation);
                    Advance();
                }
            }
        }

        /// <summary>Ends an operation early, unless it has ended already.</summary>
        internal void Fail(Operation operation, Exception failure)
        {
            lock (_gate)
            {
                if (QueueOf(operation).Remove(operation))
                {
                    operation.Fail(failure);
                    Advance();
                }
            }
        }

        /// <summary>Does all that can be done without waiting, and wakes the threads that are blocked.</summary>
        internal void Advance()
        {
            lock (_gate)
            {
                Advance(_sends);
                Advance(_receives);
                Announce();
            }
        }

        private LinkedList<Operation> QueueOf(Operation operation) =>
            operation.Kind is OperationKind.Receive or OperationKind.Accept ? _receives : _sends;

        private void Advance(LinkedList<Operation> queue)
        {
            while (queue.First?.Value is Operation operation && (_isClosed || queue == _receives || !_isSending))
            {
                SocketError error = _isClosed ? SocketError.OperationAborted : Step(operation);
                if (error == SocketError.WouldBlock)
                {
                    return;
                }

                queue.RemoveFirst();
                operation.Complete(error);
            }
        }

        private SocketError Step(Operation operation)
        {
            switch (operation.Kind)
            {
                case OperationKind.Receive when operation.TakesDatagram:
                    return StepDatagram(operation);
                case OperationKind.Receive:
                    return TryReceive(operation.Buffer.Span, operation.Peeks, out operation.Count, out operation.Peer);
                case OperationKind.Send:
                    return TrySend(operation.Buffer.Span, operation.Peer, ref operation.Count);
                case OperationKind.Accept:
                    SocketError error = TryAccept(out NativeSocket? accepted);
                    operation.Accepted = accepted is null ? null : new Socket(operation.Owner, accepted);
                    return error;
                case OperationKind.Disconnect:
                    return Disconnect();
                default:
                    return StepConnect(operation);
            }
        }

        private SocketError StepDatagram(Operation operation)
        {
            HawserSocketState state = ReadState();
            if (state.is_readable == 0)
            {
                return SocketError.WouldBlock;
            }

            operation.Datagram = new byte[state.available];
            return TryReceive(operation.Datagram, peeks: false, out operation.Count, out operation.Peer);
        }

        // Tries each address in turn. Count is how many have been tried.
        private SocketError StepConnect(Operation operation)
        {
            if (operation.Addresses is null)
            {
                return SocketError.WouldBlock;
            }

            SocketError error = operation.Count == 0 ? SocketError.HostNotFound : (SocketError)ReadState().connection;
            while (error is not (SocketError.Success or SocketError.WouldBlock)
                && operation.Count < operation.Addresses.Length)
            {
                error = TryConnect(operation.Addresses[operation.Count++]);
            }

            return error;
        }
    }
}
