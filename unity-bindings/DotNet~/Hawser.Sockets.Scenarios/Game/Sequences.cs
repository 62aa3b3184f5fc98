using System;
using System.Linq;
using System.Net.Sockets;
using static Hawser.Tests.Scenarios.Tools;

namespace Hawser.Tests.Scenarios
{
    /// <summary>
    /// Seeded calls at both ends of a connection. Each step waits for its effects to reach the other end, so a
    /// seed has one transcript however slow the way is.
    /// </summary>
    internal sealed class Sequences
    {
        private const int Steps = 40;

        private readonly Stage _stage;
        private readonly Random _random;
        private readonly Socket _socket;
        private readonly Server _server;
        private int _unread;
        private bool _hasServerEnded, _isServerGone, _hasGameEnded, _isBroken;

        private Sequences(Stage stage)
        {
            (_stage, _random) = (stage, new Random(stage.Seed));
            (_socket, _server) = stage.Connect();
            _socket.NoDelay = true;
        }

        private bool IsReadable => _unread > 0 || _hasServerEnded;

        private string Ending => _isBroken ? " after a reset" : _hasGameEnded ? " after Shutdown" : "";

        internal static void Seed(Stage s)
        {
            var sequence = new Sequences(s);
            for (int step = 0; step < Steps; step++)
            {
                sequence.Step(isLate: step > Steps / 3);
                if (sequence.IsReadable)
                {
                    sequence._socket.Await(SelectMode.SelectRead);
                }
            }
        }

        private void Step(bool isLate)
        {
            switch (_random.Next(isLate ? 24 : 20))
            {
                case < 4 when !_hasServerEnded:
                    string text = Letters();
                    _server.Deliver(text, _socket);
                    _unread += text.Length;
                    break;
                case < 10:
                    Receive();
                    break;
                case < 14:
                    Send();
                    break;
                case < 16:
                    _stage.Note(() => _socket.Connected, $"Connected{Ending}");
                    break;
                case < 19:
                    _stage.Expect(_unread, () => _socket.Available);
                    _stage.Expect(IsReadable, () => _socket.Poll(0, SelectMode.SelectRead));
                    break;
                case 19:
                    _socket.Blocking = !_socket.Blocking;
                    break;
                case 20 when !_hasGameEnded && !_isServerGone:
                    _hasGameEnded = true;
                    _stage.Expect(Done, () => _socket.Shutdown(SocketShutdown.Send), "Shutdown");
                    _stage.Expect(0, () => _server.Receive());
                    break;
                case 21 when !_hasServerEnded:
                    _hasServerEnded = true;
                    _server.HalfClose();
                    break;
                case 22 when !_hasServerEnded:
                    _hasServerEnded = _isServerGone = true;
                    // A process that is being started shares the socket for a moment, which would delay the FIN.
                    _server.HalfClose();
                    _server.Dispose();
                    break;
                case 23 when !_hasServerEnded:
                    _hasServerEnded = _isServerGone = true;
                    _server.Reset();
                    AwaitTheReset();
                    break;
            }
        }

        private void Receive()
        {
            byte[] buffer = new byte[_random.Next(1, 40)];
            int form = _random.Next(5), count = 0;
            if (!IsReadable)
            {
                if (!_socket.Blocking)
                {
                    _stage.Expect("WouldBlock", () => _socket.Receive(buffer), "Receive");
                }

                return;
            }

            (string name, Func<int> receive) = form switch
            {
                0 => ("Peek", () => _socket.Receive(buffer, SocketFlags.Peek)),
                1 => ("BeginReceive", () => _socket.EndReceive(_socket.BeginRead(buffer))),
                2 => ("ReceiveAsync", () => _socket.ReceiveAsync(new ArraySegment<byte>(buffer), 0).Await()),
                _ => ("Receive", new Func<int>(() => _socket.Receive(buffer))),
            };
            _stage.Note(() => Text(buffer, count = receive()), name);
            _stage.Expect(Math.Min(_unread, buffer.Length), () => count);
            _unread -= form == 0 ? 0 : count;
        }

        private void Send()
        {
            byte[] bytes = Bytes(Letters());
            (string name, Func<int> send) = _random.Next(4) switch
            {
                0 => ("BeginSend", () => _socket.EndSend(_socket.BeginWrite(bytes))),
                1 => ("SendAsync", () => _socket.SendAsync(new ArraySegment<byte>(bytes), 0).Await()),
                _ => ("Send", new Func<int>(() => _socket.Send(bytes))),
            };
            _stage.Note(() => send(), name + Ending);
            if (_hasGameEnded || _isBroken)
            {
                return;
            }

            if (_isServerGone)
            {
                AwaitTheReset();
            }
            else
            {
                _stage.Expect(bytes, () => _server.Read(bytes.Length));
            }
        }

        private void AwaitTheReset()
        {
            _isBroken = true;
            _socket.Await(SelectMode.SelectError);
        }

        private string Letters() =>
            string.Concat(Enumerable.Range(0, _random.Next(1, 50)).Select(_ => (char)_random.Next('a', 'z')));
    }
}
