// Hawser: encrypted reliable UDP for games. MIT OR Apache-2.0.
//
// Generated from src/ffi by `cargo xtask generate`. Do not edit.
//
// These rules hold for every call:
//
// - A pointer must be valid for the size given, or else for its type, until the call returns.
//   It must not be NULL unless the call says so. A pointer to no bytes may be NULL.
// - Text that you pass is NUL-terminated UTF-8.
// - You own every buffer. The library keeps no pointer of yours and gives you none of its own.
// - There are no callbacks. What happens is reported by `hawser_poll_received`.
// - Any call may be made from any thread, also while another thread destroys the handle.
//   Only the calls that close or destroy wait on the network.
// - A call that returns a `HawserStatus` can fail with `HAWSER_ERR_INVALID_ARGUMENT` or
//   `HAWSER_ERR_PANIC`, and with `HAWSER_ERR_INVALID_HANDLE` if it takes a handle. Its comment names
//   what else to expect. Treat any negative status as a failure; `hawser_last_error` explains it.
// - `HawserMessage` and `HawserEvent` never change size, and grow into their reserved bytes, which
//   must be zero. The other structs grow at the end and are passed with their size, so a program
//   keeps working with a newer library. Ignore event kinds that you don't know.

#ifndef HAWSER_H
#define HAWSER_H

#include <stdint.h>

/// What `hawser_abi_version` returns for a library built with this header.
#define HAWSER_ABI_VERSION 2

/// The number of channels on a native connection.
#define HAWSER_CHANNELS 32

/// The size of every key, in bytes.
#define HAWSER_KEY_SIZE 32

/// The largest connect payload, in bytes.
#define HAWSER_MAX_CONNECT_PAYLOAD_SIZE 512

/// The most bytes of the game's own data in a token.
#define HAWSER_MAX_TOKEN_DATA_SIZE 256

/// A buffer of this many bytes holds any token.
#define HAWSER_MAX_TOKEN_SIZE 512

/// The longest text that a disconnect can carry, in bytes.
#define HAWSER_MAX_DISCONNECT_TEXT_SIZE 256

/// The status says all there is to say.
#define HAWSER_CAUSE_OTHER 0

/// A required pointer was null.
#define HAWSER_CAUSE_NULL_POINTER 1

/// A field held a value that no constant names, or a reserved field was not zero.
#define HAWSER_CAUSE_UNKNOWN_CONSTANT 2

/// A struct's size was not one that it can have.
#define HAWSER_CAUSE_STRUCT_SIZE 3

/// Text was not UTF-8.
#define HAWSER_CAUSE_NOT_UTF8 4

/// The port is in use.
#define HAWSER_CAUSE_ADDRESS_IN_USE 5

/// The bytes are some other file, or too few to be a replay.
#define HAWSER_CAUSE_NOT_A_REPLAY 6

/// The replay was written by a later release.
#define HAWSER_CAUSE_NEWER_REPLAY 7

/// The replay has been changed since it was written.
#define HAWSER_CAUSE_DAMAGED_REPLAY 8

/// Hawser's own encrypted wire.
#define HAWSER_WIRE_NATIVE 0

/// UDP with a 14-byte ack header.
#define HAWSER_WIRE_ACK_UDP 1

/// Length-prefixed commands over TCP.
#define HAWSER_WIRE_COMMAND_TCP 2

/// One command in each datagram.
#define HAWSER_WIRE_COMMAND_UDP 3

/// Plain datagrams with a ping.
#define HAWSER_WIRE_DATAGRAM 4

/// The native wire with frame sync on top. Its last channel is not the game's.
#define HAWSER_WIRE_LOCKSTEP 5

/// A TCP stream with the game's own framing.
#define HAWSER_WIRE_STREAM 6

/// A message is whatever one read brought, and a send adds nothing.
#define HAWSER_FRAMING_NONE 0

/// Each frame says how long it is.
#define HAWSER_FRAMING_LENGTH_FIELD 1

/// Each message is followed by a delimiter, and cannot hold it.
#define HAWSER_FRAMING_DELIMITER 2

/// AES-256-GCM if both ends have it in hardware, else ChaCha20-Poly1305.
#define HAWSER_CIPHER_AUTO 0

/// Always ChaCha20-Poly1305.
#define HAWSER_CIPHER_CHACHA20_POLY1305 1

/// Small reliable messages get copies, and unreliable messages of several packets get repair
/// packets, in step with the measured loss. A clean link gets neither.
#define HAWSER_REDUNDANCY_AUTO 0

/// No copies and no repair. A reliable message is sent again only once its loss is noticed.
#define HAWSER_REDUNDANCY_OFF 1

/// As `HAWSER_REDUNDANCY_AUTO`, but two copies and some repair even on a clean link.
#define HAWSER_REDUNDANCY_ALWAYS 2

/// A server listens on UDP and TCP, on one port number. A client uses UDP whenever that works, and
/// a WebSocket while it does not.
#define HAWSER_CARRIER_CHOICE_AUTO 0

/// UDP only.
#define HAWSER_CARRIER_CHOICE_UDP 1

/// A WebSocket only.
#define HAWSER_CARRIER_CHOICE_WEB_SOCKET 2

/// As `HAWSER_CARRIER_CHOICE_AUTO`, but a client uses a WebSocket if it can, and changes carrier
/// only if its own fails.
#define HAWSER_CARRIER_CHOICE_WEB_SOCKET_FIRST 3

/// A peer's packets travel as UDP datagrams.
#define HAWSER_CARRIER_UDP 0

/// A peer's packets travel in a WebSocket over TCP.
#define HAWSER_CARRIER_WEB_SOCKET 1

/// A peer's packets travel in a plain TCP stream, on the wires that speak it.
#define HAWSER_CARRIER_TCP 2

/// A peer's packets are forwarded by a relay.
#define HAWSER_CARRIER_RELAY 3

/// The endpoint's `default_delivery`. Unless that is changed, it is reliable and ordered on the
/// native wire and TCP, else unreliable.
#define HAWSER_DELIVERY_DEFAULT 0

/// Exactly once, in the order sent on its channel.
#define HAWSER_DELIVERY_RELIABLE_ORDERED 1

/// Exactly once, as soon as it is whole.
#define HAWSER_DELIVERY_RELIABLE_UNORDERED 2

/// At most once, in any order.
#define HAWSER_DELIVERY_UNRELIABLE 3

/// At most once, and never after a newer sequenced message on its channel.
#define HAWSER_DELIVERY_UNRELIABLE_SEQUENCED 4

/// A connection was made. On a server the payload is the client's connect payload.
#define HAWSER_EVENT_CONNECTED 1

/// A connection ended or a connect failed. The payload is UTF-8 that a player could be shown.
#define HAWSER_EVENT_DISCONNECTED 2

/// A message arrived. The payload is its body.
#define HAWSER_EVENT_MESSAGE 3

/// The message with this receipt is in the peer's receive queue.
#define HAWSER_EVENT_DELIVERED 4

/// The message with this receipt was not confirmed, and will not be sent again. The ack wire
/// reports this for messages without a receipt too.
#define HAWSER_EVENT_LOST 5

/// A silent peer has been heard again, or a client has reconnected. Then `msg_id` is
/// `HAWSER_RECONNECT`: the server sees a new peer, and messages may have been lost.
#define HAWSER_EVENT_AVAILABLE 6

/// The peer has gone silent, or a client is reconnecting for the reason given. Then `msg_id` is
/// `HAWSER_RECONNECT`. When a silence ends in a lost connection, it comes for both.
#define HAWSER_EVENT_UNAVAILABLE 7

/// The ack wire's link is good again. `tag` is the suggested number of sends a second.
#define HAWSER_EVENT_LINK_GOOD 8

/// The ack wire's link has gone bad. `tag` is the suggested number of sends a second.
#define HAWSER_EVENT_LINK_BAD 9

/// A match has started, or this client has joined one that had.
/// Read the payload with `hawser_read_match`.
#define HAWSER_EVENT_MATCH_STARTED 10

/// The next frame of a match. The tag is its number.
/// Read the payload with `hawser_read_frame`.
#define HAWSER_EVENT_FRAME 11

/// An input came too late. The tag is its number, counting from 1 on this connection.
#define HAWSER_EVENT_INPUT_DROPPED 12

/// The players' checksums differ.
/// Read the payload with `hawser_read_match`.
#define HAWSER_EVENT_DESYNC 13

/// A match has ended. A client has had its last frame.
/// Read the payload with `hawser_read_match`.
#define HAWSER_EVENT_MATCH_ENDED 14

/// On a host, the first token for a room has come.
/// Read the payload with `hawser_read_match`.
#define HAWSER_EVENT_ROOM_OPENED 15

/// On a host, the peer has taken a seat or begun to watch.
/// Read the payload with `hawser_read_match`.
#define HAWSER_EVENT_ROOM_JOINED 16

/// On a host, a room has been freed.
/// Read the payload with `hawser_read_match`.
#define HAWSER_EVENT_ROOM_CLOSED 17

/// On a host, a match's replay is complete.
/// Read the payload with `hawser_read_match`.
#define HAWSER_EVENT_RECORDING_SAVED 18

/// On a host, a replay could not be written any further. The match goes on.
/// Read the payload with `hawser_read_match`.
#define HAWSER_EVENT_RECORDING_FAILED 19

/// On a server with `requires_approval`, a newcomer waits for `hawser_accept` or `hawser_refuse`.
/// The payload is its connect payload, and `hawser_peer_info` describes it.
#define HAWSER_EVENT_CONNECT_REQUEST 20

/// A request has ended without a connection. The reason, `tag` and payload are as for a disconnect.
#define HAWSER_EVENT_REQUEST_ENDED 21

/// A server could not have the TCP port of its UDP port's number, so it lacks the WebSocket
/// carrier there. The peer is 0, and the payload is UTF-8 that says why.
#define HAWSER_EVENT_UDP_ONLY 22

/// A client that is reconnecting has spent its token, and waits for `hawser_renew_token`.
#define HAWSER_EVENT_TOKEN_NEEDED 23

/// A send queue has shrunk to the size given to `hawser_watch_queue`.
#define HAWSER_EVENT_DRAINED 24

/// With `half_open`, the peer has sent its last message. It can be sent to until `hawser_finish`.
#define HAWSER_EVENT_PEER_FINISHED 25

/// A host is registered on its relay, for the first time or again. The peer is 0, and the payload
/// is its code as ASCII, which is nearly always the one that it had.
#define HAWSER_EVENT_RELAY_OPENED 26

/// A host is not registered on its relay. The peer is 0, and the reason and the payload are as for
/// a disconnect. `tag` is 1 if it goes on trying, and 0 if it has given up.
#define HAWSER_EVENT_RELAY_LOST 27

/// A room that waits for its match has changed, or this client has entered one. Read the payload
/// with `hawser_read_match`.
#define HAWSER_EVENT_ROSTER 28

/// A player has sent a message within its room. `tag` is its seat, and the payload the message.
/// `msg_id` is 1 if it was for chosen seats, and 0 if for everyone.
#define HAWSER_EVENT_ROOM_MESSAGE 29

/// The `msg_id` of a `HAWSER_EVENT_UNAVAILABLE` or a `HAWSER_EVENT_AVAILABLE` that is about a lost
/// connection, and not about a silence.
#define HAWSER_RECONNECT 1

/// The event is not a disconnect.
#define HAWSER_REASON_NONE 0

/// The connection was closed.
#define HAWSER_REASON_CLOSED 1

/// The other side closed the connection.
#define HAWSER_REASON_CLOSED_BY_PEER 2

/// The other side shut down.
#define HAWSER_REASON_PEER_SHUT_DOWN 3

/// The other side stopped answering.
#define HAWSER_REASON_TIMEOUT 4

/// The server never answered. It may be down, or a firewall may be blocking it.
#define HAWSER_REASON_NO_ANSWER 5

/// The server answered, but the connection could not be completed in time.
#define HAWSER_REASON_HANDSHAKE_TIMEOUT 6

