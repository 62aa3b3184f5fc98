#nullable enable

using System;
using System.Collections.Generic;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;
using Hawser.Interop;

namespace Hawser.Sockets
{
    // What the runtime has as SocketTaskExtensions. An alias brings no extension methods with it.
    public partial class Socket
    {
        public Task<Socket> AcceptAsync() => Tasks.Run(done => BeginAccept(done, null), EndAccept);

        public Task ConnectAsync(EndPoint remoteEP) =>
            Tasks.Run(done => BeginConnect(remoteEP, done, null), EndConnect);

        public Task ConnectAsync(IPAddress address, int port) =>
            Tasks.Run(done => BeginConnect(address, port, done, null), EndConnect);

        public Task ConnectAsync(IPAddress[] addresses, int port) =>
            Tasks.Run(done => BeginConnect(addresses, port, done, null), EndConnect);

        public Task ConnectAsync(string host, int port) =>
            Tasks.Run(done => BeginConnect(host, port, done, null), EndConnect);

        public Task<int> SendAsync(ArraySegment<byte> buffer, SocketFlags socketFlags) =>
            SendAsync(Whole(buffer), socketFlags, CancellationToken.None).AsTask();

        public Task<int> SendAsync(IList<ArraySegment<byte>> buffers, SocketFlags socketFlags) =>
            SendAsync(BufferLists.Join(buffers), socketFlags, CancellationToken.None).AsTask();

        public ValueTask<int> SendAsync(
            ReadOnlyMemory<byte> buffer, SocketFlags socketFlags, CancellationToken cancellationToken = default) =>
            new(Tasks.Run<int>(
                done => CanSend(out SocketError error)
                    ? StartSend(buffer, socketFlags, null, done, null)
                    : throw Native.Explain(error),
                EndSend,
                cancellationToken));

        public Task<int> SendToAsync(ArraySegment<byte> buffer, SocketFlags socketFlags, EndPoint remoteEP) =>
            Tasks.Run(
                done => StartSend(Whole(buffer), socketFlags, Check.NotNull(remoteEP, nameof(remoteEP)), done, null),
                EndSendTo);

        public Task<int> ReceiveAsync(ArraySegment<byte> buffer, SocketFlags socketFlags) =>
            ReceiveAsync(Whole(buffer), socketFlags, CancellationToken.None).AsTask();

        public Task<int> ReceiveAsync(IList<ArraySegment<byte>> buffers, SocketFlags socketFlags) =>
            Tasks.Run<int>(done => BeginReceive(buffers, socketFlags, done, null), EndReceive);

        public ValueTask<int> ReceiveAsync(
            Memory<byte> buffer, SocketFlags socketFlags, CancellationToken cancellationToken = default) =>
            new(Tasks.Run<int>(done => StartReceive(buffer, socketFlags, done, null), EndReceive, cancellationToken));

        public Task<SocketReceiveFromResult> ReceiveFromAsync(
            ArraySegment<byte> buffer, SocketFlags socketFlags, EndPoint remoteEndPoint)
        {
            Check.NotNull(remoteEndPoint, nameof(remoteEndPoint));
            return Tasks.Run(
                done => StartReceive(Whole(buffer), socketFlags, done, null),
                result => new SocketReceiveFromResult
                {
                    ReceivedBytes = EndReceiveFrom(result, ref remoteEndPoint),
                    RemoteEndPoint = remoteEndPoint,
                });
        }

        private Memory<byte> Whole(ArraySegment<byte> buffer) => Slice(buffer.Array!, buffer.Offset, buffer.Count);
    }
}
