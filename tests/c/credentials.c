// Keys, pinning and connect tokens.
#include "fixtures.h"

typedef struct {
    uint8_t bytes[HAWSER_MAX_TOKEN_SIZE];
    uint32_t length;
} Token;

// A server that demands tokens, and a request that it would accept.
typedef struct {
    Server server;
    HawserTokenRequest request;
} GuardedServer;

static GuardedServer start_guarded_server(void) {
    HawserConfig config = patient_config();
    config.server_id = 12;
    CHECK_OK(hawser_generate_key(config.secret_key));
    CHECK_OK(hawser_generate_key(config.token_key));
    HawserTokenRequest request = {.player_id = 1ull << 40, .server_id = 12, .lifetime_seconds = 60};
    memcpy(request.token_key, config.token_key, HAWSER_KEY_SIZE);
    CHECK_OK(hawser_public_key(config.secret_key, request.server_key));
    return (GuardedServer){start_server(config), request};
}

static Token issue(HawserTokenRequest request) {
    Token token;
    CHECK_OK(hawser_issue_token(&request, sizeof request, noise(), HAWSER_MAX_TOKEN_DATA_SIZE,
                                token.bytes, sizeof token.bytes, &token.length));
    return token;
}

// Returns a new client that has started to connect.
static HawserHandle dial(Server server, const uint8_t *server_key, Token token) {
    HawserHandle client = make_endpoint(patient_config());
    HawserPeer peer;
    CHECK_OK(hawser_connect_with(client, LOOPBACK, server.port, server_key, token.bytes,
                                 token.length, NULL, 0, &peer));
    return client;
}

static const Token NO_TOKEN = {.length = 0};

static void generated_keys_differ(void) {
    uint8_t first[HAWSER_KEY_SIZE], second[HAWSER_KEY_SIZE];
    CHECK_OK(hawser_generate_key(first));
    CHECK_OK(hawser_generate_key(second));
    CHECK(memcmp(first, second, HAWSER_KEY_SIZE) != 0);
}

static void a_client_reaches_the_server_that_it_pinned(void) {
    HawserConfig config = patient_config();
    CHECK_OK(hawser_generate_key(config.secret_key));
    Server server = start_server(config);
    uint8_t derived[HAWSER_KEY_SIZE], reported[HAWSER_KEY_SIZE];
    CHECK_OK(hawser_public_key(config.secret_key, derived));
    CHECK_OK(hawser_server_key(server.handle, reported));
    CHECK(memcmp(derived, reported, HAWSER_KEY_SIZE) == 0);

    HawserHandle client = dial(server, derived, NO_TOKEN);
    HawserPeerInfo info = info_of(client, expect_event(client, HAWSER_EVENT_CONNECTED).event.peer);
    CHECK(memcmp(info.server_key, derived, HAWSER_KEY_SIZE) == 0);
}

static void a_client_refuses_a_server_with_another_key(void) {
    uint8_t other_key[HAWSER_KEY_SIZE];
    CHECK_OK(hawser_server_key(make_endpoint(patient_config()), other_key));
    Server server = start_server(patient_config());
    expect_disconnect(dial(server, other_key, NO_TOKEN), HAWSER_REASON_SERVER_KEY_MISMATCH);
    expect_no_event(server.handle);
}

static void a_token_admits_its_player_once(void) {
    GuardedServer guarded = start_guarded_server();
    Token token = issue(guarded.request);
    expect_event(dial(guarded.server, NULL, token), HAWSER_EVENT_CONNECTED);
    HawserPeer player = expect_event(guarded.server.handle, HAWSER_EVENT_CONNECTED).event.peer;
    HawserPeerInfo info = info_of(guarded.server.handle, player);
    CHECK_EQUAL(info.has_token, 1);
    CHECK_EQUAL(info.player_id, guarded.request.player_id);
    CHECK_EQUAL(info.token_data_length, HAWSER_MAX_TOKEN_DATA_SIZE);
    CHECK(memcmp(info.token_data, noise(), HAWSER_MAX_TOKEN_DATA_SIZE) == 0);

    expect_disconnect(dial(guarded.server, NULL, token), HAWSER_REASON_TOKEN_USED);
}