/// The server's name could not be resolved.
#define HAWSER_REASON_NAME_NOT_RESOLVED 7

/// The server is full.
#define HAWSER_REASON_SERVER_FULL 8

/// The server uses another version of the network protocol.
#define HAWSER_REASON_VERSION_MISMATCH 9

/// The server is not the one that was expected: it has another key.
#define HAWSER_REASON_SERVER_KEY_MISMATCH 10

/// The server only admits players who have a connect token.
#define HAWSER_REASON_TOKEN_REQUIRED 11

/// The server does not recognise the connect token.
#define HAWSER_REASON_TOKEN_INVALID 12

/// The connect token has expired.
#define HAWSER_REASON_TOKEN_EXPIRED 13

/// The connect token has already been used.
#define HAWSER_REASON_TOKEN_USED 14

/// The connect token is for another server.
#define HAWSER_REASON_TOKEN_WRONG_SERVER 15

/// The same player connected from somewhere else.
#define HAWSER_REASON_REPLACED 16

/// One side broke the network protocol.
#define HAWSER_REASON_PROTOCOL_ERROR 17

/// A message was larger than its receiver allows.
#define HAWSER_REASON_MESSAGE_TOO_LARGE 18

/// The connection held too much data when memory ran short.
#define HAWSER_REASON_MEMORY_LIMIT 19

/// The connection was closed before its last messages could be delivered.
#define HAWSER_REASON_UNDELIVERED 20

/// The network could not be used.
#define HAWSER_REASON_SOCKET_ERROR 21

/// The network library hit an internal error.
#define HAWSER_REASON_INTERNAL_ERROR 22

/// The server refused the connection. It may not be running.
#define HAWSER_REASON_REFUSED 23

/// The connection was broken off.
#define HAWSER_REASON_RESET 24

/// The connection was never used, or not for a long time.
#define HAWSER_REASON_IDLE 25

/// The connection is too slow.
#define HAWSER_REASON_HIGH_RTT 26

/// The connection loses too many packets.
#define HAWSER_REASON_HIGH_LOSS 27

/// The connect token does not give a valid place in the room.
#define HAWSER_REASON_BAD_SEAT 28

/// The seat belongs to another player.
#define HAWSER_REASON_SEAT_TAKEN 29

/// The match is over.
#define HAWSER_REASON_MATCH_OVER 30

/// The server is not taking new matches.
#define HAWSER_REASON_NO_NEW_MATCHES 31

/// An input was larger than the match allows.
#define HAWSER_REASON_INPUT_TOO_LARGE 32

/// Inputs were sent faster than the match allows.
#define HAWSER_REASON_INPUT_FLOOD 33

/// The client claimed a frame that it had not been sent.
#define HAWSER_REASON_FUTURE_FRAME 34

/// The server has too many connections from this address.
#define HAWSER_REASON_TOO_MANY_FROM_ADDRESS 35

/// The server's game refused the newcomer. The event has its code and text.
#define HAWSER_REASON_DENIED 36

/// The server did not decide in time whether to admit the player.
#define HAWSER_REASON_APPROVAL_TIMEOUT 37

/// The server has a public address, and the connect had neither its key nor a token. Nothing was sent.
#define HAWSER_REASON_SERVER_UNVERIFIED 38

/// The server has restarted with the same key, and has proved so.
#define HAWSER_REASON_SERVER_RESTARTED 39

/// A web page was turned away for its origin. Only `hawser_refusals` reports it.
#define HAWSER_REASON_ORIGIN_REFUSED 40

/// A request came through a proxy that is not trusted, or that gave no valid address. Only
/// `hawser_refusals` reports it.
#define HAWSER_REASON_PROXY_NOT_TRUSTED 41

/// No game has that code. It may be mistyped, or the game may be over.
#define HAWSER_REASON_UNKNOWN_CODE 42

/// The game has as many players as the relay allows.
#define HAWSER_REASON_ROOM_FULL 43

/// The relay could not be reached. It may be down.
#define HAWSER_REASON_RELAY_UNREACHABLE 44

/// Too many wrong codes have been tried from this address.
#define HAWSER_REASON_TOO_MANY_GUESSES 45

/// Far more data was sent than the relay allows.
#define HAWSER_REASON_RATE_EXCEEDED 46

/// The most bytes that `hawser_publish_status` takes.
#define HAWSER_MAX_STATUS_SIZE 512

/// The most seats in a room. A set of seats is a `uint64_t` with bit n for seat n.
#define HAWSER_MAX_SEATS 64

/// The seat of a spectator.
#define HAWSER_NO_SEAT 255

/// An array of this many inputs holds those of any frame.
#define HAWSER_MAX_FRAME_INPUTS 1024

/// The most bytes of a room's own data.
#define HAWSER_MAX_ROOM_DATA_SIZE 512

/// The most bytes of a seat's own data.
#define HAWSER_MAX_SEAT_DATA_SIZE 256

/// The most bytes of both together in a pass.
#define HAWSER_MAX_PASS_DATA_SIZE 190

/// The most bytes of a message within a room.
#define HAWSER_MAX_ROOM_MESSAGE_SIZE 1024

/// The most bytes of a match's result.
#define HAWSER_MAX_RESULT_SIZE 512

/// The `service` of requests to a lobby and of its replies.
#define HAWSER_LOBBY_SERVICE 19539

/// It joins the open frame. Every input is applied exactly once and in order.
#define HAWSER_LATE_POLICY_NEXT 0

/// It is discarded, and its sender is told. Clients aim far enough ahead that this is rare.
#define HAWSER_LATE_POLICY_DROP 1

/// The event is not the end of a match.
#define HAWSER_MATCH_END_NONE 0

/// It reached its `max_frames`.
#define HAWSER_MATCH_END_FINISHED 1

/// The host ended it.
#define HAWSER_MATCH_END_ENDED_BY_HOST 2

/// No player was connected for the host's `empty_timeout`.
#define HAWSER_MATCH_END_ABANDONED 3

/// Its history reached the host's `max_history_size`.
#define HAWSER_MATCH_END_HISTORY_FULL 4

/// The host shut down.
#define HAWSER_MATCH_END_SHUT_DOWN 5

/// Its replay stops before the end, as after a crash.
#define HAWSER_MATCH_END_CUT_SHORT 6

/// A majority of the players reported one result, which is the first claim.
#define HAWSER_MATCH_END_AGREED 7

/// The players reported results, and none had a majority.
#define HAWSER_MATCH_END_DISPUTED 8

/// Make a room, and take its first seat.
#define HAWSER_LOBBY_ACTION_CREATE 1

/// Take the next free seat of a room whose match has not started.
#define HAWSER_LOBBY_ACTION_JOIN 2

/// Join the room, or create it if there is none.
#define HAWSER_LOBBY_ACTION_JOIN_OR_CREATE 3

/// Be a spectator, at any time.
#define HAWSER_LOBBY_ACTION_WATCH 4

/// Get a fresh token for a seat, by showing its secret.
#define HAWSER_LOBBY_ACTION_REJOIN 5

/// Start the match with the players that are there, by showing a seat's secret.
#define HAWSER_LOBBY_ACTION_START 6

/// Give up a seat, by showing its secret. Its player is disconnected.
#define HAWSER_LOBBY_ACTION_LEAVE 7

/// Get a page of the listed rooms whose names start with `room_name`, which may be empty.
#define HAWSER_LOBBY_ACTION_LIST 8

/// The lobby did what was asked.
#define HAWSER_LOBBY_REFUSAL_NONE 0

/// The request was malformed, or the cause is one that this release doesn't know.
#define HAWSER_LOBBY_REFUSAL_BAD_REQUEST 1

/// No room has that name.
#define HAWSER_LOBBY_REFUSAL_NO_SUCH_ROOM 2

/// A room has that name already.
#define HAWSER_LOBBY_REFUSAL_NAME_TAKEN 3

/// Every seat has been given out.
#define HAWSER_LOBBY_REFUSAL_ROOM_FULL 4

/// New players are too late.
#define HAWSER_LOBBY_REFUSAL_ALREADY_STARTED 5

/// No seat of the room has that secret.
#define HAWSER_LOBBY_REFUSAL_WRONG_SECRET 6

/// A start was asked for before any player had connected.
#define HAWSER_LOBBY_REFUSAL_NOBODY_THERE 7

/// The server has as many rooms as it allows.
#define HAWSER_LOBBY_REFUSAL_SERVER_FULL 8

/// The server is winding down.
#define HAWSER_LOBBY_REFUSAL_NO_NEW_MATCHES 9

/// The visitor's address has its share of the rooms, or of the seats that nobody has entered.
#define HAWSER_LOBBY_REFUSAL_TOO_MANY_ROOMS 10

/// A start was asked for in a room that waits for a player to be ready.
#define HAWSER_LOBBY_REFUSAL_NOT_READY 11

/// A start was asked for in a listed room, by another than its leader.
#define HAWSER_LOBBY_REFUSAL_NOT_LEADER 12

/// 1 to send small writes at once. A gateway's connection always does.
#define HAWSER_SOCKET_OPTION_NO_DELAY 0

/// 1 to probe a quiet connection. A gateway's connection always does, by its endpoint's settings.
#define HAWSER_SOCKET_OPTION_KEEP_ALIVE 1

/// The seconds of quiet before the first probe.
#define HAWSER_SOCKET_OPTION_KEEP_ALIVE_TIME 2

/// The seconds between probes.
#define HAWSER_SOCKET_OPTION_KEEP_ALIVE_INTERVAL 3

/// How many probes may go unanswered.
#define HAWSER_SOCKET_OPTION_KEEP_ALIVE_RETRIES 4

/// 1 to share a port with other sockets that set this.
#define HAWSER_SOCKET_OPTION_REUSE_ADDRESS 5

/// 1 to allow sends to a broadcast address.
#define HAWSER_SOCKET_OPTION_BROADCAST 6

/// 0 to make a close reset the connection. With -1 or any more, what was sent is delivered after it.
#define HAWSER_SOCKET_OPTION_LINGER 7

/// The system's send buffer, in bytes.
#define HAWSER_SOCKET_OPTION_SEND_BUFFER 8

/// The system's receive buffer, in bytes.
#define HAWSER_SOCKET_OPTION_RECEIVE_BUFFER 9

/// The time to live of packets. It cannot be combined with a route.
#define HAWSER_SOCKET_OPTION_TTL 10

/// IPv4's type of service. It cannot be combined with a route.
#define HAWSER_SOCKET_OPTION_TYPE_OF_SERVICE 11

/// 0 to let an IPv6 socket use IPv4 too. It starts at 1.
#define HAWSER_SOCKET_OPTION_V6_ONLY 12

/// The time to live of multicast packets.
#define HAWSER_SOCKET_OPTION_MULTICAST_TTL 13

/// 1 to receive this machine's own multicast packets.
#define HAWSER_SOCKET_OPTION_MULTICAST_LOOPBACK 14

/// `HAWSER_OK` or a negative `HAWSER_ERR_` value.
typedef int32_t HawserStatus;

