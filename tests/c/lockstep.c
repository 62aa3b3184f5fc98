// Frame sync, from the lobby to a replay.
#include <stdio.h>

#include "fixtures.h"

static HawserConfig lockstep_config(void) {
    HawserConfig config = patient_config();
    config.wire = HAWSER_WIRE_LOCKSTEP;
    return config;
}

#define BYTES(text) (const uint8_t *)(text), (uint32_t)strlen(text)
#define CHECK_NULL(call, name) CHECK_FAILS(call, INVALID_ARGUMENT, NULL_POINTER, name)
#define CHECK_INVALID(call, text) CHECK_FAILS(call, INVALID_ARGUMENT, OTHER, text)

static HawserMatch match_of(Received received) {
    HawserMatch match;
    CHECK_OK(hawser_read_match(received.payload, received.event.length, &match, sizeof match));
    return match;
}

// As the header asks of programs, it ignores the kinds that the first one does not have.
static HawserMatch expect_match_event(HawserHandle endpoint, uint32_t kind) {
    Received received;
    do {
        received = next_event(endpoint);
    } while (received.event.kind > HAWSER_EVENT_RECORDING_FAILED);
    CHECK_EQUAL(received.event.kind, kind);
    return match_of(received);
}

static HawserPeer join(HawserHandle client, uint16_t port, const uint8_t *token, uint32_t length) {
    HawserPeer peer;
    CHECK_OK(hawser_join_match(client, LOOPBACK, port, token, length, 0, &peer));
    expect_event(client, HAWSER_EVENT_CONNECTED);
    return peer;
}

// Takes frames until one has an input, which must be this one from seat 0. Returns its number.
static uint32_t expect_input(HawserHandle client, const char *text) {
    for (;;) {
        Received received = expect_event(client, HAWSER_EVENT_FRAME);
        HawserFrame frame;
        HawserInput inputs[8];
        uint32_t count;
        CHECK_OK(hawser_read_frame(received.payload, received.event.length, &frame, sizeof frame,
                                   inputs, COUNT(inputs), &count));
        CHECK_EQUAL(frame.number, received.event.tag);
        if (count > 0) {
            CHECK(inputs[0].seat == 0 && inputs[0].length == strlen(text));
            CHECK(memcmp(received.payload + inputs[0].offset, text, strlen(text)) == 0);
            CHECK_EQUAL(hawser_read_frame(received.payload, received.event.length, &frame,
                                          sizeof frame, NULL, 0, &count),
                        HAWSER_ERR_BUFFER_TOO_SMALL);
            return frame.number;
        }
    }
}

#if HAWSER_ABI_VERSION >= 2
static void a_player_gets_in_through_the_lobby(void) {
    Server host = start_server(lockstep_config());
    uint16_t lobby_port;
    CHECK_OK(hawser_open_lobby(host.handle, LOOPBACK, 0, NULL, 0, &lobby_port));
    CHECK_EQUAL(lobby_port, host.port);
    HawserHandle asker = make_endpoint(patient_config()), client = make_endpoint(lockstep_config());
    HawserPeer lobby;
    CHECK_OK(hawser_connect_to_lobby(asker, LOOPBACK, lobby_port, &lobby));
    HawserMatchSettings settings = {.seats = 2, .tick_us = 20000};
    CHECK_OK(hawser_ask_lobby(asker, lobby, 5, HAWSER_LOBBY_ACTION_CREATE, "c", &settings, NULL));
    expect_event(asker, HAWSER_EVENT_CONNECTED);
    Received answer = expect_event(asker, HAWSER_EVENT_MESSAGE);
    HawserLobbyReply reply;
    CHECK_OK(hawser_read_lobby_reply(answer.payload, answer.event.length, &reply, sizeof reply));
    CHECK(answer.event.tag == 5 && reply.refusal == HAWSER_LOBBY_REFUSAL_NONE && reply.seat == 0);
    HawserPeer peer = join(client, (uint16_t)reply.port, reply.token, reply.token_length);
    CHECK_OK(hawser_start_match(host.handle, reply.room));
    CHECK(expect_match_event(client, HAWSER_EVENT_MATCH_STARTED).room == reply.room);
    CHECK_OK(hawser_disconnect(client, peer));
}
#endif

