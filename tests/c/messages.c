// Sending and receiving on a clean link.
#include "fixtures.h"
#include "platform.h"

static void a_zeroed_message_is_reliable_and_ordered(void) {
    Pair pair = connect_pair();
    send_text(pair.client, (HawserMessage){.peer = pair.to_server}, "ping");
    Received ping = expect_event(pair.server, HAWSER_EVENT_MESSAGE);
    HawserEvent expected = {
        .kind = HAWSER_EVENT_MESSAGE,
        .peer = pair.to_client,
        .length = 4,
        .delivery = HAWSER_DELIVERY_RELIABLE_ORDERED,
    };
    CHECK(memcmp(&ping.event, &expected, sizeof expected) == 0);
    CHECK(payload_is(ping, "ping"));

    send_text(pair.server, (HawserMessage){.peer = pair.to_client}, "pong");
    CHECK(payload_is(expect_event(pair.client, HAWSER_EVENT_MESSAGE), "pong"));
}

static void every_delivery_mode_carries_its_labels_and_any_size(void) {
    const uint8_t modes[] = {HAWSER_DELIVERY_RELIABLE_ORDERED, HAWSER_DELIVERY_RELIABLE_UNORDERED,
                             HAWSER_DELIVERY_UNRELIABLE, HAWSER_DELIVERY_UNRELIABLE_SEQUENCED};
    const uint32_t sizes[] = {0, 1, 1200, 5000};
    Pair pair = connect_pair();
    HawserMessage message = {
        .peer = pair.to_server,
        .service = 0x1234,
        .msg_id = UINT16_MAX,
        .tag = 0x89abcdef,
        .channel = HAWSER_CHANNELS - 1,
    };
    for (size_t mode = 0; mode < COUNT(modes); mode++) {
        for (size_t size = 0; size < COUNT(sizes); size++) {
            message.delivery = modes[mode];
            CHECK_OK(hawser_send(pair.client, &message, sizes[size] ? noise() : NULL, sizes[size]));
            CHECK_OK(hawser_flush(pair.client));
            Received got = expect_event(pair.server, HAWSER_EVENT_MESSAGE);
            CHECK_EQUAL(got.event.delivery, message.delivery);
            CHECK_EQUAL(got.event.channel, message.channel);
            CHECK_EQUAL(got.event.service, message.service);
            CHECK_EQUAL(got.event.msg_id, message.msg_id);
            CHECK_EQUAL(got.event.tag, message.tag);
            CHECK_EQUAL(got.event.length, sizes[size]);
            CHECK(memcmp(got.payload, noise(), sizes[size]) == 0);
        }
    }
}

// Waits for as long as the queue keeps shrinking, however slow the machine is.
static void await_empty_send_queue(HawserHandle endpoint, HawserPeer peer) {
    uint64_t least = UINT64_MAX, deadline = 0;
    while (least > 0) {
        uint64_t queued = stats_of(endpoint, peer).send_queue_bytes;
        if (queued < least) {
            least = queued;
            deadline = now_ms() + PATIENCE_MS;
        }
        CHECK(now_ms() < deadline);
        sleep_ms(20);
    }
}

static void the_largest_message_arrives_whole(void) {
    Pair pair = connect_pair();
    HawserMessage message = {.peer = pair.to_server};
    CHECK_OK(hawser_send(pair.client, &message, noise(), LARGEST_MESSAGE));
    await_empty_send_queue(pair.client, pair.to_server);
    Received got = expect_event(pair.server, HAWSER_EVENT_MESSAGE);
    CHECK_EQUAL(got.event.length, LARGEST_MESSAGE);
    CHECK(memcmp(got.payload, noise(), LARGEST_MESSAGE) == 0);
}

static void a_client_set_to_chacha_reaches_a_default_server(void) {
    HawserConfig config = patient_config();
    config.cipher = HAWSER_CIPHER_CHACHA20_POLY1305;
    Pair pair = connect_to(start_server(patient_config()), config);
    send_text(pair.client, (HawserMessage){.peer = pair.to_server}, "sealed");
    CHECK(payload_is(expect_event(pair.server, HAWSER_EVENT_MESSAGE), "sealed"));
}

// Returns once the message is in the server's receive queue.
static void deliver(Pair pair, const char *text, uint32_t receipt) {
    send_text(pair.client, (HawserMessage){.peer = pair.to_server, .receipt = receipt}, text);
    Received delivered = expect_event(pair.client, HAWSER_EVENT_DELIVERED);
    CHECK_EQUAL(delivered.event.receipt, receipt);
    CHECK_EQUAL(delivered.event.peer, pair.to_server);
}