/// An endpoint's settings. Fill it with `hawser_config_init`, then change fields.
/// Sizes are in bytes.
typedef struct HawserConfig {
    /// The size of this struct. Set by `hawser_config_init`.
    uint32_t size;
    /// A `HAWSER_WIRE_` value. Set by `hawser_config_init`.
    uint32_t wire;
    /// The player's id, which a client tells the server.
    uint32_t uuid;
    /// Ack wire: the message id of our heartbeats.
    uint16_t heartbeat_msg_id;
    /// 1 to start no thread and do the I/O inside `hawser_poll_received` and `hawser_flush`.
    uint16_t threadless;
    /// The most connections at once.
    uint32_t max_peers;
    /// The largest reliable message, sent or received. At most 64 MiB.
    uint32_t max_reliable_size;
    /// The largest unreliable message, sent or received. At most 1 MiB.
    uint32_t max_unreliable_size;
    /// The largest packet to send, without IP and UDP or TCP headers.
    uint32_t max_packet_size;
    /// How much may wait for one peer, unsent or unacknowledged. When it is full, a channel that holds
    /// less than a 32nd of it can still send.
    uint32_t send_queue_size;
    /// How much from one peer may wait to be polled.
    uint32_t receive_queue_size;
    /// How much all peers may hold together. Near it, large sends are refused and senders held back.
    uint64_t memory_limit;
    /// How long a peer may be silent on the native wire, or acknowledge nothing on the ack wire, whose
    /// server then waits up to 9 s more. Over TCP, how long a client that has sent nothing is safe
    /// from losing its place to a newcomer of a full server.
    uint32_t timeout_ms;
    /// How long a connect may take, the name lookup included.
    uint32_t connect_timeout_ms;
    /// How often a quiet native connection is pinged, unless a quarter of `timeout_ms` is shorter.
    /// Over TCP, the system's keepalive time.
    uint32_t keepalive_ms;
    /// How long a disconnect, a close or a destroy keeps trying to deliver what was accepted.
    uint32_t disconnect_timeout_ms;
    /// How long a close or a destroy waits for a peer that confirms nothing. With 0 it waits for none.
    uint32_t linger_ms;
    /// How long an unreliable message may wait for a congested link before it is dropped.
    uint32_t unreliable_expiry_ms;
    /// Busy channels share the link in proportion to their priority plus one.
    uint8_t channel_priorities[32];
    /// The server's identity, from `hawser_generate_key`. If all zero, the endpoint makes one.
    uint8_t secret_key[32];
    /// Unless all zero, the server admits only clients with a token sealed by this key.
    uint8_t token_key[32];
    /// Tokens must name this number. It tells apart servers that share their keys.
    uint64_t server_id;
    /// A `HAWSER_CIPHER_` value.
    uint32_t cipher;
    /// Ack wire: the message id of the other end's heartbeats, which the game does not see.
    uint16_t peer_heartbeat_msg_id;
    /// Ack wire: 1 to send heartbeats from the start, 0 to wait for `hawser_set_heartbeats`.
    uint16_t heartbeats;
    /// A server of a UDP wire without a handshake forgets a peer after this long without traffic.
    uint32_t idle_timeout_ms;
    /// Ack wire: a heartbeat goes out after this long with nothing sent.
    uint32_t heartbeat_interval_ms;
    /// Ack wire: the same while the link is bad.
    uint32_t slow_heartbeat_interval_ms;
    /// Ack wire: how often a sweep runs, and how old an unacknowledged packet must be to be lost.
    uint32_t loss_timeout_ms;
    /// Ack wire: how often a reliable message is sent again before it is reported lost.
    uint32_t max_resends;
    /// Ack wire: the connection ends above this round trip.
    uint32_t max_rtt_ms;
    /// Ack wire: unless 0, the connection ends above this loss, in parts per million.
    uint32_t max_loss_ppm;
    /// Ack wire: the link is bad above this round trip.
    uint32_t bad_rtt_ms;
    /// Ack wire: the link is bad above this loss, in parts per million.
    uint32_t bad_loss_ppm;
    /// Ack wire: a server follows a player to a new address once the old one is quiet for this long.
    uint32_t address_hold_ms;
    /// Datagram wire: a client pings after this long with nothing received. 0 means no pings at
    /// either end, which makes it a plain UDP socket.
    uint32_t ping_interval_ms;
    /// Datagram wire: the server is unavailable once a ping has gone unanswered for this long.
    uint32_t ping_timeout_ms;
    /// How many times in a row a client tries again after a failed connect or a lost connection.
    /// 0 means never, and `UINT32_MAX` for ever.
    uint32_t reconnect_attempts;
    /// The first wait before trying again. It doubles each time.
    uint32_t reconnect_delay_ms;
    /// The longest wait. A connection that lasts this long starts the count afresh.
    uint32_t reconnect_max_delay_ms;
    /// Lockstep: the most rooms at once.
    uint32_t max_rooms;
    /// Lockstep: the most spectators in one room.
    uint32_t max_spectators;
    /// Lockstep: a match ends when its history takes this many bytes.
    uint32_t max_history_size;
    /// Lockstep: a room is freed this long after its last player has left, or its match has ended.
    uint32_t empty_timeout_ms;
    /// Lockstep: the most bytes a second of old frames to send to one client that is behind.
    uint32_t catch_up_rate;
    /// A `HAWSER_REDUNDANCY_` value.
    uint32_t redundancy;
    /// The most clients from one IPv4 address or IPv6 /64, or 0 for no limit. A /56 may have twice and
    /// a /48 four times as many, and no public origin more than three quarters of `max_peers`. Those
    /// from 127.0.0.1 and ::1 are not counted.
    uint32_t max_peers_per_address;
    /// 1 to get a `HAWSER_EVENT_CONNECT_REQUEST` for each newcomer, and admit only those accepted.
    uint16_t requires_approval;
    /// 1 to let a client of the native wire connect to a public address with neither the server's
    /// key nor a token. Anyone on the path can then pose as the server.
    uint16_t allow_unverified_server;
    /// How long a request may go unanswered before it is refused. Keep it under the clients'
    /// `connect_timeout_ms`. At most 25 s.
    uint32_t approval_timeout_ms;
    /// Lockstep: the most bytes that the histories of all matches may take together.
    uint64_t max_total_history_size;
    /// Native wire: a `HAWSER_CARRIER_CHOICE_` value.
    uint32_t carrier;
    /// Native wire: the web origins, such as `https://play.example.com`, whose pages may connect
    /// from a local address, as NUL-terminated text with commas or spaces between them. `*` allows
    /// all. Pages that are themselves local need no entry.
    uint8_t allowed_origins[1020];
    /// 1 to reconnect also when the server's game has disconnected or kicked this client. A TCP
    /// client always does, as it cannot tell that from a server that has exited.
    uint16_t reconnect_after_kick;
    /// 1 to behave like a socket with no handshake: `HAWSER_EVENT_CONNECTED` comes at once, and a
    /// first attempt that fails or a missing network raises `HAWSER_EVENT_UNAVAILABLE`.
    uint16_t reconnect_optimistic;
    /// The `HAWSER_DELIVERY_` value of a message that chooses none.
    uint32_t default_delivery;
    /// Stream wire: a `HAWSER_FRAMING_` value.
    uint32_t framing;
    /// Stream wire: 1 to get `HAWSER_EVENT_PEER_FINISHED` when a peer ends its side, and go on
    /// sending. With 0 the connection then ends, once what is queued has been written.
    uint16_t half_open;
    /// Length field: 1 if its highest byte comes first, 0 if its lowest does.
    uint16_t length_big_endian;
    /// Length field: how many bytes of the frame come before it.
    uint32_t length_offset;
    /// Length field: its own size, 1 to 4.
    uint32_t length_width;
    /// Length field: added to the length to give the number of bytes that follow the field.
    int32_t length_adjustment;
    /// Length field: how many bytes at the frame's start are not part of the message. Besides the
    /// magic number and the length they may hold a `msg_id` of 1 or 2 bytes, or a `tag` of 3 or 4.
    /// If the length is not stripped, a sender leaves room for it, and Hawser fills it in.
    uint32_t length_strip;
    /// Length field: how many bytes of `magic` count.
    uint32_t magic_size;
    /// Length field: what every frame starts with. It is checked, and written.
    uint8_t magic[8];
    /// Delimiter: how many bytes of `delimiter` count, 1 to 8.
    uint32_t delimiter_size;
    /// Delimiter: what follows each message.
    uint8_t delimiter[8];
    /// The most bytes a second to send to each peer, from 1,000 up, or 0 for no cap. Every packet
    /// with message data counts whole, without IP and UDP or TCP headers. Other packets, such as
    /// bare acks, neither count nor wait. Only the native and the lockstep wire have caps.
    uint32_t max_send_rate;
    /// The same for all peers together. Those that want more than there is get equal shares.
    uint32_t max_total_send_rate;
    /// Native wire: the reverse proxies whose `X-Forwarded-For` gives a WebSocket's real address, as
    /// NUL-terminated text with commas or spaces between them. Each is an IP address, a range such
    /// as `10.0.0.0/8`, or `localhost`.
    uint8_t trusted_proxies[1024];
    /// 1 to move a connection through a relay to a direct path, if there is one and the other end
    /// allows it too. That shows each player's IP address to the other.
    uint32_t allow_direct_paths;
    /// Lockstep: how long spectators wait for each frame, up to an hour.
    uint32_t spectator_delay_ms;
} HawserConfig;

/// Names an endpoint. Zero, a destroyed handle and a made-up one are all `HAWSER_ERR_INVALID_HANDLE`.
typedef uint64_t HawserHandle;

/// How far a search has come.
typedef struct HawserSearchState {
    /// How many servers have been found, at most 256. A server keeps its index.
    uint32_t count;
    /// 1 once nothing will change any more.
    uint32_t is_finished;
    /// Why the address that was asked gave no status, as a `HAWSER_REASON_` value, or else 0.
    uint32_t reason;
    /// The same as NUL-terminated UTF-8 that a player could be shown.
    uint8_t text[256];
} HawserSearchState;

/// A server's answer. Nothing proves any of it: whoever sees the query can answer.
typedef struct HawserServerStatus {
    /// How many peers it has.
    uint32_t players;
    /// Its `max_peers`.
    uint32_t max_players;
    /// The shortest round trip that was measured.
    uint32_t round_trip_us;
    /// How many bytes of `data` are used.
    uint32_t data_length;
    /// The key that it claims.
    uint8_t key[32];
    /// `ip:port#KEY` for `hawser_connect`, NUL-terminated.
    uint8_t address[160];
    /// What its game has published.
    uint8_t data[512];
} HawserServerStatus;

/// The reliable messages that a closing endpoint gave up on. Some may have arrived all the same.
typedef struct HawserAbandoned {
    /// How many were accepted and never confirmed.
    uint64_t messages;
    /// How many of their bytes were still waiting, headers included.
    uint64_t bytes;
} HawserAbandoned;

/// Names one connection of one endpoint. Peers count up from 1 and fit an `int32_t`.
typedef uint32_t HawserPeer;

/// How far a reliable message of 4,096 bytes or more has got. It is all zero if there is none.
typedef struct HawserProgress {
    /// The bytes from the body's start that have arrived with no gap, as far as this end knows.
    uint32_t done;
    /// The size of the body.
    uint32_t total;
    /// The message's label.
    uint16_t service;
    /// The message's label.
    uint16_t msg_id;
    /// The message's label.
    uint32_t tag;
    /// The `HAWSER_DELIVERY_` value that it travels with.
    uint32_t delivery;
} HawserProgress;

/// What a connect token says.
typedef struct HawserTokenRequest {
    /// The secret that the server has as its `token_key`.
    uint8_t token_key[32];
    /// The server's public key.
    uint8_t server_key[32];
    /// The player. A second connection with the same id replaces the first.
    uint64_t player_id;
    /// The server's `server_id`.
    uint64_t server_id;
    /// How long the token can be used to connect, from 1 second to a week.
    uint32_t lifetime_seconds;
    /// Must be zero.
    uint32_t reserved;
} HawserTokenRequest;

