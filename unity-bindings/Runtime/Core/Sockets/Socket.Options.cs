#nullable enable

using System;
using System.Net;
using System.Net.Sockets;
using System.Runtime.InteropServices;
using Hawser.Interop;
using static Hawser.Interop.NativeMethods;
using Level = System.Net.Sockets.SocketOptionLevel;
using Name = System.Net.Sockets.SocketOptionName;

namespace Hawser.Sockets
{
    public partial class Socket
    {
        // Numbers that .NET Standard has no names for.
        private const Name TcpKeepAliveTime = (Name)3;
        private const Name TcpKeepAliveRetryCount = (Name)16;
        private const Name TcpKeepAliveInterval = (Name)17;
        private const int UdpConnectionReset = unchecked((int)0x9800000C);

        private int _receiveTimeout;
        private int _sendTimeout;
        private bool _isDual;
        private bool _isExclusive;

        public int ReceiveTimeout
        {
            get => Get(Level.Socket, Name.ReceiveTimeout);
            set => SetSocketOption(Level.Socket, Name.ReceiveTimeout, AtLeast(-1, value));
        }

        public int SendTimeout
        {
            get => Get(Level.Socket, Name.SendTimeout);
            set => SetSocketOption(Level.Socket, Name.SendTimeout, AtLeast(-1, value));
        }

        public int ReceiveBufferSize
        {
            get => Get(Level.Socket, Name.ReceiveBuffer);
            set => SetSocketOption(Level.Socket, Name.ReceiveBuffer, AtLeast(0, value));
        }

        public int SendBufferSize
        {
            get => Get(Level.Socket, Name.SendBuffer);
            set => SetSocketOption(Level.Socket, Name.SendBuffer, AtLeast(0, value));
        }

        public bool NoDelay
        {
            get => Only(SocketType.Stream).Get(Level.Tcp, Name.NoDelay) != 0;
            set => Only(SocketType.Stream).SetSocketOption(Level.Tcp, Name.NoDelay, value);
        }

        public bool EnableBroadcast
        {
            get => Only(SocketType.Dgram).Get(Level.Socket, Name.Broadcast) != 0;
            set => Only(SocketType.Dgram).SetSocketOption(Level.Socket, Name.Broadcast, value);
        }

        public bool MulticastLoopback
        {
            get => Only(SocketType.Dgram).Get(IPLevel, Name.MulticastLoopback) != 0;
            set => Only(SocketType.Dgram).SetSocketOption(IPLevel, Name.MulticastLoopback, value);
        }

        public bool DontFragment
        {
            get => Get(Level.IP, Name.DontFragment) != 0;
            set => SetSocketOption(Level.IP, Name.DontFragment, value);
        }

        public short Ttl
        {
            get => (short)Get(IPLevel, Name.IpTimeToLive);
            set => SetSocketOption(
                IPLevel,
                Name.IpTimeToLive,
                value is >= 0 and <= byte.MaxValue ? value : throw new ArgumentOutOfRangeException(nameof(value)));
        }

        public bool DualMode
        {
            get => Get(V6Level, Name.IPv6Only) == 0;
            set => SetSocketOption(V6Level, Name.IPv6Only, !value);
        }

        public bool ExclusiveAddressUse
        {
            get => Get(Level.Socket, Name.ExclusiveAddressUse) != 0;
            set => SetSocketOption(
                Level.Socket,
                Name.ExclusiveAddressUse,
                IsBound ? throw new InvalidOperationException("The socket is bound already.") : value);
        }

        public LingerOption LingerState
        {
            get => (LingerOption)GetSocketOption(Level.Socket, Name.Linger);
            set => SetSocketOption(Level.Socket, Name.Linger, value);
        }

        internal Level IPLevel => IsV6 ? Level.IPv6 : Level.IP;

        private Level V6Level => IsV6 ? Level.IPv6 : throw new NotSupportedException("The socket is not for IPv6.");

        public object GetSocketOption(Level optionLevel, Name optionName)
        {
            int value = Get(optionLevel, optionName);
            return IsLinger(optionLevel, optionName) ? new LingerOption(value >= 0, Math.Max(value, 0)) : (object)value;
        }

        public void GetSocketOption(Level optionLevel, Name optionName, byte[] optionValue)
        {
            int value = Get(optionLevel, optionName);
            RequireNumber(optionLevel, optionName, optionValue);
            BitConverter.TryWriteBytes(optionValue, value);
        }

        public byte[] GetSocketOption(Level optionLevel, Name optionName, int optionLength)
        {
            var value = new byte[Math.Min(optionLength, sizeof(int))];
            GetSocketOption(optionLevel, optionName, value);
            return value;
        }

        public void SetSocketOption(Level optionLevel, Name optionName, bool optionValue) =>
            SetSocketOption(optionLevel, optionName, optionValue ? 1 : 0);

