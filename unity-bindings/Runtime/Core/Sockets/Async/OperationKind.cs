#nullable enable

namespace Hawser.Sockets
{
    internal enum OperationKind
    {
        Connect,
        Disconnect,
        Accept,
        Send,
        Receive,
    }
}