/// A bad network to simulate. Each figure applies to each direction separately, so the round trip
/// grows by twice `delay_ms`. Zero it, then set what you want. A million parts per million is all.
typedef struct HawserLink {
    /// The same seed makes the same choices for the same packets.
    uint64_t seed;
    /// Delay added to every packet.
    uint32_t delay_ms;
    /// Up to this much more delay, at random. It does not reorder packets.
    uint32_t jitter_ms;
    /// The chance that a packet is lost, in parts per million.
    uint32_t loss_ppm;
    /// The chance that a packet arrives twice, in parts per million.
    uint32_t duplicate_ppm;
    /// The chance that a packet is held back and overtaken, in parts per million.
    uint32_t reorder_ppm;
    /// The longest that such a packet is held back. 0 means 20 ms.
    uint32_t reorder_delay_ms;
    /// The share of the time in which nothing gets through, in parts per million.
    uint32_t outage_ppm;
    /// The mean length of one outage. 0 means 100 ms.
    uint32_t outage_ms;
    /// The link's rate in kilobits per second, IP and UDP headers included. 0 means no limit.
    uint32_t rate_kbps;
    /// How long a packet may queue for that rate before it is dropped. 0 means 100 ms.
    uint32_t queue_ms;
    /// Larger UDP payloads vanish. 0 means no limit.
    uint32_t max_packet_size;
    /// Must be zero.
    uint32_t reserved;
    /// Unless 0, a token bucket of this many bytes enforces `rate_kbps`. It drops and never queues.
    uint64_t policer_size;
    /// How long the link holds every packet in a stall, before it lets them all go.
    uint32_t stall_ms;
    /// The time from the end of one stall to the end of the next. The first ends this long from
    /// now. 0 means 10 s.
    uint32_t stall_interval_ms;
} HawserLink;

/// A match's rules. Zero it, then set what you want: zero picks a field's default. It never changes
/// size.
typedef struct HawserMatchSettings {
    /// The seed for the game's random numbers. By default the server picks one.
    uint64_t seed;
    /// The number of players, up to `HAWSER_MAX_SEATS`. The default is 2.
    uint32_t seats;
    /// The length of a frame, from 5 ms to 1 s. The default is 66 ms.
    uint32_t tick_us;
    /// A `HAWSER_LATE_POLICY_` value.
    uint32_t late_policy;
    /// The largest input, up to 512 bytes. The default is 64.
    uint32_t max_input_size;
    /// The most inputs from one seat in one frame, up to 16. That is the default, and stands for as
    /// many as fit a frame of 48 KiB if that is 4 to 15.
    uint32_t max_inputs_per_frame;
    /// The match ends after this many frames, up to 16,777,216. The default is 1,000,000.
    uint32_t max_frames;
    /// The match starts this long after the room opens, even with seats empty. By default it waits.
    uint32_t start_timeout_ms;
    /// 1 for a full room to start its match only once every player has said that it is ready.
    uint32_t waits_for_ready;
    /// Must be zero.
    uint8_t reserved[24];
} HawserMatchSettings;

/// A match, at the moment of an event.
typedef struct HawserMatch {
    /// The room's id.
    uint64_t room;
    /// For a start or a roster, the seats that are occupied at `frame`. For a desync, the seats
    /// that disagree with the largest group, or all of them if there is a tie.
    uint64_t seats;
    /// For a start, the frame before the first to come. For an end, the last frame. For a desync, the
    /// first frame that differs.
    uint32_t frame;
    /// A client's own seat; on a host, that of the peer who joined. Otherwise `HAWSER_NO_SEAT`.
    uint32_t seat;
    /// A `HAWSER_MATCH_END_` value.
    uint32_t end;
    /// 1 if the frames come from a replay.
    uint32_t is_replay;
    /// The rules, with the seed that is in use. Not set for a recording's events.
    struct HawserMatchSettings settings;
    /// For a start, a roster or on a host an end, each seat's player at that time, or 0.
    uint64_t players[64];
    /// A saved recording's path, or why a recording failed, as NUL-terminated UTF-8.
    uint8_t text[1024];
    /// For a roster, the seats that are ready.
    uint64_t ready;
    /// For a roster, the seat that may change the room's data. Otherwise `HAWSER_NO_SEAT`.
    uint32_t leader;
    /// For a start or a roster, how far behind the players this client is kept.
    uint32_t delay_ms;
    /// For an end, how many different results the players have reported. See `hawser_read_claim`.
    uint32_t claim_count;
    /// How many bytes of `room_data` are used.
    uint32_t room_data_length;
    /// For a start or a roster, the game's own data for the room. See also `hawser_read_seat_data`.
    uint8_t room_data[512];
} HawserMatch;

/// How a match came out, as some of its players have reported it.
typedef struct HawserClaim {
    /// Those who reported it.
    uint64_t seats;
    /// The frame in which the game was decided. A few more may follow it.
    uint32_t frame;
    /// How many bytes of `data` are used.
    uint32_t length;
    /// The game's own bytes.
    uint8_t data[512];
} HawserClaim;

/// One tick of a match. All but `newest` is the same on every client.
typedef struct HawserFrame {
    /// Counts from 1, with no gaps.
    uint32_t number;
    /// The newest frame that the server was known to have when this one was queued.
    uint32_t newest;
    /// The seats whose players are connected.
    uint64_t present;
    /// The seats whose players arrived or returned in this frame.
    uint64_t joined;
    /// The seats whose players left in this frame.
    uint64_t left;
} HawserFrame;

/// One player's input in a frame. It never changes size.
typedef struct HawserInput {
    /// Whose it is.
    uint32_t seat;
    /// Where its bytes start in the event's payload.
    uint32_t offset;
    /// How many bytes it has.
    uint32_t length;
    /// Zero.
    uint32_t reserved;
} HawserInput;

/// The figures of a lockstep host. Counters run from the making of the endpoint.
typedef struct HawserLockstepStats {
    /// Rooms in any state.
    uint32_t rooms;
    /// Rooms whose match is under way.
    uint32_t running_matches;
    /// Connected players.
    uint32_t players;
    /// Connected spectators.
    uint32_t spectators;
    /// The bytes of all rooms' histories.
    uint64_t history_bytes;
    /// Matches started.
    uint64_t matches_started;
    /// Frames closed.
    uint64_t frames;
    /// Inputs put into frames.
    uint64_t inputs;
    /// Inputs discarded for being late.
    uint64_t inputs_dropped;
    /// Desyncs found.
    uint64_t desyncs;
    /// Peers refused a place, or disconnected for what they sent.
    uint64_t peers_expelled;
    /// The sum of how late frames were closed, in microseconds.
    uint64_t tick_lateness_total_us;
    /// Frames by how late they were closed: up to 0.5, 1, 2, 5, 10, 20 and 50 ms, and more. Each is
    /// counted once.
    uint64_t tick_lateness[8];
    /// Matches ended, by their cause's number less one.
    uint64_t matches_ended[8];
    /// Messages that players have sent within their rooms.
    uint64_t room_messages;
    /// The sum of `round_trips`, in microseconds.
    uint64_t round_trip_total_us;
    /// Each player's round trip, once in 64 frames: up to 10, 25, 50, 75, 100, 150 and 250 ms, and
    /// more. Each is counted once.
    uint64_t round_trips[8];
    /// How many more rooms it would open. Those that its lobby has promised count as open.
    uint64_t free_rooms;
    /// Room messages that reached only the players, because too many were held for delayed spectators.
    uint64_t delayed_messages_dropped;
} HawserLockstepStats;
/// The upper bounds of all but the last of `tick_lateness`, in microseconds.
#define HawserLockstepStats_TICK_LATENESS_BOUNDS_US { 500, 1000, 2000, 5000, 10000, 20000, 50000, }
/// The upper bounds of all but the last of `round_trips`, in microseconds.
#define HawserLockstepStats_ROUND_TRIP_BOUNDS_US { 10000, 25000, 50000, 75000, 100000, 150000, 250000, }

/// The rest of a request to a lobby. Zero it, then set what you want.
typedef struct HawserLobbyOptions {
    /// 1 to show a room that the request creates to anyone who asks for the list.
    uint32_t is_listed;
    /// How many bytes of `room_data` are used.
    uint32_t room_data_length;
    /// How many bytes of `seat_data` are used.
    uint32_t seat_data_length;
    /// To go on with a list, the last name of the page before, NUL-terminated.
    uint8_t after[68];
    /// The game's own data for a room that the request creates.
    uint8_t room_data[512];
    /// The game's own data for a seat that the request takes.
    uint8_t seat_data[256];
} HawserLobbyOptions;

/// A lobby's answer.
typedef struct HawserLobbyReply {
    /// The room's id.
    uint64_t room;
    /// A `HAWSER_LOBBY_REFUSAL_` value. Unless it is `NONE`, only `text` is set.
    uint32_t refusal;
    /// The seat, or `HAWSER_NO_SEAT` for a spectator.
    uint32_t seat;
    /// The port for `hawser_join_match`.
    uint32_t port;
    /// How many bytes of `token` are used. It is 0 in the reply to a start, a leave or a list.
    uint32_t token_length;
    /// The seat's secret. Keep it, to rejoin after the link or the app has gone down.
    uint8_t secret[16];
    /// Good for one `hawser_join_match`, within a minute.
    uint8_t token[512];
    /// The host for `hawser_join_match`, NUL-terminated. It may be a `ws://` or `wss://` URL.
    uint8_t host[256];
    /// Why the lobby refused, as NUL-terminated UTF-8 that a player could be shown.
    uint8_t text[256];
    /// In the reply to a list, how many rooms it has. See `hawser_read_room_listing`.
    uint32_t room_count;
    /// 1 if the list goes on. Ask again, with the last room's name as `after`.
    uint32_t has_more;
} HawserLobbyReply;

/// A room in a lobby's list.
typedef struct HawserRoomListing {
    /// Its rules.
    struct HawserMatchSettings settings;
    /// How many players are there, or on their way.
    uint32_t players;
    /// 1 if its match has started, so that it can only be watched.
    uint32_t has_started;
    /// How many bytes of `data` are used.
    uint32_t data_length;
    /// Its name, as NUL-terminated UTF-8. A stranger wrote it.
    uint8_t name[68];
    /// The game's own data for it.
    uint8_t data[512];
} HawserRoomListing;

/// A place in a room.
typedef struct HawserPass {
    /// Names the room, which comes into being with its first valid token. Use each id once.
    uint64_t room;
    /// The seat, from 0, or `HAWSER_NO_SEAT` for a spectator.
    uint32_t seat;
    /// Must be zero.
    uint32_t reserved;
    /// Every pass for one room must have the same.
    struct HawserMatchSettings settings;
    /// How many bytes of `room_data` are used.
    uint32_t room_data_length;
    /// How many bytes of `seat_data` are used. Both have `HAWSER_MAX_PASS_DATA_SIZE` together.
    uint32_t seat_data_length;
    /// The game's own data for the room. If there is any, no player can change it.
    uint8_t room_data[192];
    /// The same for the seat.
    uint8_t seat_data[192];
} HawserPass;

/// Where a message goes and how. Zero it, then set at least `peer`.
typedef struct HawserMessage {
    /// The receiver.
    HawserPeer peer;
    /// A label for the game's own routing. On the native wire a zero label takes no bytes.
    uint16_t service;
    /// A label for the game's own routing.
    uint16_t msg_id;
    /// A label for the game's own routing.
    uint32_t tag;
    /// If not zero, exactly one `HAWSER_EVENT_DELIVERED` or `HAWSER_EVENT_LOST` carries this value.
    uint32_t receipt;
    /// Below `HAWSER_CHANNELS`. Channels do not hold each other up.
    uint8_t channel;
    /// A `HAWSER_DELIVERY_` value.
    uint8_t delivery;
    /// 1 to pass the messages that wait after a reconnect: see `hawser_set_greeting`. Otherwise 0.
    uint8_t greeting;
    /// Must be zero.
    uint8_t reserved[13];
} HawserMessage;

/// Something that happened. Fields that don't apply to its kind are zero.
typedef struct HawserEvent {
    /// A `HAWSER_EVENT_` value. Ignore kinds that you don't know.
    uint32_t kind;
    /// Whom it concerns.
    HawserPeer peer;
    /// Where the payload starts in the caller's buffer. It has no particular alignment.
    uint32_t offset;
    /// The payload's length. Text is not NUL-terminated.
    uint32_t length;
    /// The message's label.
    uint16_t service;
    /// The message's label.
    uint16_t msg_id;
    /// The message's label; the player's id, if it fits, for a connect; the game's code for a
    /// disconnect; the suggested sends a second for a link state.
    uint32_t tag;
    /// The value given with the message that was delivered or lost.
    uint32_t receipt;
    /// A `HAWSER_REASON_` value.
    uint32_t reason;
    /// The message's channel.
    uint8_t channel;
    /// How the message travelled: a `HAWSER_DELIVERY_` value.
    uint8_t delivery;
    /// Zero.
    uint8_t reserved[14];
} HawserEvent;

