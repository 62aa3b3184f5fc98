// Pins every struct's layout, so that a change which would break built programs fails to compile.
#include <stddef.h>

#include "hawser.h"

// Each field covers the bytes from `start` up to `end`, and the next starts there: no padding.
#define FIELD(type, name, start, end)                                \
    _Static_assert(offsetof(type, name) == (start) &&                \
                       sizeof(((type *)0)->name) == (end) - (start), \
                   #type "." #name " has moved or changed size")
#define SIZE(type, size) _Static_assert(sizeof(type) == (size), #type " has changed size")

SIZE(HawserHandle, 8);
SIZE(HawserPeer, 4);
SIZE(HawserStatus, 4);

FIELD(HawserConfig, size, 0, 4);
FIELD(HawserConfig, wire, 4, 8);
FIELD(HawserConfig, uuid, 8, 12);
FIELD(HawserConfig, heartbeat_msg_id, 12, 14);
FIELD(HawserConfig, threadless, 14, 16);
FIELD(HawserConfig, max_peers, 16, 20);
FIELD(HawserConfig, max_reliable_size, 20, 24);
FIELD(HawserConfig, max_unreliable_size, 24, 28);
FIELD(HawserConfig, max_packet_size, 28, 32);
FIELD(HawserConfig, send_queue_size, 32, 36);
FIELD(HawserConfig, receive_queue_size, 36, 40);
FIELD(HawserConfig, memory_limit, 40, 48);
FIELD(HawserConfig, timeout_ms, 48, 52);
FIELD(HawserConfig, connect_timeout_ms, 52, 56);
FIELD(HawserConfig, keepalive_ms, 56, 60);
FIELD(HawserConfig, disconnect_timeout_ms, 60, 64);
FIELD(HawserConfig, linger_ms, 64, 68);
FIELD(HawserConfig, unreliable_expiry_ms, 68, 72);
FIELD(HawserConfig, channel_priorities, 72, 104);
FIELD(HawserConfig, secret_key, 104, 136);
FIELD(HawserConfig, token_key, 136, 168);
FIELD(HawserConfig, server_id, 168, 176);
FIELD(HawserConfig, cipher, 176, 180);
FIELD(HawserConfig, peer_heartbeat_msg_id, 180, 182);
FIELD(HawserConfig, heartbeats, 182, 184);
FIELD(HawserConfig, idle_timeout_ms, 184, 188);
FIELD(HawserConfig, heartbeat_interval_ms, 188, 192);
FIELD(HawserConfig, slow_heartbeat_interval_ms, 192, 196);
FIELD(HawserConfig, loss_timeout_ms, 196, 200);
FIELD(HawserConfig, max_resends, 200, 204);
FIELD(HawserConfig, max_rtt_ms, 204, 208);
FIELD(HawserConfig, max_loss_ppm, 208, 212);
FIELD(HawserConfig, bad_rtt_ms, 212, 216);
FIELD(HawserConfig, bad_loss_ppm, 216, 220);
FIELD(HawserConfig, address_hold_ms, 220, 224);
FIELD(HawserConfig, ping_interval_ms, 224, 228);
FIELD(HawserConfig, ping_timeout_ms, 228, 232);
FIELD(HawserConfig, reconnect_attempts, 232, 236);
FIELD(HawserConfig, reconnect_delay_ms, 236, 240);
FIELD(HawserConfig, reconnect_max_delay_ms, 240, 244);
FIELD(HawserConfig, max_rooms, 244, 248);
FIELD(HawserConfig, max_spectators, 248, 252);
FIELD(HawserConfig, max_history_size, 252, 256);
FIELD(HawserConfig, empty_timeout_ms, 256, 260);
FIELD(HawserConfig, catch_up_rate, 260, 264);
FIELD(HawserConfig, redundancy, 264, 268);
FIELD(HawserConfig, max_peers_per_address, 268, 272);
#if HAWSER_ABI_VERSION >= 2
FIELD(HawserConfig, requires_approval, 272, 274);
FIELD(HawserConfig, allow_unverified_server, 274, 276);
FIELD(HawserConfig, approval_timeout_ms, 276, 280);
FIELD(HawserConfig, max_total_history_size, 280, 288);
FIELD(HawserConfig, carrier, 288, 292);
FIELD(HawserConfig, allowed_origins, 292, 1312);
FIELD(HawserConfig, reconnect_after_kick, 1312, 1314);
FIELD(HawserConfig, reconnect_optimistic, 1314, 1316);
FIELD(HawserConfig, default_delivery, 1316, 1320);
FIELD(HawserConfig, framing, 1320, 1324);
FIELD(HawserConfig, half_open, 1324, 1326);
FIELD(HawserConfig, length_big_endian, 1326, 1328);
FIELD(HawserConfig, length_offset, 1328, 1332);
FIELD(HawserConfig, length_width, 1332, 1336);
FIELD(HawserConfig, length_adjustment, 1336, 1340);
FIELD(HawserConfig, length_strip, 1340, 1344);
FIELD(HawserConfig, magic_size, 1344, 1348);
FIELD(HawserConfig, magic, 1348, 1356);
FIELD(HawserConfig, delimiter_size, 1356, 1360);
FIELD(HawserConfig, delimiter, 1360, 1368);
FIELD(HawserConfig, max_send_rate, 1368, 1372);
FIELD(HawserConfig, max_total_send_rate, 1372, 1376);
FIELD(HawserConfig, trusted_proxies, 1376, 2400);
FIELD(HawserConfig, allow_direct_paths, 2400, 2404);
FIELD(HawserConfig, spectator_delay_ms, 2404, 2408);
SIZE(HawserConfig, 2408);

FIELD(HawserProgress, done, 0, 4);
FIELD(HawserProgress, total, 4, 8);
FIELD(HawserProgress, service, 8, 10);
FIELD(HawserProgress, msg_id, 10, 12);
FIELD(HawserProgress, tag, 12, 16);
FIELD(HawserProgress, delivery, 16, 20);
SIZE(HawserProgress, 20);

FIELD(HawserAbandoned, messages, 0, 8);
FIELD(HawserAbandoned, bytes, 8, 16);
SIZE(HawserAbandoned, 16);
#else
SIZE(HawserConfig, 272);
#endif

FIELD(HawserTokenRequest, token_key, 0, 32);
FIELD(HawserTokenRequest, server_key, 32, 64);
FIELD(HawserTokenRequest, player_id, 64, 72);
FIELD(HawserTokenRequest, server_id, 72, 80);
FIELD(HawserTokenRequest, lifetime_seconds, 80, 84);
FIELD(HawserTokenRequest, reserved, 84, 88);
SIZE(HawserTokenRequest, 88);

FIELD(HawserLink, seed, 0, 8);
FIELD(HawserLink, delay_ms, 8, 12);
FIELD(HawserLink, jitter_ms, 12, 16);
FIELD(HawserLink, loss_ppm, 16, 20);
FIELD(HawserLink, duplicate_ppm, 20, 24);
FIELD(HawserLink, reorder_ppm, 24, 28);
FIELD(HawserLink, reorder_delay_ms, 28, 32);
FIELD(HawserLink, outage_ppm, 32, 36);
FIELD(HawserLink, outage_ms, 36, 40);
FIELD(HawserLink, rate_kbps, 40, 44);
FIELD(HawserLink, queue_ms, 44, 48);
FIELD(HawserLink, max_packet_size, 48, 52);
FIELD(HawserLink, reserved, 52, 56);
#if HAWSER_ABI_VERSION >= 2
FIELD(HawserLink, policer_size, 56, 64);
FIELD(HawserLink, stall_ms, 64, 68);
FIELD(HawserLink, stall_interval_ms, 68, 72);
SIZE(HawserLink, 72);
#else
SIZE(HawserLink, 56);
#endif

FIELD(HawserMessage, peer, 0, 4);
FIELD(HawserMessage, service, 4, 6);
FIELD(HawserMessage, msg_id, 6, 8);
FIELD(HawserMessage, tag, 8, 12);
FIELD(HawserMessage, receipt, 12, 16);
FIELD(HawserMessage, channel, 16, 17);
FIELD(HawserMessage, delivery, 17, 18);
#if HAWSER_ABI_VERSION >= 2
FIELD(HawserMessage, greeting, 18, 19);
FIELD(HawserMessage, reserved, 19, 32);
#else
FIELD(HawserMessage, reserved, 18, 32);
#endif
SIZE(HawserMessage, 32);

FIELD(HawserEvent, kind, 0, 4);
FIELD(HawserEvent, peer, 4, 8);
FIELD(HawserEvent, offset, 8, 12);
FIELD(HawserEvent, length, 12, 16);
FIELD(HawserEvent, service, 16, 18);
FIELD(HawserEvent, msg_id, 18, 20);
FIELD(HawserEvent, tag, 20, 24);
FIELD(HawserEvent, receipt, 24, 28);
FIELD(HawserEvent, reason, 28, 32);
FIELD(HawserEvent, channel, 32, 33);
FIELD(HawserEvent, delivery, 33, 34);
FIELD(HawserEvent, reserved, 34, 48);
SIZE(HawserEvent, 48);

FIELD(HawserPeerInfo, player_id, 0, 8);
FIELD(HawserPeerInfo, max_reliable_size, 8, 12);
FIELD(HawserPeerInfo, max_unreliable_size, 12, 16);
FIELD(HawserPeerInfo, port, 16, 18);
FIELD(HawserPeerInfo, has_token, 18, 20);
FIELD(HawserPeerInfo, token_data_length, 20, 24);
FIELD(HawserPeerInfo, address, 24, 88);
FIELD(HawserPeerInfo, server_key, 88, 120);
FIELD(HawserPeerInfo, token_data, 120, 376);
#if HAWSER_ABI_VERSION >= 2
FIELD(HawserPeerInfo, carrier, 376, 380);
FIELD(HawserPeerInfo, reserved, 380, 384);
SIZE(HawserPeerInfo, 384);
#else
SIZE(HawserPeerInfo, 376);
#endif

FIELD(HawserStats, rtt_us, 0, 4);
FIELD(HawserStats, jitter_us, 4, 8);
FIELD(HawserStats, loss_ppm, 8, 12);
FIELD(HawserStats, peers, 12, 16);
FIELD(HawserStats, packets_sent, 16, 24);
FIELD(HawserStats, packets_received, 24, 32);
FIELD(HawserStats, bytes_sent, 32, 40);
FIELD(HawserStats, bytes_received, 40, 48);
FIELD(HawserStats, messages_sent, 48, 56);
FIELD(HawserStats, messages_received, 56, 64);
FIELD(HawserStats, packets_lost, 64, 72);
FIELD(HawserStats, resends, 72, 80);
FIELD(HawserStats, send_rate, 80, 88);
FIELD(HawserStats, receive_rate, 88, 96);
FIELD(HawserStats, send_packet_rate, 96, 100);
FIELD(HawserStats, receive_packet_rate, 100, 104);
FIELD(HawserStats, bandwidth, 104, 112);
FIELD(HawserStats, send_queue_bytes, 112, 120);
FIELD(HawserStats, receive_queue_bytes, 120, 128);
FIELD(HawserStats, bytes_in_flight, 128, 136);
FIELD(HawserStats, dropped_malformed, 136, 144);
FIELD(HawserStats, dropped_unauthenticated, 144, 152);
FIELD(HawserStats, dropped_duplicate, 152, 160);
FIELD(HawserStats, dropped_unknown_peer, 160, 168);
FIELD(HawserStats, dropped_rate_limited, 168, 176);
FIELD(HawserStats, dropped_queue_full, 176, 184);
FIELD(HawserStats, dropped_too_large, 184, 192);
FIELD(HawserStats, dropped_stale, 192, 200);
FIELD(HawserStats, dropped_expired, 200, 208);
FIELD(HawserStats, dropped_by_socket, 208, 216);
FIELD(HawserStats, dropped_by_link, 216, 224);
FIELD(HawserStats, dropped_server_full, 224, 232);
SIZE(HawserStats, 232);

FIELD(HawserMatchSettings, seed, 0, 8);
FIELD(HawserMatchSettings, seats, 8, 12);
FIELD(HawserMatchSettings, tick_us, 12, 16);
FIELD(HawserMatchSettings, late_policy, 16, 20);
FIELD(HawserMatchSettings, max_input_size, 20, 24);
FIELD(HawserMatchSettings, max_inputs_per_frame, 24, 28);
FIELD(HawserMatchSettings, max_frames, 28, 32);
FIELD(HawserMatchSettings, start_timeout_ms, 32, 36);
#if HAWSER_ABI_VERSION >= 2
FIELD(HawserMatchSettings, waits_for_ready, 36, 40);
FIELD(HawserMatchSettings, reserved, 40, 64);
#else
FIELD(HawserMatchSettings, reserved, 36, 64);
#endif
SIZE(HawserMatchSettings, 64);

FIELD(HawserPass, room, 0, 8);
FIELD(HawserPass, seat, 8, 12);
FIELD(HawserPass, reserved, 12, 16);
FIELD(HawserPass, settings, 16, 80);
#if HAWSER_ABI_VERSION >= 2
FIELD(HawserPass, room_data_length, 80, 84);
FIELD(HawserPass, seat_data_length, 84, 88);
FIELD(HawserPass, room_data, 88, 280);
FIELD(HawserPass, seat_data, 280, 472);
SIZE(HawserPass, 472);
#else
SIZE(HawserPass, 80);
#endif

FIELD(HawserMatch, room, 0, 8);
FIELD(HawserMatch, seats, 8, 16);
FIELD(HawserMatch, frame, 16, 20);
FIELD(HawserMatch, seat, 20, 24);
FIELD(HawserMatch, end, 24, 28);
FIELD(HawserMatch, is_replay, 28, 32);
FIELD(HawserMatch, settings, 32, 96);
FIELD(HawserMatch, players, 96, 608);
FIELD(HawserMatch, text, 608, 1632);
#if HAWSER_ABI_VERSION >= 2
FIELD(HawserMatch, ready, 1632, 1640);
FIELD(HawserMatch, leader, 1640, 1644);
FIELD(HawserMatch, delay_ms, 1644, 1648);
FIELD(HawserMatch, claim_count, 1648, 1652);
FIELD(HawserMatch, room_data_length, 1652, 1656);
FIELD(HawserMatch, room_data, 1656, 2168);
SIZE(HawserMatch, 2168);
#else
SIZE(HawserMatch, 1632);
#endif

FIELD(HawserFrame, number, 0, 4);
FIELD(HawserFrame, newest, 4, 8);
FIELD(HawserFrame, present, 8, 16);
FIELD(HawserFrame, joined, 16, 24);
FIELD(HawserFrame, left, 24, 32);
SIZE(HawserFrame, 32);

FIELD(HawserInput, seat, 0, 4);
FIELD(HawserInput, offset, 4, 8);
FIELD(HawserInput, length, 8, 12);
FIELD(HawserInput, reserved, 12, 16);
SIZE(HawserInput, 16);

FIELD(HawserLobbyReply, room, 0, 8);
FIELD(HawserLobbyReply, refusal, 8, 12);
FIELD(HawserLobbyReply, seat, 12, 16);
FIELD(HawserLobbyReply, port, 16, 20);
FIELD(HawserLobbyReply, token_length, 20, 24);
FIELD(HawserLobbyReply, secret, 24, 40);
FIELD(HawserLobbyReply, token, 40, 552);
FIELD(HawserLobbyReply, host, 552, 808);
FIELD(HawserLobbyReply, text, 808, 1064);
#if HAWSER_ABI_VERSION >= 2
FIELD(HawserLobbyReply, room_count, 1064, 1068);
FIELD(HawserLobbyReply, has_more, 1068, 1072);
SIZE(HawserLobbyReply, 1072);
#else
SIZE(HawserLobbyReply, 1064);
#endif

FIELD(HawserLockstepStats, rooms, 0, 4);
FIELD(HawserLockstepStats, running_matches, 4, 8);
FIELD(HawserLockstepStats, players, 8, 12);
FIELD(HawserLockstepStats, spectators, 12, 16);
FIELD(HawserLockstepStats, history_bytes, 16, 24);
FIELD(HawserLockstepStats, matches_started, 24, 32);
FIELD(HawserLockstepStats, frames, 32, 40);
FIELD(HawserLockstepStats, inputs, 40, 48);
FIELD(HawserLockstepStats, inputs_dropped, 48, 56);
FIELD(HawserLockstepStats, desyncs, 56, 64);
FIELD(HawserLockstepStats, peers_expelled, 64, 72);
FIELD(HawserLockstepStats, tick_lateness_total_us, 72, 80);
FIELD(HawserLockstepStats, tick_lateness, 80, 144);
#if HAWSER_ABI_VERSION >= 2
FIELD(HawserLockstepStats, matches_ended, 144, 208);
FIELD(HawserLockstepStats, room_messages, 208, 216);
FIELD(HawserLockstepStats, round_trip_total_us, 216, 224);
FIELD(HawserLockstepStats, round_trips, 224, 288);
FIELD(HawserLockstepStats, free_rooms, 288, 296);
FIELD(HawserLockstepStats, delayed_messages_dropped, 296, 304);
SIZE(HawserLockstepStats, 304);
#else
SIZE(HawserLockstepStats, 144);
#endif

#if HAWSER_ABI_VERSION >= 2
FIELD(HawserClaim, seats, 0, 8);
FIELD(HawserClaim, frame, 8, 12);
FIELD(HawserClaim, length, 12, 16);
FIELD(HawserClaim, data, 16, 528);
SIZE(HawserClaim, 528);

FIELD(HawserLobbyOptions, is_listed, 0, 4);
FIELD(HawserLobbyOptions, room_data_length, 4, 8);
FIELD(HawserLobbyOptions, seat_data_length, 8, 12);
FIELD(HawserLobbyOptions, after, 12, 80);
FIELD(HawserLobbyOptions, room_data, 80, 592);
FIELD(HawserLobbyOptions, seat_data, 592, 848);
SIZE(HawserLobbyOptions, 848);

FIELD(HawserRoomListing, settings, 0, 64);
FIELD(HawserRoomListing, players, 64, 68);
FIELD(HawserRoomListing, has_started, 68, 72);
FIELD(HawserRoomListing, data_length, 72, 76);
FIELD(HawserRoomListing, name, 76, 144);
FIELD(HawserRoomListing, data, 144, 656);
SIZE(HawserRoomListing, 656);

FIELD(HawserSearchState, count, 0, 4);
FIELD(HawserSearchState, is_finished, 4, 8);
FIELD(HawserSearchState, reason, 8, 12);
FIELD(HawserSearchState, text, 12, 268);
SIZE(HawserSearchState, 268);

FIELD(HawserServerStatus, players, 0, 4);
FIELD(HawserServerStatus, max_players, 4, 8);
FIELD(HawserServerStatus, round_trip_us, 8, 12);
FIELD(HawserServerStatus, data_length, 12, 16);
FIELD(HawserServerStatus, key, 16, 48);
FIELD(HawserServerStatus, address, 48, 208);
FIELD(HawserServerStatus, data, 208, 720);
SIZE(HawserServerStatus, 720);
#endif
