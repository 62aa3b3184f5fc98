// The caps on the sending rate, and a large message's progress.
#include "fixtures.h"
#include "platform.h"

#if HAWSER_ABI_VERSION >= 2
static void a_capped_message_shows_its_progress_until_the_cap_is_lifted(void) {
    enum { SIZE = 200000, CHANNEL = 2 };
    HawserConfig config = patient_config();
    config.max_send_rate = 1000;
    Pair pair = connect_to(start_server(patient_config()), config);
    HawserMessage message = {
        .peer = pair.to_server, .channel = CHANNEL, .service = 3, .msg_id = 4, .tag = 5, .receipt = 1};
    CHECK_OK(hawser_send(pair.client, &message, noise(), SIZE));

    HawserProgress sent = {0}, received;
    for (uint64_t deadline = now_ms() + PATIENCE_MS; sent.done == 0; sleep_ms(1)) {
        CHECK(now_ms() < deadline);
        CHECK_OK(hawser_send_progress(pair.client, pair.to_server, CHANNEL, &sent, sizeof sent));
    }
    CHECK_OK(
        hawser_receive_progress(pair.server, pair.to_client, CHANNEL, &received, sizeof received));
    CHECK(sent.total == SIZE && received.total == SIZE && received.done >= sent.done);
    CHECK(received.service == 3 && received.msg_id == 4 && received.tag == 5);
    CHECK_EQUAL(received.delivery, HAWSER_DELIVERY_RELIABLE_ORDERED);
    CHECK(stats_of(pair.client, pair.to_server).bandwidth <= 1000);

    CHECK_OK(hawser_set_max_send_rate(pair.client, pair.to_server, 0));
    expect_event(pair.client, HAWSER_EVENT_DELIVERED);
    CHECK_OK(hawser_send_progress(pair.client, pair.to_server, CHANNEL, &sent, sizeof sent));
    CHECK_EQUAL(sent.total, 0);
}

static void bad_rates_channels_and_pointers_are_refused(void) {
    Pair pair = connect_pair();
    HawserProgress out;
    HawserStatus statuses[] = {
        hawser_set_max_send_rate(pair.client, pair.to_server, 999),
        hawser_send_progress(pair.client, pair.to_server, HAWSER_CHANNELS, &out, sizeof out),
        hawser_receive_progress(pair.client, pair.to_server, 0, NULL, sizeof out),
        hawser_receive_progress(pair.client, pair.to_server, 0, &out, sizeof(void *)),
    };
    for (size_t index = 0; index < COUNT(statuses); index++) {
        CHECK_EQUAL(statuses[index], HAWSER_ERR_INVALID_ARGUMENT);
    }
}
#endif

void run_transfer_tests(void) {
#if HAWSER_ABI_VERSION >= 2
    RUN(a_capped_message_shows_its_progress_until_the_cap_is_lifted);
    RUN(bad_rates_channels_and_pointers_are_refused);
#endif
}