/// What is known about a peer.
typedef struct HawserPeerInfo {
    /// The id in the client's token, or else the `uuid` that the client claims.
    uint64_t player_id;
    /// The largest reliable message that both ends allow.
    uint32_t max_reliable_size;
    /// The largest unreliable message that both ends allow.
    uint32_t max_unreliable_size;
    /// The peer's port.
    uint16_t port;
    /// 1 if the client showed a valid token, so that `player_id` can be trusted.
    uint16_t has_token;
    /// How many bytes of `token_data` are used.
    uint32_t token_data_length;
    /// The peer's IP address as NUL-terminated text. Empty until the connection is made.
    /// A guest who came by a relay has a made-up one in fd68::/16, and a relayed host 0.0.0.0.
    uint8_t address[64];
    /// On a client, the key that the server proved it holds.
    uint8_t server_key[32];
    /// The game's data from the client's token.
    uint8_t token_data[256];
    /// A `HAWSER_CARRIER_` value. On the native wire it can change during a connection.
    uint32_t carrier;
    /// Always 0.
    uint32_t reserved;
} HawserPeerInfo;

/// Figures for one peer, or for the whole endpoint.
///
/// For an endpoint, counters include the peers that have left, rates and queues are sums over
/// the present peers, and round trip, jitter and loss are means. Bytes are payloads of the
/// socket, without IP and UDP headers.
typedef struct HawserStats {
    /// Smoothed round-trip time in microseconds.
    uint32_t rtt_us;
    /// Mean deviation of the round-trip time in microseconds.
    uint32_t jitter_us;
    /// Recent share of sent packets that were lost, in parts per million.
    uint32_t loss_ppm;
    /// Connected peers.
    uint32_t peers;
    /// Packets sent.
    uint64_t packets_sent;
    /// Valid packets received.
    uint64_t packets_received;
    /// Bytes sent.
    uint64_t bytes_sent;
    /// Bytes received in valid packets.
    uint64_t bytes_received;
    /// Messages taken from the game.
    uint64_t messages_sent;
    /// Messages queued for the game.
    uint64_t messages_received;
    /// Sent packets that were given up as lost.
    uint64_t packets_lost;
    /// Packets that carried data again.
    uint64_t resends;
    /// Bytes sent per second, over the last second.
    uint64_t send_rate;
    /// Bytes received per second, over the last second.
    uint64_t receive_rate;
    /// Packets sent per second, over the last second.
    uint32_t send_packet_rate;
    /// Packets received per second, over the last second.
    uint32_t receive_packet_rate;
    /// The bytes per second that the path has lately carried, within any cap. It may have room for more.
    uint64_t bandwidth;
    /// Bytes waiting to be sent or acknowledged.
    uint64_t send_queue_bytes;
    /// Bytes received and not yet polled.
    uint64_t receive_queue_bytes;
    /// Bytes sent and neither acknowledged nor lost.
    uint64_t bytes_in_flight;
    /// Packets dropped because they could not be parsed.
    uint64_t dropped_malformed;
    /// Packets dropped because they failed authentication.
    uint64_t dropped_unauthenticated;
    /// Packets dropped because they had been seen before or were too old to tell.
    uint64_t dropped_duplicate;
    /// Packets dropped because they belong to no connection.
    uint64_t dropped_unknown_peer;
    /// Handshakes or pings dropped because too many came at once.
    uint64_t dropped_rate_limited;
    /// Unreliable messages dropped because the game was not polling.
    uint64_t dropped_queue_full;
    /// Unreliable messages dropped because they were over the size limit.
    uint64_t dropped_too_large;
    /// Unreliable messages dropped because a newer one came first or a part never came.
    uint64_t dropped_stale;
    /// Unreliable messages dropped unsent, because newer ones were waiting or they expired.
    uint64_t dropped_expired;
    /// Packets that the operating system refused to send. Endpoint only.
    uint64_t dropped_by_socket;
    /// Packets that the link simulator dropped. Endpoint only.
    uint64_t dropped_by_link;
    /// Newcomers turned away at `max_peers` or `max_peers_per_address`, on the wires that cannot
    /// tell them so. Endpoint only.
    uint64_t dropped_server_full;
} HawserStats;

/// `HAWSER_OK`, a negative `HAWSER_ERR_` value for a mistake in the call, or a positive Winsock error
/// number on every system, such as 10061 for a refused connection.
typedef int32_t HawserSocketStatus;

/// Names a socket of one set. Sockets count up from 1 and fit an `int32_t`.
typedef uint32_t HawserSocket;

/// An IP address and a port.
typedef struct HawserSocketAddress {
    /// In network order. IPv4 takes the first four bytes.
    uint8_t ip[16];
    /// IPv6: the index of the interface, for an address that needs one.
    uint32_t scope;
    /// In the machine's own byte order.
    uint16_t port;
    /// 4 or 6, or 0 in a result that has no address.
    uint16_t version;
} HawserSocketAddress;

/// What a call on a socket would find now.
typedef struct HawserSocketState {
    /// The bytes that have arrived, or the size of the next datagram.
    uint32_t available;
    /// How the last connect has ended: `HAWSER_OK`, `HAWSER_SOCKET_WOULD_BLOCK` while it is under
    /// way, 10057 if there has been none, or its error.
    HawserSocketStatus connection;
    /// 1 if a receive or an accept would not block.
    uint16_t is_readable;
    /// 1 if a send would not block.
    uint16_t is_writable;
    /// 1 if an error waits to be reported.
    uint16_t has_error;
    /// Always 0.
    uint16_t reserved;
} HawserSocketState;

/// The call succeeded.
#define HAWSER_OK 0

/// The handle is zero, destroyed or made up.
#define HAWSER_ERR_INVALID_HANDLE -1

/// An argument or a setting is wrong. `hawser_last_error` says which.
#define HAWSER_ERR_INVALID_ARGUMENT -2

/// The peer never existed, has left or is being disconnected.
#define HAWSER_ERR_UNKNOWN_PEER -3

/// The data is over its size limit.
#define HAWSER_ERR_TOO_LARGE -4

/// There is no room for the message now. It was not accepted; try again later.
#define HAWSER_ERR_QUEUE_FULL -5

/// The caller's buffer cannot hold the result.
#define HAWSER_ERR_BUFFER_TOO_SMALL -6

/// The wire, or this version of the library, cannot do what was asked.
#define HAWSER_ERR_UNSUPPORTED -7

/// The operating system refused, for instance because the port is in use.
#define HAWSER_ERR_IO -8

/// A bug in the library stopped the call or the endpoint. Destroy the endpoint.
#define HAWSER_ERR_PANIC -9

/// There are too many peers, sockets or endpoints.
#define HAWSER_ERR_LIMIT -10

/// The peer has no seat in a match that is under way.
#define HAWSER_ERR_NOT_PLAYING -11

/// The host has no such room.
#define HAWSER_ERR_UNKNOWN_ROOM -12

/// The call cannot be done yet. `hawser_sockets_wait` names the socket when it is worth another try.
#define HAWSER_SOCKET_WOULD_BLOCK 10035

/// The route's token has been used. Call `hawser_socket_route` with a new one, and repeat the call.
#define HAWSER_SOCKET_TOKEN_NEEDED 10070

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/// Fills `config` with the defaults of a `HAWSER_WIRE_` value. Pass `sizeof(HawserConfig)` as `size`.
HawserStatus hawser_config_init(struct HawserConfig *config,
                                uint32_t size,
                                uint32_t wire);

/// Answers searches with `data`, the number of peers, `max_peers` and the public key, on every UDP
/// port that the endpoint listens on. Call it again to change what it says. `data` is copied, has
/// at most `HAWSER_MAX_STATUS_SIZE` bytes, and travels unencrypted.
///
/// With `answers_internet` 0, only this machine and its local networks get an answer.
///
/// Fails with `HAWSER_ERR_UNSUPPORTED` on the older wires, without UDP, and in a browser.
HawserStatus hawser_publish_status(HawserHandle h,
                                   const uint8_t *data,
                                   uint32_t length,
                                   uint32_t answers_internet);

/// Stops answering searches. It does nothing if no status is published.
HawserStatus hawser_withdraw_status(HawserHandle h);

/// Starts to list the servers that publish a status on `port`, on this machine and on each network
/// that it is attached to. It takes all of `duration_ms`, which is 1 to 60000; 1000 is enough.
///
/// `*out` is a handle for `hawser_search_state` and `hawser_search_result`, and zero after a
/// failure. Free it with `hawser_destroy`.
///
/// Fails with `HAWSER_ERR_UNSUPPORTED` in a browser.
HawserStatus hawser_search_lan(uint16_t port, uint32_t duration_ms, HawserHandle *out);

/// Like `hawser_search_lan`, for one server. It ends at the answer, or after `timeout_ms`.
///
/// `host` and `port` are as for `hawser_connect`, but neither a URL nor a code. If `host` has a
/// key, an answer that names another ends it with `HAWSER_REASON_SERVER_KEY_MISMATCH`.
HawserStatus hawser_search_address(const char *host,
                                   uint16_t port,
                                   uint32_t timeout_ms,
                                   HawserHandle *out);

/// Reads how far a search has come. Pass `sizeof(HawserSearchState)` as `size`.
HawserStatus hawser_search_state(HawserHandle h, struct HawserSearchState *out, uint32_t size);

/// Reads one of the servers that a search has found. `index` is below its state's `count`. Pass
/// `sizeof(HawserServerStatus)` as `size`.
HawserStatus hawser_search_result(HawserHandle h,
                                  uint32_t index,
                                  struct HawserServerStatus *out,
                                  uint32_t size);

/// Makes an endpoint, which can then listen, connect or both. It starts one thread unless
/// `config->threadless` is set. `*out` is zero after a failure.
///
/// Fails with `HAWSER_ERR_INVALID_ARGUMENT` if a setting is out of range.
HawserStatus hawser_create(const struct HawserConfig *config, HawserHandle *out);

/// Accepts connections on a local address. Call it again to listen on several.
///
/// `host` is an IP address, never a name: "127.0.0.1" or "::1" for this machine alone, "0.0.0.0"
/// for all of IPv4, and "::", "" or NULL for IPv4 and IPv6. Port 0 picks a free port.
/// `bound_port` receives the port and may be NULL.
///
/// Fails with `HAWSER_ERR_IO` if the port is in use or the address is not this machine's.
HawserStatus hawser_listen(HawserHandle h, const char *host, uint16_t port, uint16_t *bound_port);

/// Accepts connections through a relay, with or without a `hawser_listen`, and returns at once.
/// `HAWSER_EVENT_RELAY_OPENED` brings the code, with which guests connect to `CODE@relay`, or
/// `HAWSER_EVENT_RELAY_LOST` says why there is none.
///
/// `relay` and `port` are as for `hawser_connect`, and so is the rule that a public address needs
/// its key or a token. `token` is one for the relay, and may be NULL. A host that loses its relay
/// goes on trying. Another call replaces this one, and keeps the code if the relay allows.
///
/// Fails with `HAWSER_ERR_INVALID_ARGUMENT` if `relay` has a code or `token` is not a token, and
/// with `HAWSER_ERR_UNSUPPORTED` on any wire but the native and the lockstep wire.
HawserStatus hawser_listen_on_relay(HawserHandle h,
                                    const char *relay,
                                    uint16_t port,
                                    const uint8_t *token,
                                    uint32_t token_length);

/// Chooses the local address that a UDP client sends from and receives at. Call it before the first
/// connect. The arguments are those of `hawser_listen`.
///
/// Fails with `HAWSER_ERR_IO` if the port is in use or the endpoint has a socket already, and with
/// `HAWSER_ERR_UNSUPPORTED` over TCP.
HawserStatus hawser_bind(HawserHandle h, const char *host, uint16_t port, uint16_t *bound_port);