static void the_command_wire_is_told_how_to_reach_a_lobby(void) {
    HawserConfig config;
    CHECK_OK(hawser_config_init(&config, sizeof config, HAWSER_WIRE_COMMAND_TCP));
    HawserHandle asker = make_endpoint(config);
    CHECK_FAILS(hawser_ask_lobby(asker, 1, 0, HAWSER_LOBBY_ACTION_JOIN, "c", NULL, NULL),
                UNSUPPORTED, OTHER, "hawser_connect_to_lobby");
}

// Starts a host, and lets a client into its room with a token as a backend would make it.
static HawserPeer enter(Server *host, HawserHandle client, HawserPass pass) {
    HawserConfig config = lockstep_config();
    HawserTokenRequest request = {.player_id = 7, .lifetime_seconds = 600};
    CHECK_OK(hawser_generate_key(config.token_key));
    memcpy(request.token_key, config.token_key, HAWSER_KEY_SIZE);
    *host = start_server(config);
    CHECK_OK(hawser_server_key(host->handle, request.server_key));

    uint8_t data[HAWSER_MAX_TOKEN_DATA_SIZE], token[HAWSER_MAX_TOKEN_SIZE];
    uint32_t data_length, length;
    CHECK_OK(hawser_write_pass(&pass, sizeof pass, data, sizeof data, &data_length));
    CHECK_OK(hawser_issue_token(&request, sizeof request, data, data_length, token, sizeof token,
                                &length));
    return join(client, host->port, token, length);
}

static void a_player_plays(void) {
    Server host;
    HawserHandle client = make_endpoint(lockstep_config());
    HawserPass pass = {.room = 8, .settings = {.seats = 2, .tick_us = 20000}};
    HawserPeer peer = enter(&host, client, pass);
    CHECK_EQUAL(hawser_send_input(client, peer, NULL, 0), HAWSER_ERR_NOT_PLAYING);
    CHECK_OK(hawser_start_match(host.handle, pass.room));
    HawserMatch match = expect_match_event(client, HAWSER_EVENT_MATCH_STARTED);
    CHECK(match.room == pass.room && match.settings.tick_us == 20000 && match.seats == 1);
    CHECK_OK(hawser_send_input(client, peer, (const uint8_t *)"jump", 4));
    CHECK_OK(hawser_report_checksum(client, peer, expect_input(client, "jump"), 1));

#if HAWSER_ABI_VERSION >= 2
    uint32_t pending = 1;
    CHECK_OK(hawser_send_input_state(client, peer, (const uint8_t *)"left", 4));
    expect_input(client, "left");
    CHECK_OK(hawser_pending_inputs(client, peer, &pending));
    CHECK_EQUAL(pending, 0);
#endif

    uint64_t estimate;
    HawserLockstepStats stats;
    CHECK_OK(hawser_clock(client, peer, &estimate));
    CHECK_OK(hawser_refuse_new_matches(host.handle));
    CHECK_OK(hawser_lockstep_stats(host.handle, &stats, sizeof stats));
    CHECK(estimate > 0 && stats.running_matches == 1 && stats.inputs == (HAWSER_ABI_VERSION >= 2 ? 2 : 1));
    CHECK_OK(hawser_end_match(host.handle, pass.room));
}

static void a_backends_token_opens_a_room(void) {
    Server host;
    HawserHandle client = make_endpoint(lockstep_config());
    HawserPass pass = {.room = 9, .settings = {.seats = 1, .tick_us = 5000, .max_frames = 1}};
    enter(&host, client, pass);
    CHECK_EQUAL(expect_match_event(client, HAWSER_EVENT_MATCH_STARTED).players[0], 7);
    expect_event(client, HAWSER_EVENT_FRAME);
    CHECK_EQUAL(expect_match_event(client, HAWSER_EVENT_MATCH_ENDED).end, HAWSER_MATCH_END_FINISHED);
}