static void a_new_token_for_the_same_player_replaces_the_connection(void) {
    GuardedServer guarded = start_guarded_server();
    HawserHandle first = dial(guarded.server, NULL, issue(guarded.request));
    expect_event(first, HAWSER_EVENT_CONNECTED);
    expect_event(dial(guarded.server, NULL, issue(guarded.request)), HAWSER_EVENT_CONNECTED);
    expect_disconnect(first, HAWSER_REASON_REPLACED);
}

static void each_wrong_token_has_its_own_reason(void) {
    GuardedServer guarded = start_guarded_server();
    Server server = guarded.server;
    expect_disconnect(dial(server, NULL, NO_TOKEN), HAWSER_REASON_TOKEN_REQUIRED);

    HawserTokenRequest request = guarded.request;
    CHECK_OK(hawser_generate_key(request.token_key));
    expect_disconnect(dial(server, NULL, issue(request)), HAWSER_REASON_TOKEN_INVALID);

    request = guarded.request;
    request.server_id++;
    expect_disconnect(dial(server, NULL, issue(request)), HAWSER_REASON_TOKEN_WRONG_SERVER);

    request = guarded.request;
    CHECK_OK(hawser_server_key(make_endpoint(patient_config()), request.server_key));
    expect_disconnect(dial(server, NULL, issue(request)), HAWSER_REASON_SERVER_KEY_MISMATCH);
    expect_no_event(server.handle);
}

static void a_small_token_buffer_learns_the_size(void) {
    HawserTokenRequest request = start_guarded_server().request;
    Token token;
    uint32_t needed;
    CHECK_FAILS(hawser_issue_token(&request, sizeof request, NULL, 0, token.bytes, 8, &needed),
                BUFFER_TOO_SMALL, OTHER, "holds 8 bytes");
    CHECK_OK(hawser_issue_token(&request, sizeof request, NULL, 0, token.bytes, needed,
                                &token.length));
    CHECK_EQUAL(token.length, needed);
}

#if HAWSER_ABI_VERSION >= 2
static void a_client_that_reconnects_asks_for_a_fresh_token(void) {
    GuardedServer guarded = start_guarded_server();
    HawserConfig config = patient_config();
    config.reconnect_attempts = config.reconnect_delay_ms = config.reconnect_after_kick = 1;
    HawserHandle client = make_endpoint(config), server = guarded.server.handle;
    HawserPeer peer;
    Token token = issue(guarded.request);
    CHECK_OK(hawser_connect_with(client, LOOPBACK, guarded.server.port, NULL, token.bytes,
                                 token.length, NULL, 0, &peer));
    expect_event(client, HAWSER_EVENT_CONNECTED);
    CHECK_OK(hawser_kick(server, expect_event(server, HAWSER_EVENT_CONNECTED).event.peer, 0, ""));
    HawserEvent lost = expect_event(client, HAWSER_EVENT_UNAVAILABLE).event;
    CHECK(lost.msg_id == HAWSER_RECONNECT && lost.reason == HAWSER_REASON_CLOSED_BY_PEER);
    CHECK_EQUAL(expect_event(client, HAWSER_EVENT_TOKEN_NEEDED).event.peer, peer);

    token = issue(guarded.request);
    CHECK_FAILS(hawser_renew_token(client, peer, token.bytes, 9), INVALID_ARGUMENT, OTHER, "short");
    CHECK_FAILS(hawser_renew_token(client, peer, NULL, 9), INVALID_ARGUMENT, NULL_POINTER, "token");
    CHECK_EQUAL(hawser_renew_token(client, peer + 99, NULL, 0), HAWSER_ERR_UNKNOWN_PEER);
    CHECK_OK(hawser_renew_token(client, peer, token.bytes, token.length));
    HawserEvent back = expect_event(client, HAWSER_EVENT_AVAILABLE).event;
    CHECK(back.msg_id == HAWSER_RECONNECT && back.peer == peer);
}
#endif

void run_credential_tests(void) {
    RUN(generated_keys_differ);
    RUN(a_client_reaches_the_server_that_it_pinned);
    RUN(a_client_refuses_a_server_with_another_key);
    RUN(a_token_admits_its_player_once);
    RUN(a_new_token_for_the_same_player_replaces_the_connection);
    RUN(each_wrong_token_has_its_own_reason);
    RUN(a_small_token_buffer_learns_the_size);
#if HAWSER_ABI_VERSION >= 2
    RUN(a_client_that_reconnects_asks_for_a_fresh_token);
#endif
}