/// Reads the local port of the endpoint's first UDP socket. Without a bind or a listen it is 0 until
/// a connect has found its server's address.
HawserStatus hawser_local_port(HawserHandle h,
                               uint16_t *port);

/// Changes the player's id, for a game that learns it by logging in. On the ack wire it applies to
/// the messages sent from now on; on the native wire, to later connects.
HawserStatus hawser_set_uuid(HawserHandle h, uint32_t uuid);

/// Changes `allow_direct_paths` for later connections, as a player's tick box would. A host calls
/// it before `hawser_listen_on_relay`.
HawserStatus hawser_set_allow_direct_paths(HawserHandle h, uint32_t on);

/// Starts (1) or stops (0) the ack wire's heartbeats. Other wires ignore it.
HawserStatus hawser_set_heartbeats(HawserHandle h, uint32_t on);

/// Says whether the machine has a network (1) or not (0). A client of the datagram wire reports
/// `HAWSER_EVENT_UNAVAILABLE` at once when it has none, and pings at once when it is back. On
/// any wire, a client that is waiting to reconnect then does so at once.
HawserStatus hawser_set_reachable(HawserHandle h, uint32_t reachable);

/// Lets a game speak first when its client has reconnected, as to log in. While this is on (1),
/// such a client sends only messages that have `greeting` set. Switching it off (0) sends what has
/// waited, so after the greetings switch it off, and on again for the next time.
HawserStatus hawser_set_greeting(HawserHandle h, uint32_t on);

/// Says that the machine may be on another network, as after a resume or a switch from Wi-Fi.
///
/// Dead sockets are replaced, connections measure their paths afresh, a server that can no
/// longer be reached is looked up again, and a client that is waiting to retry does so at once.
HawserStatus hawser_network_changed(HawserHandle h);

/// Tells the peers, stops the thread and frees the port. `abandoned`, unless NULL, receives what it
/// had to give up on; pass `sizeof(HawserAbandoned)` as `size`.
///
/// It waits while acks of reliable messages keep coming, for at most `disconnect_timeout_ms`, and
/// for a silent peer only `linger_ms`. With none pending it returns at once.
///
/// In a browser it returns at once with what is not confirmed yet, and the page goes on delivering
/// that. A later call gives what is left.
///
/// The handle still needs `hawser_destroy`. Until then the last events can be polled, this call
/// gives the same figures again, and other calls fail with `HAWSER_ERR_INVALID_HANDLE`.
HawserStatus hawser_close(HawserHandle h, struct HawserAbandoned *abandoned, uint32_t size);

/// Closes every endpoint in the process as `hawser_close` does, side by side.
HawserStatus hawser_close_all(void);

/// Closes the endpoint as `hawser_close` does, and frees the handle. Events that were not polled are
/// discarded.
HawserStatus hawser_destroy(HawserHandle h);

/// Destroys every set of sockets and every endpoint in the process. They linger side by side.
/// The library can be used again afterwards.
HawserStatus hawser_destroy_all(void);

/// Holds back (1) a peer whose messages the game cannot use yet, or lets it go on (0).
///
/// A paused peer's messages go on counting against `receive_queue_size` after they have been polled,
/// so about that much more may arrive. Then its reliable messages wait, and its unreliable ones are
/// dropped.
HawserStatus hawser_set_paused(HawserHandle h,
                               HawserPeer peer,
                               uint32_t paused);

/// Sets `*is_drained` to 1 if at most `size` bytes wait for a peer, unsent or unacknowledged. Otherwise
/// it is 0, and one `HAWSER_EVENT_DRAINED` follows when they have shrunk to the latest such `size`.
HawserStatus hawser_watch_queue(HawserHandle h,
                                HawserPeer peer,
                                uint32_t size,
                                uint32_t *is_drained);

/// Replaces `max_send_rate` for one peer, also after a reconnect. With 0 only
/// `max_total_send_rate` applies to it.
///
/// Fails with `HAWSER_ERR_UNSUPPORTED` on a wire that has no caps.
HawserStatus hawser_set_max_send_rate(HawserHandle h, HawserPeer peer, uint32_t bytes_per_second);

/// Reads how much a peer has confirmed of the oldest large reliable message that is on its way
/// there on a channel. Pass `sizeof(HawserProgress)` as `size`. A message shows from when the I/O
/// thread has taken it. If the channel has one in each reliable mode, this is the ordered one.
///
/// Like `hawser_stats` it may wait for one batch of packets. Fails with `HAWSER_ERR_UNSUPPORTED`
/// on any but the native and the lockstep wire.
HawserStatus hawser_send_progress(HawserHandle h,
                                  HawserPeer peer,
                                  uint8_t channel,
                                  struct HawserProgress *out,
                                  uint32_t size);

/// Like `hawser_send_progress`, for a message from the peer. It shows from when its first packet
/// has come until it is whole.
HawserStatus hawser_receive_progress(HawserHandle h,
                                     HawserPeer peer,
                                     uint8_t channel,
                                     struct HawserProgress *out,
                                     uint32_t size);

/// Ends sending on the stream wire, after what is queued, and goes on receiving. Later sends find
/// no such peer. `HAWSER_EVENT_DISCONNECTED` comes when the peer has ended its side too, and no
/// reconnect follows.
HawserStatus hawser_finish(HawserHandle h, HawserPeer peer);

/// Writes `HAWSER_KEY_SIZE` random bytes: a `secret_key` or a `token_key`. Keep both kinds
/// out of the game's client.
HawserStatus hawser_generate_key(uint8_t *secret_key);

/// Writes the public key that belongs to a server's `secret_key`. Both are `HAWSER_KEY_SIZE` bytes.
HawserStatus hawser_public_key(const uint8_t *secret_key, uint8_t *public_key);

/// Writes the `HAWSER_KEY_SIZE` bytes that clients can pin to reach this endpoint.
HawserStatus hawser_server_key(HawserHandle h, uint8_t *public_key);

/// Makes a token that admits one player to one server once. A game's backend calls this, and
/// hands the token to the player over a secure channel. It needs no endpoint.
///
/// Pass `sizeof(HawserTokenRequest)` as `size`. `data` is the game's own, up to
/// `HAWSER_MAX_TOKEN_DATA_SIZE` bytes; the server can read it and the player cannot. A `token` buffer
/// of `HAWSER_MAX_TOKEN_SIZE` always suffices. `*token_length` receives the token's length, also with
/// `HAWSER_ERR_BUFFER_TOO_SMALL`.
HawserStatus hawser_issue_token(const struct HawserTokenRequest *request,
                                uint32_t size,
                                const uint8_t *data,
                                uint32_t data_length,
                                uint8_t *token,
                                uint32_t token_size,
                                uint32_t *token_length);

/// Passes everything that a UDP endpoint sends and receives through a simulated bad network, from
/// now on. Pass `sizeof(HawserLink)` as `size`, or NULL as `link` to switch it off.
/// Set it on one end only.
///
/// Fails with `HAWSER_ERR_UNSUPPORTED` over TCP.
HawserStatus hawser_set_link(HawserHandle h, const struct HawserLink *link, uint32_t size);

/// Starts to connect to the room that `token` names, on an endpoint of `HAWSER_WIRE_LOCKSTEP`.
///
/// `synced_frame` is the last frame that the game already has, or 0. After `HAWSER_EVENT_CONNECTED`
/// comes `HAWSER_EVENT_MATCH_STARTED`, once the match has, then a `HAWSER_EVENT_FRAME` for each later
/// frame, in order, then `HAWSER_EVENT_MATCH_ENDED`. A refusal, also the room's, is a
/// `HAWSER_EVENT_DISCONNECTED` with no `HAWSER_EVENT_CONNECTED` before it. `host` is as for `hawser_connect`.
HawserStatus hawser_join_match(HawserHandle h,
                               const char *host,
                               uint16_t port,
                               const uint8_t *token,
                               uint32_t token_length,
                               uint32_t synced_frame,
                               HawserPeer *out);

/// Checks the contents of a replay file, and plays it as a new peer with the events that a
/// spectator would have had. Its frames come as fast as they are polled. A file that a crash has cut
/// short plays up to its last whole frame.
///
/// Fails with `HAWSER_ERR_INVALID_ARGUMENT` and the cause `HAWSER_CAUSE_NOT_A_REPLAY`,
/// `HAWSER_CAUSE_NEWER_REPLAY` or `HAWSER_CAUSE_DAMAGED_REPLAY`.
HawserStatus hawser_play_replay(HawserHandle h,
                                const uint8_t *file,
                                uint32_t length,
                                HawserPeer *out);

/// Sends one input, which comes back to every client in a frame.
///
/// Fails with `HAWSER_ERR_NOT_PLAYING` for a spectator, and before the start and after the end; with
/// `HAWSER_ERR_TOO_LARGE` over the match's `max_input_size`; and with `HAWSER_ERR_QUEUE_FULL` while
/// 256 inputs are pending.
HawserStatus hawser_send_input(HawserHandle h,
                               HawserPeer peer,
                               const uint8_t *data,
                               uint32_t length);

/// Sends the controls that are being held, as an input that replaces the last such one if that has not
/// left yet. It can be called at any rate: about one state a tick is sent, and the newest always reaches
/// a frame while the match and the connection last. `HAWSER_EVENT_INPUT_DROPPED` neither reports nor
/// counts states.
///
/// Fails as `hawser_send_input` does.
HawserStatus hawser_send_input_state(HawserHandle h,
                                     HawserPeer peer,
                                     const uint8_t *data,
                                     uint32_t length);

/// Sends an input for a chosen frame, as a client that predicts does. It goes into no frame before
/// that one or an older input's. If it comes late, the match's policy applies.
///
/// If `is_state` is 1, it counts as held state, but leaves at once: send one for each frame.
/// Fails as `hawser_send_input` does.
HawserStatus hawser_send_input_for(HawserHandle h,
                                   HawserPeer peer,
                                   uint32_t frame,
                                   uint32_t is_state,
                                   const uint8_t *data,
                                   uint32_t length);

/// How many ticks into the match an input that is sent now will have reached the host, unless it is
/// lost. It is in time for every frame with a greater number.
///
/// Fails with `HAWSER_ERR_NOT_PLAYING` unless the peer is a seat in a match that is under way.
HawserStatus hawser_input_clock(HawserHandle h, HawserPeer peer, double *out);

/// Counts the inputs and states that are not known to be in a frame yet. A round trip and a tick's
/// worth is normal, and more is a backlog. It is 0 unless the client is playing.
HawserStatus hawser_pending_inputs(HawserHandle h, HawserPeer peer, uint32_t *out);

/// Reports a checksum of the game's state after a frame, for the server to compare. Every player
/// must pick the same frames. A spectator's, and one that goes back, are ignored.
HawserStatus hawser_report_checksum(HawserHandle h,
                                    HawserPeer peer,
                                    uint32_t frame,
                                    uint64_t checksum);

/// Reads the payload of an event about a match, a room or a recording. Pass `sizeof(HawserMatch)` as
/// `size`.
HawserStatus hawser_read_match(const uint8_t *payload,
                               uint32_t length,
                               struct HawserMatch *out,
                               uint32_t size);

/// Reads the game's data for one seat from the payload of a start or a roster. A buffer of
/// `HAWSER_MAX_SEAT_DATA_SIZE` always suffices.
HawserStatus hawser_read_seat_data(const uint8_t *payload,
                                   uint32_t length,
                                   uint32_t seat,
                                   uint8_t *data,
                                   uint32_t data_size,
                                   uint32_t *data_length);

/// Reads one of the `claim_count` claims from the payload of a `HAWSER_EVENT_MATCH_ENDED`. The most
/// common comes first, and with `HAWSER_MATCH_END_AGREED` that is the result. Pass
/// `sizeof(HawserClaim)` as `size`.
HawserStatus hawser_read_claim(const uint8_t *payload,
                               uint32_t length,
                               uint32_t index,
                               struct HawserClaim *out,
                               uint32_t size);