        public void SetSocketOption(Level optionLevel, Name optionName, byte[] optionValue)
        {
            RequireNumber(optionLevel, optionName, optionValue);
            SetSocketOption(optionLevel, optionName, BitConverter.ToInt32(optionValue, 0));
        }

        public void SetSocketOption(Level optionLevel, Name optionName, object optionValue)
        {
            Native.ThrowIfDisposed();
            bool isMember = optionName == Name.AddMembership;
            switch (optionLevel, optionName, Check.NotNull(optionValue, nameof(optionValue)))
            {
                case (Level.Socket, Name.Linger, LingerOption linger):
                    Native.SetOption(HAWSER_SOCKET_OPTION_LINGER, linger.Enabled ? linger.LingerTime : -1);
                    break;
                case (Level.IP, Name.AddMembership or Name.DropMembership, MulticastOption option):
                    IPAddress local = option.LocalAddress
                        ?? (option.InterfaceIndex == 0 ? IPAddress.Any : throw NotOffered("an IPv4 interface index"));
                    Native.SetMembership(
                        HawserSocketAddress.From(option.Group, 0, asV6: false),
                        HawserSocketAddress.From(local, 0, asV6: false),
                        isMember);
                    break;
                case (Level.IPv6, Name.AddMembership or Name.DropMembership, IPv6MulticastOption option):
                    var group = HawserSocketAddress.From(option.Group, 0, asV6: true);
                    group.scope = (uint)option.InterfaceIndex;
                    Native.SetMembership(group, default, isMember);
                    break;
                default:
                    throw new ArgumentException($"This is no value for {optionName}.", nameof(optionValue));
            }
        }

        public void SetSocketOption(Level optionLevel, Name optionName, int optionValue)
        {
            Native.ThrowIfDisposed();
            switch (optionLevel, optionName)
            {
                case (Level.Socket, Name.ReceiveTimeout):
                    _receiveTimeout = Math.Max(optionValue, 0);
                    break;
                case (Level.Socket, Name.SendTimeout):
                    _sendTimeout = Math.Max(optionValue, 0);
                    break;
                case (Level.Socket, Name.DontLinger):
                    Native.SetOption(HAWSER_SOCKET_OPTION_LINGER, optionValue != 0 ? -1 : LingerState.LingerTime);
                    break;
                case (Level.Socket, Name.ExclusiveAddressUse)
                    when optionValue != 0 && RuntimeInformation.IsOSPlatform(OSPlatform.Windows):
                    throw NotOffered("ExclusiveAddressUse on Windows");
                case (Level.Socket, Name.ExclusiveAddressUse):
                    _isExclusive = optionValue != 0;
                    if (_isExclusive)
                    {
                        Native.SetOption(HAWSER_SOCKET_OPTION_REUSE_ADDRESS, 0);
                    }

                    break;
                case (Level.Socket, Name.SendBuffer or Name.ReceiveBuffer)
                    when RuntimeInformation.IsOSPlatform(OSPlatform.Linux):
                    // Linux doubles what it is given, and Mono makes up for that.
                    Native.SetOption(NativeOption(optionLevel, optionName), optionValue / 2);
                    break;
                case (Level.IP, Name.DontFragment) when optionValue == 0:
                    break;
                case (Level.IPv6, Name.IPv6Only):
                    Native.SetOption(HAWSER_SOCKET_OPTION_V6_ONLY, optionValue);
                    _isDual = optionValue == 0;
                    break;
                default:
                    Native.SetOption(NativeOption(optionLevel, optionName), optionValue);
                    break;
            }
        }

        public int IOControl(IOControlCode ioControlCode, byte[]? optionInValue, byte[]? optionOutValue) =>
            IOControl(unchecked((int)ioControlCode), optionInValue, optionOutValue);

        public int IOControl(int ioControlCode, byte[]? optionInValue, byte[]? optionOutValue)
        {
            Native.ThrowIfDisposed();
            switch (ioControlCode)
            {
                case (int)IOControlCode.DataToRead:
                    return BitConverter.TryWriteBytes(optionOutValue, Available) ? sizeof(int) : throw TooShort();
                case unchecked((int)IOControlCode.KeepAliveValues):
                    SetKeepAlive(MemoryMarshal.Cast<byte, uint>(optionInValue.AsSpan()));
                    return 0;
                case UdpConnectionReset when !Native.IsStream:
                    // Games pass one byte as often as four.
                    Native.IgnoresResets = optionInValue is { Length: > 0 }
                        ? Array.TrueForAll(optionInValue, part => part == 0)
                        : throw TooShort();
                    return 0;
                case unchecked((int)IOControlCode.NonBlockingIO):
                    throw new InvalidOperationException("Use the Blocking property instead.");
                default:
                    throw SocketErrors.For(
                        SocketError.OperationNotSupported, $"Hawser does not offer control code 0x{ioControlCode:X8}");
            }
        }

