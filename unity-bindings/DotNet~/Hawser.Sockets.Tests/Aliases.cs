// All that this project changes in the scenarios. A game puts the same lines at the top of its files.
global using NetworkStream = Hawser.Sockets.NetworkStream;
global using Socket = Hawser.Sockets.Socket;
global using SocketAsyncEventArgs = Hawser.Sockets.SocketAsyncEventArgs;
global using TcpClient = Hawser.Sockets.TcpClient;
global using TcpListener = Hawser.Sockets.TcpListener;
global using UdpClient = Hawser.Sockets.UdpClient;
