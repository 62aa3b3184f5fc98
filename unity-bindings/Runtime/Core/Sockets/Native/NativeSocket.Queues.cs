#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using System.Net.Sockets;

namespace Hawser.Sockets
{
    // The operations that wait in line, which whoever sees a change moves on. None of this runs the game's code.
    internal sealed partial class NativeSocket
    {
        private const int MaxQueued = 1 << 18;

        private readonly LinkedList<Operation> _receives = new();

        // Connects and disconnects keep their places among the sends.
        private readonly LinkedList<Operation> _sends = new();

        internal bool IsConnecting
        {
            get
            {
                using (var hold = new Hold(_gate))
                {
                    hold.Enter();
                    return _sends.Any(operation => operation.Kind == OperationKind.Connect)
                        || ReadState().connection == (int)SocketError.WouldBlock;
                }
            }
        }

        // The native socket is idle while a connect waits for its lookups, and has failed between two addresses.
        private bool IsConnectFirst => _sends.First?.Value.Kind == OperationKind.Connect;

        internal void Start(Operation operation)
        {
            using (var hold = new Hold(_gate))
            {
                hold.Enter();
                LinkedList<Operation> queue = QueueOf(operation);
                if (queue.Count == MaxQueued)
                {
                    throw SocketErrors.For(SocketError.NoBufferSpaceAvailable, $"{MaxQueued} calls are pending");
                }

                if (operation.Kind == OperationKind.Connect && IsConnecting)
                {
                    operation.Complete(SocketError.AlreadyInProgress);
                    return;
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
            using (var hold = new Hold(_gate))
            {
                hold.Enter();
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
            using (var hold = new Hold(_gate))
            {
                hold.Enter();
                Serve(_sends);
                Serve(_receives);
                Announce();
            }
        }

        private LinkedList<Operation> QueueOf(Operation operation) =>
            operation.Kind is OperationKind.Receive or OperationKind.Accept ? _receives : _sends;

        private void Serve(LinkedList<Operation> queue)
        {
            while (queue.First?.Value is Operation operation && (_isClosed || queue == _receives || _sender is null))
            {
                SocketError error = _isClosed ? SocketError.OperationAborted : Step(operation);
                if (error == SocketError.WouldBlock)
                {
                    return;
                }

                queue.RemoveFirst();
                operation.Complete(SocketErrors.Final(error));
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
                    return StepSend(operation);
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

        private SocketError StepSend(Operation operation)
        {
            SocketError error = operation.IsPreparing
                ? SocketError.WouldBlock
                : TrySend(operation.Buffer.Span, operation.Peer, ref operation.Count);
            if (error != SocketErrors.TokenNeeded || operation.Tries++ > 0)
            {
                return error;
            }

            operation.IsPreparing = true;
            operation.Owner.RenewTokenFor(operation);
            return SocketError.WouldBlock;
        }

        private SocketError StepDatagram(Operation operation)
        {
            SocketError error = TryReceive(default, peeks: true, out _, out _);
            if (error != SocketError.Success)
            {
                return error;
            }

            operation.Datagram = new byte[ReadState().available];
            return TryReceive(operation.Datagram, peeks: false, out operation.Count, out operation.Peer);
        }

        // Tries each address in turn.
        private SocketError StepConnect(Operation operation)
        {
            if (operation.IsPreparing)
            {
                return SocketError.WouldBlock;
            }

            SocketError error = operation.Tries == 0 ? SocketError.HostNotFound : (SocketError)ReadState().connection;
            while (error is not (SocketError.Success or SocketError.WouldBlock)
                && operation.Tries < operation.Addresses.Length)
            {
                error = TryConnect(operation.Addresses[operation.Tries++]);
            }

            return error;
        }
    }
}