        private static int AtLeast(int least, int value) =>
            value >= least ? value : throw new ArgumentOutOfRangeException(nameof(value));

        private static bool IsLinger(Level level, Name name) => level == Level.Socket && name == Name.Linger;

        private static SocketException TooShort() => SocketErrors.For(SocketError.Fault, "the value is too short");

        private static SocketException NotOffered(string what) =>
            SocketErrors.For(SocketError.ProtocolOption, $"Hawser does not offer {what}");

        private static void RequireNumber(Level level, Name name, byte[]? value)
        {
            if (IsLinger(level, name) || value is not { Length: >= sizeof(int) })
            {
                throw IsLinger(level, name) ? NotOffered("Linger as bytes; use LingerState") : TooShort();
            }
        }

        private static uint NativeOption(Level level, Name name) => (level, name) switch
        {
            (Level.Socket, Name.KeepAlive) => HAWSER_SOCKET_OPTION_KEEP_ALIVE,
            (Level.Socket, Name.ReuseAddress) => HAWSER_SOCKET_OPTION_REUSE_ADDRESS,
            (Level.Socket, Name.Broadcast) => HAWSER_SOCKET_OPTION_BROADCAST,
            (Level.Socket, Name.SendBuffer) => HAWSER_SOCKET_OPTION_SEND_BUFFER,
            (Level.Socket, Name.ReceiveBuffer) => HAWSER_SOCKET_OPTION_RECEIVE_BUFFER,
            (Level.Tcp, Name.NoDelay) => HAWSER_SOCKET_OPTION_NO_DELAY,
            (Level.Tcp, TcpKeepAliveTime) => HAWSER_SOCKET_OPTION_KEEP_ALIVE_TIME,
            (Level.Tcp, TcpKeepAliveInterval) => HAWSER_SOCKET_OPTION_KEEP_ALIVE_INTERVAL,
            (Level.Tcp, TcpKeepAliveRetryCount) => HAWSER_SOCKET_OPTION_KEEP_ALIVE_RETRIES,
            (Level.IP, Name.TypeOfService) => HAWSER_SOCKET_OPTION_TYPE_OF_SERVICE,
            (Level.IPv6, Name.IPv6Only) => HAWSER_SOCKET_OPTION_V6_ONLY,
            (Level.IPv6, Name.HopLimit) or (Level.IP or Level.IPv6, Name.IpTimeToLive) => HAWSER_SOCKET_OPTION_TTL,
            (Level.IP or Level.IPv6, Name.MulticastTimeToLive) => HAWSER_SOCKET_OPTION_MULTICAST_TTL,
            (Level.IP or Level.IPv6, Name.MulticastLoopback) => HAWSER_SOCKET_OPTION_MULTICAST_LOOPBACK,
            _ => throw NotOffered($"option {(int)name} ({name}) at level {level}"),
        };

        private Socket Only(SocketType type)
        {
            Live.ThrowIfFailed(SocketType == type ? SocketError.Success : SocketError.ProtocolOption);
            return this;
        }

        private int Get(Level level, Name name)
        {
            Native.ThrowIfDisposed();
            return (level, name) switch
            {
                (Level.Socket, Name.ReceiveTimeout) => _receiveTimeout,
                (Level.Socket, Name.SendTimeout) => _sendTimeout,
                (Level.Socket, Name.Type) => (int)SocketType,
                (Level.Socket, Name.AcceptConnection) => _isListening ? 1 : 0,
                (Level.Socket, Name.ExclusiveAddressUse) => _isExclusive ? 1 : 0,
                (Level.Socket, Name.Linger) => Native.GetOption(HAWSER_SOCKET_OPTION_LINGER),
                (Level.Socket, Name.DontLinger) => LingerState.Enabled ? 0 : 1,
                (Level.Socket, Name.Error) => (int)Native.TakeError(),
                (Level.IP, Name.DontFragment) => 0,
                _ => Native.GetOption(NativeOption(level, name)),
            };
        }

        // On or off, then the time and the interval in milliseconds.
        private void SetKeepAlive(ReadOnlySpan<uint> values)
        {
            if (values.Length < 3)
            {
                throw TooShort();
            }

            if (values[0] != 0)
            {
                Native.SetOption(HAWSER_SOCKET_OPTION_KEEP_ALIVE_TIME, Seconds(values[1]));
                Native.SetOption(HAWSER_SOCKET_OPTION_KEEP_ALIVE_INTERVAL, Seconds(values[2]));
            }

            Native.SetOption(HAWSER_SOCKET_OPTION_KEEP_ALIVE, values[0] != 0 ? 1 : 0);

            static int Seconds(uint milliseconds) => (int)Math.Max(1, (milliseconds + 999L) / 1000);
        }
    }
}