static void a_replay_plays_unless_something_is_wrong_with_it(void) {
    uint8_t file[1024];
    FILE *fixture = fopen("tests/lockstep/fixtures/version-1.replay", "rb");
    CHECK(fixture != NULL);
    uint32_t length = (uint32_t)fread(file, 1, sizeof file, fixture);
    fclose(fixture);
    HawserHandle viewer = make_endpoint(lockstep_config());
    HawserPeer peer;
    CHECK_OK(hawser_play_replay(viewer, file, length, &peer));
    expect_event(viewer, HAWSER_EVENT_CONNECTED);
    CHECK(expect_match_event(viewer, HAWSER_EVENT_MATCH_STARTED).is_replay);
    CHECK_EQUAL(expect_input(viewer, "up"), 2);

#define PLAY() hawser_play_replay(viewer, file, length, &peer)
    file[length - 1] ^= 1;
    CHECK_FAILS(PLAY(), INVALID_ARGUMENT, DAMAGED_REPLAY, "damaged");
    file[8] = 2;
    CHECK_FAILS(PLAY(), INVALID_ARGUMENT, NEWER_REPLAY, "newer");
    file[0] = 0;
    CHECK_FAILS(PLAY(), INVALID_ARGUMENT, NOT_A_REPLAY, "not a Hawser replay");
}

static void each_call_checks_its_arguments(void) {
    HawserHandle h = make_endpoint(lockstep_config()), plain = make_endpoint(patient_config());
    HawserPeer peer;
    HawserMatch match;
    HawserFrame frame;
    HawserLobbyReply reply;
    HawserLockstepStats stats;
    HawserPass pass = {.seat = 2};
    uint8_t bytes[64] = {0xff};
    uint32_t count;
    CHECK_NULL(hawser_join_match(h, NULL, 1, bytes, 1, 0, &peer), "host");
    CHECK_NULL(hawser_play_replay(h, NULL, 1, &peer), "file");
    CHECK_NULL(hawser_send_input(h, 1, NULL, 1), "data");
#if HAWSER_ABI_VERSION >= 2
    CHECK_NULL(hawser_send_input_state(h, 1, NULL, 1), "data");
    CHECK_NULL(hawser_send_input_for(h, 1, 1, 0, NULL, 1), "data");
    CHECK_FAILS(hawser_send_input_for(h, 1, 1, 2, NULL, 0), INVALID_ARGUMENT, UNKNOWN_CONSTANT, "is_state");
    CHECK_NULL(hawser_input_clock(h, 1, NULL), "out");
    CHECK_NULL(hawser_pending_inputs(h, 1, NULL), "out");
    CHECK_NULL(hawser_connect_to_lobby(h, NULL, 1, &peer), "host");
    CHECK_NULL(hawser_connect_to_lobby(h, LOOPBACK, 1, NULL), "peer");
    CHECK_EQUAL(hawser_connect_to_lobby(0, LOOPBACK, 1, &peer), HAWSER_ERR_INVALID_HANDLE);
#endif
    CHECK_NULL(hawser_record_matches(h, NULL), "folder");
    CHECK_NULL(hawser_clock(h, 0, NULL), "microseconds");
    CHECK_NULL(hawser_ask_lobby(h, 1, 0, HAWSER_LOBBY_ACTION_JOIN, NULL, NULL, NULL), "room_name");
    CHECK_INVALID(hawser_join_match(h, LOOPBACK, 1, bytes, 1, 0, &peer), "token");
    CHECK_INVALID(hawser_write_pass(&pass, sizeof pass, bytes, sizeof bytes, &count), "seat");
    CHECK_INVALID(hawser_read_match(bytes, 1, &match, sizeof match), "match event");
    CHECK_INVALID(hawser_read_frame(bytes, 1, &frame, sizeof frame, NULL, 0, &count), "frame event");
    CHECK_INVALID(hawser_read_lobby_reply(bytes, 1, &reply, sizeof reply), "reply");
    CHECK_FAILS(hawser_ask_lobby(h, 1, 0, 99, "a", NULL, NULL), INVALID_ARGUMENT, UNKNOWN_CONSTANT,
                "action");
    CHECK_EQUAL(hawser_report_checksum(h, 1, 1, 0), HAWSER_ERR_UNKNOWN_PEER);
    if (!IN_BROWSER) {
        CHECK_INVALID(hawser_open_lobby(h, LOOPBACK, 0, NULL, 0, NULL), "listen");
        CHECK_EQUAL(hawser_start_match(h, 1), HAWSER_ERR_UNKNOWN_ROOM);
        CHECK_EQUAL(hawser_end_match(h, 1), HAWSER_ERR_UNKNOWN_ROOM);
    }
    CHECK_EQUAL(hawser_lockstep_stats(plain, &stats, sizeof stats), HAWSER_ERR_UNSUPPORTED);
    CHECK_EQUAL(hawser_refuse_new_matches(0), HAWSER_ERR_INVALID_HANDLE);
}

