// The little that the tests need from the operating system.
#ifndef PLATFORM_H
#define PLATFORM_H

#include <stdint.h>

typedef struct Thread Thread;

uint64_t now_ms(void);
void sleep_ms(uint32_t duration);
Thread *start_thread(void (*body)(void *), void *argument);
void join_thread(Thread *thread);

#endif
