#nullable enable

using System;
using System.IO;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;
using Hawser.Interop;

namespace Hawser.Sockets
{
    /// <summary>
    /// Stands in for <see cref="System.Net.Sockets.NetworkStream"/>, over Hawser's <see cref="Sockets.Socket"/>. Its
    /// members are those of its namesake.
    /// </summary>
    public class NetworkStream : Stream
    {
        private readonly bool _ownsSocket;
        private volatile bool _isDisposed;

        public NetworkStream(Socket socket)
            : this(socket, FileAccess.ReadWrite, ownsSocket: false)
        {
        }

        public NetworkStream(Socket socket, bool ownsSocket)
            : this(socket, FileAccess.ReadWrite, ownsSocket)
        {
        }

        public NetworkStream(Socket socket, FileAccess access)
            : this(socket, access, ownsSocket: false)
        {
        }

        public NetworkStream(Socket socket, FileAccess access, bool ownsSocket)
        {
            Socket = Check.NotNull(socket, nameof(socket));
            if (!socket.Blocking || !socket.Connected || socket.SocketType != SocketType.Stream)
            {
                throw new IOException("A NetworkStream needs a TCP socket that is connected and blocks.");
            }

            (Readable, Writeable, _ownsSocket) = (access != FileAccess.Write, access != FileAccess.Read, ownsSocket);
        }

        public override bool CanRead => Readable;

        public override bool CanWrite => Writeable;

        public override bool CanSeek => false;

        public override bool CanTimeout => true;

        public virtual bool DataAvailable => Live.Available != 0;

        public override int ReadTimeout
        {
            get => FromSocket(Socket.ReceiveTimeout);
            set => Socket.ReceiveTimeout = ToSocket(value);
        }

        public override int WriteTimeout
        {
            get => FromSocket(Socket.SendTimeout);
            set => Socket.SendTimeout = ToSocket(value);
        }

        public override long Length => throw CannotSeek();

        public override long Position
        {
            get => throw CannotSeek();
            set => throw CannotSeek();
        }

        protected Socket Socket { get; }

        protected bool Readable { get; set; }

        protected bool Writeable { get; set; }

        private Socket Live => _isDisposed ? throw new ObjectDisposedException(GetType().FullName) : Socket;

        private Socket Source => Allow(Live, CanRead, "reading");

        private Socket Sink => Allow(Live, CanWrite, "writing");

        public override int Read(byte[] buffer, int offset, int size) =>
            Read(Source, Arguments.Slice(buffer, offset, size).Span);

        public override int Read(Span<byte> buffer) => Read(Source, buffer);

        public override int ReadByte()
        {
            Span<byte> one = stackalloc byte[1];
            return Read(one) == 0 ? -1 : one[0];
        }

        public override void Write(byte[] buffer, int offset, int size) =>
            Write(Sink, Arguments.Slice(buffer, offset, size).Span);

        public override void Write(ReadOnlySpan<byte> buffer) => Write(Sink, buffer);

        public override void WriteByte(byte value) => Write(stackalloc byte[] { value });

        public override IAsyncResult BeginRead(
            byte[] buffer, int offset, int size, AsyncCallback? callback, object? state) =>
            BeginRead(Source, Arguments.Slice(buffer, offset, size), callback, state);

        public override int EndRead(IAsyncResult asyncResult) => End(Live, asyncResult, isRead: true);

        public override IAsyncResult BeginWrite(
            byte[] buffer, int offset, int size, AsyncCallback? callback, object? state) =>
            BeginWrite(Sink, Arguments.Slice(buffer, offset, size), callback, state);

        public override void EndWrite(IAsyncResult asyncResult) => End(Live, asyncResult, isRead: false);

        public override Task<int> ReadAsync(byte[] buffer, int offset, int size, CancellationToken cancellationToken) =>
            ReadAsync(Arguments.Slice(buffer, offset, size), cancellationToken).AsTask();