#if HAWSER_ABI_VERSION >= 2
// Passes over the events that a room sends at its own pace.
static Received await_event(HawserHandle client, uint32_t kind) {
    for (;;) {
        Received received = next_event(client);
        if (received.event.kind == kind) {
            return received;
        }
        CHECK(received.event.kind == HAWSER_EVENT_ROSTER || received.event.kind == HAWSER_EVENT_FRAME);
    }
}

static bool is_text(const uint8_t *data, uint32_t length, const char *text) {
    return length == strlen(text) && memcmp(data, text, length) == 0;
}

static bool has_data(Received received, const char *room, const char *first_seat) {
    HawserMatch match = match_of(received);
    uint8_t data[HAWSER_MAX_SEAT_DATA_SIZE];
    uint32_t length;
#define READ_SEAT(seat, size) \
    hawser_read_seat_data(received.payload, received.event.length, seat, data, size, &length)
    CHECK_INVALID(READ_SEAT(match.settings.seats, sizeof data), "seat");
    CHECK_EQUAL(READ_SEAT(0, 1), HAWSER_ERR_BUFFER_TOO_SMALL);
    CHECK_OK(READ_SEAT(0, sizeof data));
    return is_text(match.room_data, match.room_data_length, room) && is_text(data, length, first_seat);
}

static void a_player_chooses_talks_and_reports_a_result(void) {
    Server host;
    HawserHandle client = make_endpoint(lockstep_config());
    HawserPass pass = {.room = 8, .settings = {.seats = 1, .tick_us = 20000, .waits_for_ready = 1}};
    HawserPeer peer = enter(&host, client, pass);
    HawserMatch roster = match_of(expect_event(client, HAWSER_EVENT_ROSTER));
    CHECK(roster.seats == 1 && roster.ready == 0 && roster.leader == 0 && roster.players[0] == 7);
    CHECK_FAILS(hawser_report_result(client, peer, 1, NULL, 0), NOT_PLAYING, OTHER, "that frame");
    CHECK_FAILS(hawser_send_to_room(client, peer, noise(), HAWSER_MAX_ROOM_MESSAGE_SIZE + 1),
                TOO_LARGE, OTHER, "room message");

    CHECK_OK(hawser_send_to_room(client, peer, BYTES("all")));
    CHECK_OK(hawser_send_to_seats(client, peer, 2, BYTES("another")));
    CHECK_OK(hawser_send_to_seats(client, peer, 1, BYTES("me")));
    Received message = await_event(client, HAWSER_EVENT_ROOM_MESSAGE);
    CHECK(payload_is(message, "all") && message.event.tag == 0 && message.event.msg_id == 0);
    message = await_event(client, HAWSER_EVENT_ROOM_MESSAGE);
    CHECK(payload_is(message, "me") && message.event.msg_id == 1);

    CHECK_OK(hawser_set_room_data(client, peer, BYTES("reef")));
    CHECK_OK(hawser_set_seat_data(client, peer, BYTES("Ann")));
    CHECK_OK(hawser_set_ready(client, peer, 1));
    CHECK(has_data(await_event(client, HAWSER_EVENT_MATCH_STARTED), "reef", "Ann"));
    CHECK_FAILS(hawser_set_ready(client, peer, 0), NOT_PLAYING, OTHER, "has started");

    expect_event(client, HAWSER_EVENT_FRAME);
    CHECK_OK(hawser_report_result(client, peer, 1, BYTES("won")));
    Received end = await_event(client, HAWSER_EVENT_MATCH_ENDED);
    CHECK(match_of(end).end == HAWSER_MATCH_END_AGREED && match_of(end).claim_count == 1);
    HawserClaim claim;
    CHECK_OK(hawser_read_claim(end.payload, end.event.length, 0, &claim, sizeof claim));
    CHECK(claim.seats == 1 && claim.frame == 1 && is_text(claim.data, claim.length, "won"));
    CHECK_INVALID(hawser_read_claim(end.payload, end.event.length, 1, &claim, sizeof claim), "index");

    HawserLockstepStats stats;
    CHECK_OK(hawser_lockstep_stats(host.handle, &stats, sizeof stats));
    CHECK(stats.matches_ended[HAWSER_MATCH_END_AGREED - 1] == 1 && stats.room_messages == 3);
}