/// Reads the payload of a `HAWSER_EVENT_FRAME`. Pass `sizeof(HawserFrame)` as `size`.
///
/// The inputs are in the order of their seats, and of sending within a seat. A frame has at most the
/// match's `seats` times `max_inputs_per_frame`. `*input_count` receives their number, also with
/// `HAWSER_ERR_BUFFER_TOO_SMALL`.
HawserStatus hawser_read_frame(const uint8_t *payload,
                               uint32_t length,
                               struct HawserFrame *out,
                               uint32_t size,
                               struct HawserInput *inputs,
                               uint32_t max_inputs,
                               uint32_t *input_count);

/// Opens a lobby on the port that a lockstep endpoint listens on. It is encrypted, and gives a
/// token to anyone who asks. `port` must be the endpoint's or 0, and `bound_port` receives it.
///
/// `host` says who may ask. NULL or "" is all who can reach the endpoint, and so is the one
/// address that the endpoint listens on. A loopback address admits only this machine.
///
/// Players are sent to `public_host` and `public_port`. NULL or "", and 0, mean those at which
/// they reached the lobby. `public_host` may have the form
/// `host:port#KEY`, whose port then counts and whose key must be this endpoint's.
/// A `ws://` or `wss://` URL there is only for players who came by a URL.
HawserStatus hawser_open_lobby(HawserHandle h,
                               const char *host,
                               uint16_t port,
                               const char *public_host,
                               uint16_t public_port,
                               uint16_t *bound_port);

/// Writes a replay of every match that starts from now on into `folder`, which is made if need be,
/// on a thread of its own. Each ends in a `HAWSER_EVENT_RECORDING_SAVED` or a
/// `HAWSER_EVENT_RECORDING_FAILED`. `hawser_destroy` waits up to 5 s for a disk that has stalled.
HawserStatus hawser_record_matches(HawserHandle h, const char *folder);

/// Starts a room's match with the players that are there. The others can still join.
///
/// Fails with `HAWSER_ERR_UNKNOWN_ROOM`.
HawserStatus hawser_start_match(HawserHandle h, uint64_t room);

/// Ends a room's match after its newest frame, or closes a room that is still waiting.
///
/// Fails with `HAWSER_ERR_UNKNOWN_ROOM`.
HawserStatus hawser_end_match(HawserHandle h, uint64_t room);

/// Closes the rooms that are still waiting, and opens no more. Matches that are under way go on, and
/// can be rejoined.
HawserStatus hawser_refuse_new_matches(HawserHandle h);

/// Reads a lockstep host's figures. Pass `sizeof(HawserLockstepStats)` as `size`.
HawserStatus hawser_lockstep_stats(HawserHandle h, struct HawserLockstepStats *out, uint32_t size);

/// Starts to connect to the lobby of a lockstep host, from an endpoint of `HAWSER_WIRE_NATIVE` or
/// `HAWSER_WIRE_LOCKSTEP`. The arguments and events are those of `hawser_connect`, and so is the
/// rule that a server must be verified. Requests may be sent at once.
///
/// A host without a lobby refuses with `HAWSER_REASON_TOKEN_REQUIRED`. Unless a carrier is forced,
/// the visit uses a WebSocket where it can. The lobby ends it after 30 s.
HawserStatus hawser_connect_to_lobby(HawserHandle h,
                                     const char *host,
                                     uint16_t port,
                                     HawserPeer *peer);

/// Sends a request to a lobby, which is a peer from `hawser_connect_to_lobby`. The reply
/// is a `HAWSER_EVENT_MESSAGE` with the service `HAWSER_LOBBY_SERVICE` and this `tag`.
///
/// `action` is a `HAWSER_LOBBY_ACTION_` value. `room_name` has up to 64 bytes; letter case, spaces
/// around it and repeated spaces make no difference. `settings`, for a room that the request creates,
/// and `secret`, the 16 bytes needed to rejoin, start or leave, may be NULL.
HawserStatus hawser_ask_lobby(HawserHandle h,
                              HawserPeer peer,
                              uint32_t tag,
                              uint32_t action,
                              const char *room_name,
                              const struct HawserMatchSettings *settings,
                              const uint8_t *secret);

/// Like `hawser_ask_lobby`, with the game's data, or for a later page of a list. Pass
/// `sizeof(HawserLobbyOptions)` as `size`.
HawserStatus hawser_ask_lobby_with(HawserHandle h,
                                   HawserPeer peer,
                                   uint32_t tag,
                                   uint32_t action,
                                   const char *room_name,
                                   const struct HawserMatchSettings *settings,
                                   const uint8_t *secret,
                                   const struct HawserLobbyOptions *options,
                                   uint32_t size);

/// Reads the payload of a lobby's reply. Pass `sizeof(HawserLobbyReply)` as `size`.
HawserStatus hawser_read_lobby_reply(const uint8_t *payload,
                                     uint32_t length,
                                     struct HawserLobbyReply *out,
                                     uint32_t size);

/// Reads one of the `room_count` rooms from the payload of the reply to a list. Pass
/// `sizeof(HawserRoomListing)` as `size`.
HawserStatus hawser_read_room_listing(const uint8_t *payload,
                                      uint32_t length,
                                      uint32_t index,
                                      struct HawserRoomListing *out,
                                      uint32_t size);

/// Says whether this player is ready, before the start: 1 or 0. A change of the room's data makes
/// everyone unready.
///
/// This call and the five that follow work from `HAWSER_EVENT_CONNECTED` on. Together they allow 10
/// calls a second, after a burst of 32, and then fail with `HAWSER_ERR_QUEUE_FULL`. They fail with
/// `HAWSER_ERR_NOT_PLAYING` for a spectator and at the wrong stage of the match, with
/// `HAWSER_ERR_TOO_LARGE`, and with `HAWSER_ERR_UNSUPPORTED` in a match on a host before 0.2.
HawserStatus hawser_set_ready(HawserHandle h, HawserPeer peer, uint32_t is_ready);

/// Replaces the game's data for this player's seat, before the start, unless its pass has set that.
HawserStatus hawser_set_seat_data(HawserHandle h,
                                  HawserPeer peer,
                                  const uint8_t *data,
                                  uint32_t length);

/// Replaces the game's data for the room, before the start. Only the roster's `leader` may.
HawserStatus hawser_set_room_data(HawserHandle h,
                                  HawserPeer peer,
                                  const uint8_t *data,
                                  uint32_t length);

/// Sends a reliable message to everyone in the room, this player and the spectators too, as a
/// `HAWSER_EVENT_ROOM_MESSAGE`. It is in no frame, so it must not affect the game's state. Delayed
/// spectators get it late, or not at all if the host holds too many for them.
HawserStatus hawser_send_to_room(HawserHandle h,
                                 HawserPeer peer,
                                 const uint8_t *data,
                                 uint32_t length);

/// Like `hawser_send_to_room`, to those of a set of seats that are connected.
HawserStatus hawser_send_to_seats(HawserHandle h,
                                  HawserPeer peer,
                                  uint64_t seats,
                                  const uint8_t *data,
                                  uint32_t length);

/// Reports that the game was decided in `frame`, which the client has had, and how. The match ends
/// once most of the players who are present have reported the same, or all have reported. A later
/// report replaces this one. One may be lost with its connection, so after a reconnect or a rejoin
/// make it again at `HAWSER_EVENT_MATCH_STARTED`.
HawserStatus hawser_report_result(HawserHandle h,
                                  HawserPeer peer,
                                  uint32_t frame,
                                  const uint8_t *data,
                                  uint32_t length);

/// Writes the `data` for `hawser_issue_token` that makes a token one for a lockstep host. Pass
/// `sizeof(HawserPass)` as `size`. A buffer of `HAWSER_MAX_TOKEN_DATA_SIZE` always suffices.
HawserStatus hawser_write_pass(const struct HawserPass *pass,
                               uint32_t size,
                               uint8_t *data,
                               uint32_t data_size,
                               uint32_t *data_length);

/// Copies a message into the send queue. It leaves within about a millisecond, packed with its
/// neighbours; on a threadless endpoint, at the next poll or flush. `data` may be NULL if `length`
/// is 0.
///
/// A reliable message that was accepted arrives, unless the connection ends first.
///
/// Fails with `HAWSER_ERR_UNKNOWN_PEER`, `HAWSER_ERR_TOO_LARGE`, `HAWSER_ERR_QUEUE_FULL`, or
/// `HAWSER_ERR_UNSUPPORTED` for a promise that the wire cannot keep.
HawserStatus hawser_send(HawserHandle h,
                         const struct HawserMessage *message,
                         const uint8_t *data,
                         uint32_t length);

/// Sends one message to each of `peer_count` peers, ignoring `message->peer`.
///
/// A peer that cannot take it does not stop the others. `statuses`, unless NULL, receives each
/// peer's status, and the call returns the first that is an error. If the message itself is
/// wrong, nobody gets it and `statuses` is untouched.
HawserStatus hawser_send_many(HawserHandle h,
                              const struct HawserMessage *message,
                              const HawserPeer *peers,
                              uint32_t peer_count,
                              const uint8_t *data,
                              uint32_t length,
                              HawserStatus *statuses);

/// Sends what is queued now, as far as congestion control allows, instead of within a millisecond.
/// Call it once after a frame's sends.
HawserStatus hawser_flush(HawserHandle h);

/// Takes up to `max_events` events, in order, and copies their payloads into `buffer`. It never
/// waits. `*count` receives the number taken; call again until that is 0.
///
/// If the next payload cannot fit the empty buffer, the call fails with
/// `HAWSER_ERR_BUFFER_TOO_SMALL`, puts the size needed in `events[0].length` and keeps the event.
HawserStatus hawser_poll_received(HawserHandle h,
                                  struct HawserEvent *events,
                                  uint32_t max_events,
                                  uint8_t *buffer,
                                  uint32_t buffer_size,
                                  uint32_t *count);

/// Starts to connect, and returns at once. `host` is a name or an IP address. It may go on with
/// `:port`, which then counts instead of `port`, and with `#KEY`, the server's public key as text.
/// With `CODE@` before it, it names a relay, and the connect goes to the host with that code there.
///
/// On the native and lockstep wires `host` may be a URL, `ws://host[:port][/path][#KEY]`, or in a
/// browser also `wss://`. `port` is then ignored: a URL without one means 80 or 443.
///
/// The connect ends in `HAWSER_EVENT_CONNECTED` or `HAWSER_EVENT_DISCONNECTED` for `*out`; a name
/// that does not resolve is the latter. Messages sent meanwhile wait for the connection.
/// On the native wire a server at a public address needs its key, a token or
/// `allow_unverified_server`; otherwise the connect ends with `HAWSER_REASON_SERVER_UNVERIFIED`.
///
/// Fails with `HAWSER_ERR_LIMIT` at `max_peers`.
HawserStatus hawser_connect(HawserHandle h, const char *host, uint16_t port, HawserPeer *out);

/// Like `hawser_connect`, with credentials for the native wire. Each of them may be NULL.
///
/// `server_key` is the `HAWSER_KEY_SIZE` bytes of the only server to accept. `token` comes from
/// `hawser_issue_token` and pins its server's key. `payload` reaches the server, encrypted, with
/// its `HAWSER_EVENT_CONNECTED`.
///
/// Fails with `HAWSER_ERR_INVALID_ARGUMENT` if `token` is not a token, and with
/// `HAWSER_ERR_TOO_LARGE` over `HAWSER_MAX_CONNECT_PAYLOAD_SIZE`.
HawserStatus hawser_connect_with(HawserHandle h,
                                 const char *host,
                                 uint16_t port,
                                 const uint8_t *server_key,
                                 const uint8_t *token,
                                 uint32_t token_length,
                                 const uint8_t *payload,
                                 uint32_t payload_length,
                                 HawserPeer *out);