        public override ValueTask<int> ReadAsync(Memory<byte> buffer, CancellationToken cancellationToken = default) =>
            new(Tasks.Run(
                done => BeginRead(Source, buffer, done, null),
                result => End(Socket, result, isRead: true),
                cancellationToken));

        public override Task WriteAsync(byte[] buffer, int offset, int size, CancellationToken cancellationToken) =>
            WriteAsync(Arguments.Slice(buffer, offset, size), cancellationToken).AsTask();

        public override ValueTask WriteAsync(
            ReadOnlyMemory<byte> buffer, CancellationToken cancellationToken = default) =>
            new(Tasks.Run(
                done => BeginWrite(Sink, buffer, done, null),
                result => End(Socket, result, isRead: false),
                cancellationToken));

        public override void Flush()
        {
            // Every write has gone to the socket already.
        }

        public override Task FlushAsync(CancellationToken cancellationToken) => Task.CompletedTask;

        public override long Seek(long offset, SeekOrigin origin) => throw CannotSeek();

        public override void SetLength(long value) => throw CannotSeek();

        /// <summary>It never waits. What was written is still delivered.</summary>
        public void Close(int timeout)
        {
            if (timeout < Timeout.Infinite)
            {
                throw new ArgumentOutOfRangeException(nameof(timeout));
            }

            Close();
        }

        protected override void Dispose(bool disposing)
        {
            _isDisposed = true;
            if (disposing)
            {
                Readable = Writeable = false;
                if (_ownsSocket)
                {
                    Socket.ShutDownAndClose();
                }
            }

            base.Dispose(disposing);
        }

        private static NotSupportedException CannotSeek() => new("This stream does not support seek operations.");

        private static Socket Allow(Socket socket, bool isAllowed, string what) =>
            isAllowed ? socket : throw new InvalidOperationException($"The stream does not support {what}.");

        private static int FromSocket(int timeout) => timeout == 0 ? Timeout.Infinite : timeout;

        private static int ToSocket(int value) =>
            value is > 0 or Timeout.Infinite ? value : throw new ArgumentOutOfRangeException(nameof(value));

        private static bool IsFromSocket(Exception error) => error is SocketException or ObjectDisposedException;

        private static IOException Wrap(Exception error, bool isRead) => new(
            $"Unable to {(isRead ? "read data from" : "write data to")} the transport connection: {error.Message}",
            error);

        private static int Read(Socket socket, Span<byte> buffer)
        {
            try
            {
                return socket.Receive(buffer);
            }
            catch (Exception error) when (IsFromSocket(error))
            {
                throw Wrap(error, isRead: true);
            }
        }

        private static void Write(Socket socket, ReadOnlySpan<byte> data)
        {
            try
            {
                socket.Send(data);
            }
            catch (Exception error) when (IsFromSocket(error))
            {
                throw Wrap(error, isRead: false);
            }
        }

        private static Operation BeginRead(Socket socket, Memory<byte> buffer, AsyncCallback? callback, object? state)
        {
            try
            {
                return socket.StartReceive(buffer, SocketFlags.None, callback, state);
            }
            catch (Exception error) when (IsFromSocket(error))
            {
                throw Wrap(error, isRead: true);
            }
        }

        private static Operation BeginWrite(
            Socket socket, ReadOnlyMemory<byte> data, AsyncCallback? callback, object? state)
        {
            try
            {
                return socket.StartSend(data, SocketFlags.None, null, callback, state);
            }
            catch (Exception error) when (IsFromSocket(error))
            {
                throw Wrap(error, isRead: false);
            }
        }

        private static int End(Socket socket, IAsyncResult result, bool isRead)
        {
            try
            {
                return isRead ? socket.EndReceive(result) : socket.EndSend(result);
            }
            catch (Exception error) when (IsFromSocket(error))
            {
                throw Wrap(error, isRead);
            }
        }
    }
}