static void an_input_waits_for_its_frame(void) {
    Server host;
    HawserHandle client = make_endpoint(lockstep_config());
    HawserPass pass = {.room = 8, .settings = {.seats = 2, .tick_us = 10000}};
    HawserPeer peer = enter(&host, client, pass);
    double ticks;
    CHECK_EQUAL(hawser_input_clock(client, peer, &ticks), HAWSER_ERR_NOT_PLAYING);
    CHECK_OK(hawser_start_match(host.handle, pass.room));
    expect_match_event(client, HAWSER_EVENT_MATCH_STARTED);
    expect_event(client, HAWSER_EVENT_FRAME);
    CHECK_OK(hawser_input_clock(client, peer, &ticks));
    CHECK(ticks > 0);
    uint32_t frame = (uint32_t)ticks + 10;
    CHECK_OK(hawser_send_input_for(client, peer, frame, 0, BYTES("jump")));
    CHECK(expect_input(client, "jump") >= frame);
}

static void a_pass_brings_the_games_data(void) {
    Server host;
    HawserHandle client = make_endpoint(lockstep_config());
    HawserPass pass = {.room = 8, .room_data = "reef", .room_data_length = 4};
    memcpy(pass.seat_data, "Ann", pass.seat_data_length = 3);
    HawserPeer peer = enter(&host, client, pass);
    CHECK(has_data(expect_event(client, HAWSER_EVENT_ROSTER), "reef", "Ann"));
    CHECK_FAILS(hawser_set_seat_data(client, peer, NULL, 0), NOT_PLAYING, OTHER, "token");
    CHECK_FAILS(hawser_set_room_data(client, peer, NULL, 0), NOT_PLAYING, OTHER, "leader");

    uint8_t data[HAWSER_MAX_TOKEN_DATA_SIZE];
    uint32_t length;
    pass.room_data_length = HAWSER_MAX_PASS_DATA_SIZE;
    CHECK_EQUAL(hawser_write_pass(&pass, sizeof pass, data, sizeof data, &length), HAWSER_ERR_TOO_LARGE);
}

static void a_lobby_lists_a_room_until_its_player_leaves(void) {
    Server host = start_server(lockstep_config());
    CHECK_OK(hawser_open_lobby(host.handle, LOOPBACK, 0, NULL, 0, NULL));
    HawserHandle asker = make_endpoint(patient_config());
    HawserPeer lobby;
    CHECK_OK(hawser_connect_to_lobby(asker, LOOPBACK, host.port, &lobby));
    expect_event(asker, HAWSER_EVENT_CONNECTED);
    HawserLobbyOptions options = {.is_listed = 1, .room_data = "reef", .room_data_length = 4};
    HawserLobbyReply seat, list;
    Received answer;
#define ASK(action, name, secret, reply)                                                          \
    CHECK_OK(hawser_ask_lobby_with(asker, lobby, 0, HAWSER_LOBBY_ACTION_##action, name, NULL,     \
                                   secret, &options, sizeof options));                            \
    answer = expect_event(asker, HAWSER_EVENT_MESSAGE);                                           \
    CHECK_OK(hawser_read_lobby_reply(answer.payload, answer.event.length, &reply, sizeof reply)); \
    CHECK_EQUAL(reply.refusal, HAWSER_LOBBY_REFUSAL_NONE)
    ASK(CREATE, "Duel", NULL, seat);
    ASK(LIST, "du", NULL, list);
    CHECK(list.room_count == 1 && list.has_more == 0);
    HawserRoomListing room;
#define READ_ROOM(index) \
    hawser_read_room_listing(answer.payload, answer.event.length, index, &room, sizeof room)
    CHECK_OK(READ_ROOM(0));
    CHECK(strcmp((const char *)room.name, "Duel") == 0 && is_text(room.data, room.data_length, "reef"));
    CHECK(room.players == 1 && room.settings.seats == 2 && !room.has_started);
    CHECK_INVALID(READ_ROOM(1), "index");

    memcpy(options.after, room.name, sizeof options.after);
    ASK(LIST, "", NULL, list);
    CHECK_EQUAL(list.room_count, 0);
    options.after[0] = 0;
    ASK(LEAVE, "Duel", seat.secret, list);
    ASK(LIST, "", NULL, list);
    CHECK_EQUAL(list.room_count, 0);
}