static void a_receipt_comes_once(void) {
    Pair pair = connect_pair();
    deliver(pair, "signed for", UINT32_MAX);
    CHECK(payload_is(expect_event(pair.server, HAWSER_EVENT_MESSAGE), "signed for"));
    CHECK_OK(hawser_disconnect(pair.client, pair.to_server));
    expect_disconnect(pair.client, HAWSER_REASON_CLOSED);
}

static void one_poll_takes_as_many_events_as_fit(void) {
    Pair pair = connect_pair();
    deliver(pair, "one", 1);
    deliver(pair, "two", 2);
    deliver(pair, "three", 3);
    HawserEvent events[8];
    uint8_t buffer[8];
    uint32_t count;
    CHECK_OK(hawser_poll_received(pair.server, events, 8, buffer, sizeof buffer, &count));
    CHECK_EQUAL(count, 2);
    CHECK(payload_is((Received){events[0], buffer + events[0].offset}, "one"));
    CHECK(payload_is((Received){events[1], buffer + events[1].offset}, "two"));
    CHECK(payload_is(expect_event(pair.server, HAWSER_EVENT_MESSAGE), "three"));
}

static void a_small_buffer_learns_the_size_and_loses_nothing(void) {
    Pair pair = connect_pair();
    deliver(pair, "seventeen letters", 1);
    HawserEvent event;
    uint8_t buffer[16];
    uint32_t count = 99;
    CHECK_FAILS(hawser_poll_received(pair.server, &event, 1, buffer, sizeof buffer, &count),
                BUFFER_TOO_SMALL, OTHER, "17");
    CHECK_EQUAL(count, 0);
    CHECK_EQUAL(event.length, 17);
    CHECK_FAILS(hawser_poll_received(pair.server, &event, 1, NULL, 0, &count), BUFFER_TOO_SMALL,
                OTHER, "17");
    CHECK(payload_is(expect_event(pair.server, HAWSER_EVENT_MESSAGE), "seventeen letters"));
}

static void a_send_to_many_goes_on_past_an_unknown_peer(void) {
    Server server = start_server(patient_config());
    Pair first = connect_to(server, patient_config());
    Pair second = connect_to(server, patient_config());
    HawserPeer peers[] = {first.to_client, 999, second.to_client};
    HawserStatus statuses[] = {1, 1, 1};
    HawserMessage message = {.msg_id = 5};
    const uint8_t *all = (const uint8_t *)"all";
    CHECK_FAILS(hawser_send_many(server.handle, &message, peers, 3, all, 3, statuses), UNKNOWN_PEER,
                OTHER, "999");
    CHECK_EQUAL(statuses[0], HAWSER_OK);
    CHECK_EQUAL(statuses[1], HAWSER_ERR_UNKNOWN_PEER);
    CHECK_EQUAL(statuses[2], HAWSER_OK);
    CHECK(payload_is(expect_event(first.client, HAWSER_EVENT_MESSAGE), "all"));
    CHECK(payload_is(expect_event(second.client, HAWSER_EVENT_MESSAGE), "all"));

    CHECK_OK(hawser_send_many(server.handle, &message, NULL, 0, all, 3, NULL));
    CHECK_OK(hawser_send_many(server.handle, &message, peers, 1, all, 3, NULL));
    CHECK_EQUAL(expect_event(first.client, HAWSER_EVENT_MESSAGE).event.msg_id, 5);
}

static void stats_count_what_was_exchanged(void) {
    Pair pair = connect_pair();
    deliver(pair, "one", 1);
    deliver(pair, "two", 2);
    HawserStats sender = stats_of(pair.client, pair.to_server);
    CHECK_EQUAL(sender.messages_sent, 2);
    CHECK(sender.packets_sent >= 2 && sender.bytes_sent > sender.packets_sent);
    CHECK(sender.rtt_us > 0);
    HawserStats receiver = stats_of(pair.server, 0);
    CHECK_EQUAL(receiver.peers, 1);
    CHECK_EQUAL(receiver.messages_received, 2);
    CHECK(receiver.receive_queue_bytes >= 6);
    CHECK_EQUAL(receiver.dropped_malformed + receiver.dropped_unauthenticated, 0);
}

void run_message_tests(void) {
    RUN(a_zeroed_message_is_reliable_and_ordered);
    RUN(every_delivery_mode_carries_its_labels_and_any_size);
    RUN(the_largest_message_arrives_whole);
    RUN(a_client_set_to_chacha_reaches_a_default_server);
    RUN(a_receipt_comes_once);
    RUN(one_poll_takes_as_many_events_as_fit);
    RUN(a_small_buffer_learns_the_size_and_loses_nothing);
    RUN(a_send_to_many_goes_on_past_an_unknown_peer);
    RUN(stats_count_what_was_exchanged);
}