/// Answers `HAWSER_EVENT_TOKEN_NEEDED` with a fresh token, whose key replaces any that was pinned.
/// With a `length` of 0 the client tries its old token, and ends if that is refused.
///
/// No answer within `connect_timeout_ms` counts as a failed attempt. A late token serves the next
/// one. The call does nothing unless the client is reconnecting and has spent its token.
///
/// Fails with `HAWSER_ERR_INVALID_ARGUMENT` if `token` is not a token.
HawserStatus hawser_renew_token(HawserHandle h,
                                HawserPeer peer,
                                const uint8_t *token,
                                uint32_t length);

/// Makes a peer of a client that has not spoken yet, so that a listening server of the ack, command
/// or datagram wire over UDP can speak first. `host` is an IP address. `HAWSER_EVENT_CONNECTED`
/// follows for `*out`, or `HAWSER_EVENT_DISCONNECTED` if there is no room.
///
/// Fails with `HAWSER_ERR_UNSUPPORTED` on the other wires, and `HAWSER_ERR_LIMIT` at `max_peers`.
HawserStatus hawser_open_peer(HawserHandle h, const char *host, uint16_t port, HawserPeer *out);

/// Admits the newcomer of a `HAWSER_EVENT_CONNECT_REQUEST`, which can be sent to from now on.
/// `HAWSER_EVENT_CONNECTED` follows, or `HAWSER_EVENT_REQUEST_ENDED` if it has given up or the server
/// has filled meanwhile. Only the first answer counts.
///
/// Fails with `HAWSER_ERR_UNKNOWN_PEER` once the end of the request has been polled.
HawserStatus hawser_accept(HawserHandle h,
                           HawserPeer peer);

/// Fails the connect of the newcomer of a `HAWSER_EVENT_CONNECT_REQUEST` with
/// `HAWSER_REASON_DENIED`. `code` and `text` are as for `hawser_disconnect_with`.
HawserStatus hawser_refuse(HawserHandle h, HawserPeer peer, uint32_t code, const char *text);

/// Reads how many newcomers a server has turned away for a `HAWSER_REASON_` value, or with
/// `HAWSER_REASON_NONE` for any.
HawserStatus hawser_refusals(HawserHandle h, uint32_t reason, uint64_t *count);

/// Ends a connection, cancels a connect or refuses a request, and returns at once. No later poll
/// has a message from that peer; skip any that are in the batch that you already hold.
///
/// The reliable messages already accepted get up to `disconnect_timeout_ms` to arrive; then both
/// ends get `HAWSER_EVENT_DISCONNECTED`. Further sends fail with `HAWSER_ERR_UNKNOWN_PEER`.
HawserStatus hawser_disconnect(HawserHandle h, HawserPeer peer);

/// Like `hawser_disconnect`, and says why. Both ends' events carry `code` as their `tag` and `text`
/// as their payload. `text` may be NULL.
///
/// Fails with `HAWSER_ERR_TOO_LARGE` over `HAWSER_MAX_DISCONNECT_TEXT_SIZE`.
HawserStatus hawser_disconnect_with(HawserHandle h,
                                    HawserPeer peer,
                                    uint32_t code,
                                    const char *text);

/// Like `hawser_disconnect_with`, but drops what is queued for the peer and tells it at once.
HawserStatus hawser_kick(HawserHandle h, HawserPeer peer, uint32_t code, const char *text);

/// Describes a peer. Pass `sizeof(HawserPeerInfo)` as `size`.
///
/// A peer that has left can be described until the poll after the one that reported it.
HawserStatus hawser_peer_info(HawserHandle h,
                              HawserPeer peer,
                              struct HawserPeerInfo *out,
                              uint32_t size);

/// Reads a clock in microseconds. For peer 0 it is the endpoint's own, which starts at its making.
/// For a server on the native wire it is an estimate of that server's own clock, off by half the
/// difference between the link's two directions. A better estimate can step it back slightly.
///
/// Fails with `HAWSER_ERR_UNKNOWN_PEER` unless the peer is a connected server of the native wire.
HawserStatus hawser_clock(HawserHandle h, HawserPeer peer, uint64_t *microseconds);

/// Reads the figures of a peer, or of the whole endpoint if `peer` is 0. Pass
/// `sizeof(HawserStats)` as `size`.
///
/// It may wait for the I/O thread to finish one batch of packets. The endpoint's figures cost
/// time in proportion to its peers.
HawserStatus hawser_stats(HawserHandle h, HawserPeer peer, struct HawserStats *out, uint32_t size);

/// Opens a TCP socket, or with `is_udp` 1 a UDP socket. `version` is 4 or 6.
HawserSocketStatus hawser_socket_open(HawserHandle set,
                                      uint32_t version,
                                      uint32_t is_udp,
                                      HawserSocket *out);

/// Gives a socket its local address.
HawserSocketStatus hawser_socket_bind(HawserHandle set,
                                      HawserSocket socket,
                                      const struct HawserSocketAddress *address);

/// Makes a TCP socket take connections.
HawserSocketStatus hawser_socket_listen(HawserHandle set, HawserSocket socket, int32_t backlog);

/// Takes a listening socket's next connection.
HawserSocketStatus hawser_socket_accept(HawserHandle set, HawserSocket socket, HawserSocket *out);

/// Makes a socket's later traffic for `server` go to a gateway, and never plain. `gateway` is
/// `host:port`, with `#KEY` unless it is local or `token` is given. `token` may be NULL.
///
/// A socket has up to 64 routes. Using one needs `hawser_sockets_attach`. A wrong key or token ends in
/// error 10013, and an option or a local address that a route cannot honour in 10045.
HawserSocketStatus hawser_socket_route(HawserHandle set,
                                       HawserSocket socket,
                                       const struct HawserSocketAddress *server,
                                       const char *gateway,
                                       const uint8_t *token,
                                       uint32_t token_length);

/// Starts to connect. After `HAWSER_SOCKET_WOULD_BLOCK`, `hawser_socket_state` tells how it has ended.
/// A socket whose connect has failed can connect again.
HawserSocketStatus hawser_socket_connect(HawserHandle set,
                                         HawserSocket socket,
                                         const struct HawserSocketAddress *address);

/// Sends as much of `data` as there is room for, or one datagram. `*count` receives how much.
/// `to` is NULL for a connected socket, and ignored over TCP.
HawserSocketStatus hawser_socket_send(HawserHandle set,
                                      HawserSocket socket,
                                      const uint8_t *data,
                                      uint32_t length,
                                      const struct HawserSocketAddress *to,
                                      uint32_t *count);

/// Takes what has arrived, or with `peek` 1 only copies it. Over TCP, `*count` receives how many bytes,
/// and 0 means the end of the stream unless `size` is 0.
///
/// Over UDP it takes one datagram. `*count` is its whole size, and what does not fit is lost. `from`,
/// unless NULL, receives its sender.
HawserSocketStatus hawser_socket_receive(HawserHandle set,
                                         HawserSocket socket,
                                         uint8_t *buffer,
                                         uint32_t size,
                                         uint32_t peek,
                                         struct HawserSocketAddress *from,
                                         uint32_t *count);

/// Ends receiving (0), sending (1) or both (2).
HawserSocketStatus hawser_socket_shutdown(HawserHandle set, HawserSocket socket, uint32_t how);

/// Says what a call would find now.
HawserSocketStatus hawser_socket_state(HawserHandle set,
                                       HawserSocket socket,
                                       struct HawserSocketState *out);

/// Reads a socket's own address, or with `is_remote` 1 the one that it is connected to. The version
/// is 0 if it has no port yet.
HawserSocketStatus hawser_socket_address(HawserHandle set,
                                         HawserSocket socket,
                                         uint32_t is_remote,
                                         struct HawserSocketAddress *out);

/// Reads a `HAWSER_SOCKET_OPTION_` value.
HawserSocketStatus hawser_socket_option(HawserHandle set,
                                        HawserSocket socket,
                                        uint32_t option,
                                        int32_t *out);

/// Sets a `HAWSER_SOCKET_OPTION_` value.
HawserSocketStatus hawser_socket_set_option(HawserHandle set,
                                            HawserSocket socket,
                                            uint32_t option,
                                            int32_t value);

/// Joins (1) or leaves (0) a multicast group. An IPv4 group names its interface by `local`, which is
/// NULL for any, and an IPv6 group by its own scope.
HawserSocketStatus hawser_socket_set_membership(HawserHandle set,
                                                HawserSocket socket,
                                                const struct HawserSocketAddress *group,
                                                const struct HawserSocketAddress *local,
                                                uint32_t is_member);

/// Copies the sentence that says why a socket's last connection to a gateway ended, in the manner of
/// `hawser_last_error`. It is empty if none has.
uint32_t hawser_socket_failure(HawserHandle set,
                               HawserSocket socket,
                               char *buffer,
                               uint32_t size);

/// Ends a socket's connection, and keeps its options, routes and local address for another connect.
HawserSocketStatus hawser_socket_reopen(HawserHandle set, HawserSocket socket);

/// Closes a socket at once. What it has sent is still delivered, unless its linger is 0.
HawserSocketStatus hawser_socket_close(HawserHandle set, HawserSocket socket);

/// Makes an empty set of non-blocking sockets. It starts no thread. `*out` is zero after a failure.
HawserStatus hawser_sockets_create(HawserHandle *out);

/// Gives a set the endpoint by which it reaches gateways, once. The set takes all its events, so do
/// not poll it. Destroy it after the set, which delivers what closed sockets had sent.
///
/// Fails with `HAWSER_ERR_UNSUPPORTED` unless it is of the native wire and does not reconnect. A
/// threadless one does its work inside `hawser_sockets_wait`, which then waits at most 1 ms.
HawserStatus hawser_sockets_attach(HawserHandle set, HawserHandle h);

/// Waits for at most `timeout_ms`, and names up to `max_sockets` sockets on which a call that would
/// have blocked is worth another try. It may return early, with none.
///
/// Sockets with a route hear from their gateway only inside this call, so keep calling it. It fails
/// with `HAWSER_ERR_INVALID_HANDLE` as soon as the set is destroyed.
HawserStatus hawser_sockets_wait(HawserHandle set,
                                 uint32_t timeout_ms,
                                 HawserSocket *sockets,
                                 uint32_t max_sockets,
                                 uint32_t *count);

/// Closes every socket of a set, ends any wait and frees the handle. `hawser_destroy_all` does this
/// for every set.
HawserStatus hawser_sockets_destroy(HawserHandle set);

/// Moves on the count of signal `key`, and wakes the threads that wait for it. A key is any number,
/// such as a socket's, and belongs to no set. Different keys may share a signal.
void hawser_signal_raise(uint32_t key);

/// Waits for at most `timeout_ms` while the count of signal `key` is `seen`, and returns the count.
uint32_t hawser_signal_wait(uint32_t key, uint32_t seen, uint32_t timeout_ms);

/// The library's `HAWSER_ABI_VERSION`. It goes up when calls or fields are added, so a program
/// works with any library whose number is at least that of its header.
uint32_t hawser_abi_version(void);

/// Copies the library's release, such as "1.2.3", in the manner of `hawser_last_error`.
uint32_t hawser_version(char *buffer, uint32_t size);

/// Copies the text of the calling thread's last failure. A later success does not clear it.
///
/// Returns the length of the whole text without its NUL. The copy is NUL-terminated UTF-8, cut at
/// a character to fit `size`. `buffer` may be NULL.
uint32_t hawser_last_error(char *buffer, uint32_t size);

/// Writes the `HAWSER_CAUSE_` value of the calling thread's last failure, for code that has to tell
/// apart failures that share a status.
HawserStatus hawser_last_error_cause(uint32_t *cause);

/// Copies the English sentence for a `HAWSER_REASON_` value, in the manner of `hawser_last_error`.
/// It is empty for a value that names no reason.
uint32_t hawser_reason_text(uint32_t reason, char *buffer, uint32_t size);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* HAWSER_H */