static void each_room_call_checks_its_arguments(void) {
    HawserConfig config = lockstep_config();
    HawserHandle h = make_endpoint(config);
    HawserClaim claim;
    HawserRoomListing room;
    uint8_t bytes[8] = {0xff};
    uint32_t length;
    CHECK_NULL(hawser_set_seat_data(h, 1, NULL, 1), "data");
    CHECK_NULL(hawser_set_room_data(h, 1, NULL, 1), "data");
    CHECK_NULL(hawser_send_to_room(h, 1, NULL, 1), "data");
    CHECK_NULL(hawser_send_to_seats(h, 1, 1, NULL, 1), "data");
    CHECK_NULL(hawser_report_result(h, 1, 1, NULL, 1), "data");
    CHECK_NULL(hawser_read_seat_data(bytes, 1, 0, bytes, sizeof bytes, NULL), "data_length");
    CHECK_FAILS(hawser_set_ready(h, 1, 2), INVALID_ARGUMENT, UNKNOWN_CONSTANT, "is_ready");
    CHECK_EQUAL(hawser_set_ready(h, 1, 1), HAWSER_ERR_UNKNOWN_PEER);
    CHECK_INVALID(hawser_read_seat_data(bytes, 1, 0, bytes, sizeof bytes, &length), "match event");
    CHECK_INVALID(hawser_read_claim(bytes, 1, 0, &claim, sizeof claim), "match event");
    CHECK_INVALID(hawser_read_room_listing(bytes, 1, 0, &room, sizeof room), "list");

    HawserLobbyOptions options = {.seat_data_length = HAWSER_MAX_SEAT_DATA_SIZE + 1};
#define JOIN_WITH(options, size) \
    hawser_ask_lobby_with(h, 1, 0, HAWSER_LOBBY_ACTION_JOIN, "a", NULL, NULL, options, size)
    CHECK_FAILS(JOIN_WITH(&options, sizeof options), TOO_LARGE, OTHER, "seat's data");
    CHECK_FAILS(JOIN_WITH(&options, 3), INVALID_ARGUMENT, STRUCT_SIZE, "HawserLobbyOptions");
    CHECK_NULL(JOIN_WITH(NULL, sizeof options), "HawserLobbyOptions");
    config.spectator_delay_ms = 3600001;
    CHECK_INVALID(hawser_create(&config, &h), "spectator_delay");
}
#endif

void run_lockstep_tests(void) {
#if HAWSER_ABI_VERSION >= 2
    RUN(a_player_gets_in_through_the_lobby);
    RUN(a_player_chooses_talks_and_reports_a_result);
    RUN(an_input_waits_for_its_frame);
    RUN(a_pass_brings_the_games_data);
    RUN(a_lobby_lists_a_room_until_its_player_leaves);
    RUN(each_room_call_checks_its_arguments);
#endif
    RUN_NATIVELY(the_command_wire_is_told_how_to_reach_a_lobby, NEEDS_OLDER_WIRE);
    RUN(a_player_plays);
    RUN(a_backends_token_opens_a_room);
    RUN(a_replay_plays_unless_something_is_wrong_with_it);
    RUN(each_call_checks_its_arguments);
}
