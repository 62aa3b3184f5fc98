#nullable enable

using System;
using System.Collections.Generic;
using System.Net;
using System.Net.Sockets;
using System.Threading;

namespace Hawser.Sockets
{
    /// <summary>
    /// Stands in for <see cref="System.Net.Sockets.SocketAsyncEventArgs"/>, which only the runtime's own sockets can
    /// complete. Its members are those of its namesake.
    /// </summary>
    public class SocketAsyncEventArgs : EventArgs, IDisposable
    {
        private IList<ArraySegment<byte>>? _bufferList;

        // The socket of the operation in progress, and of the last that ended.
        private Socket? _user;
        private Socket? _sender;
        private bool _isDisposed;

        public SocketAsyncEventArgs() => Callback = result => Finish((Operation)result);

        public event EventHandler<SocketAsyncEventArgs>? Completed;

        public Socket? AcceptSocket { get; set; }

        public Socket? ConnectSocket { get; private set; }

        public Exception? ConnectByNameError { get; private set; }

        public byte[]? Buffer { get; private set; }

        public Memory<byte> MemoryBuffer { get; private set; }

        public int Offset { get; private set; }

        public int Count { get; private set; }

        public IList<ArraySegment<byte>>? BufferList
        {
            get => _bufferList;
            set => _bufferList = value is null || MemoryBuffer.Equals(default) ? value : throw BothBuffers();
        }

        public int BytesTransferred { get; private set; }

        public bool DisconnectReuseSocket { get; set; }

        public SocketAsyncOperation LastOperation { get; private set; }

        public EndPoint? RemoteEndPoint { get; set; }

        public SocketError SocketError { get; set; }

        public SocketFlags SocketFlags { get; set; }

        public object? UserToken { get; set; }

        internal AsyncCallback Callback { get; }

        internal Socket? ConnectingSocket => LastOperation == SocketAsyncOperation.Connect ? _user : null;

        internal Memory<byte> Data =>
            _bufferList != null ? BufferLists.Join(_bufferList)
            : MemoryBuffer.Equals(default) ? throw new ArgumentException("Call SetBuffer or set BufferList first.")
            : MemoryBuffer.Slice(Offset, Count);

        public void SetBuffer(int offset, int count)
        {
            if (!MemoryBuffer.Equals(default))
            {
                Use(Buffer, MemoryBuffer, offset, count);
            }
        }

        public void SetBuffer(byte[]? buffer, int offset, int count) =>
            Use(buffer, buffer, buffer is null ? 0 : offset, buffer is null ? 0 : count);

        public void SetBuffer(Memory<byte> buffer) => Use(null, buffer, 0, buffer.Length);

        public void Dispose()
        {
            _isDisposed = true;
            GC.SuppressFinalize(this);
        }

        internal void Claim(Socket socket, SocketAsyncOperation kind)
        {
            if (_isDisposed)
            {
                throw new ObjectDisposedException(GetType().FullName);
            }

            if (Interlocked.CompareExchange(ref _user, socket, null) != null)
            {
                throw new InvalidOperationException("This SocketAsyncEventArgs has an operation in progress.");
            }

            (LastOperation, SocketError, BytesTransferred) = (kind, SocketError.Success, 0);
        }

        internal void Release() => Volatile.Write(ref _user, null);

        protected virtual void OnCompleted(SocketAsyncEventArgs e) => Completed?.Invoke(_sender, e);

        private static ArgumentException BothBuffers() => new("Buffer and BufferList cannot both be set.");

        private void Use(byte[]? array, Memory<byte> memory, int offset, int count)
        {
            if (_bufferList != null && !memory.Equals(default))
            {
                throw BothBuffers();
            }

            if ((uint)offset > memory.Length || (uint)count > memory.Length - offset)
            {
                throw new ArgumentOutOfRangeException((uint)offset > memory.Length ? nameof(offset) : nameof(count));
            }

            (Buffer, MemoryBuffer, Offset, Count) = (array, memory, offset, count);
        }

        private void Finish(Operation operation)
        {
            bool isDone = operation.Error == SocketError.Success;
            (_sender, SocketError) = (operation.Owner, operation.Error);
            switch (LastOperation)
            {
                case SocketAsyncOperation.Connect:
                    ConnectSocket = isDone ? _sender : null;
                    ConnectByNameError = isDone ? null : operation.Failure ?? _sender.Native.Explain(SocketError);
                    break;
                case SocketAsyncOperation.Accept:
                    AcceptSocket = operation.Accepted;
                    break;
                case SocketAsyncOperation.ReceiveFrom:
                    RemoteEndPoint = Socket.Sender(operation.Peer, RemoteEndPoint!);
                    goto default;
                default:
                    BytesTransferred = operation.Count;
                    break;
            }

            Release();
            OnCompleted(this);
        }
    }
}
