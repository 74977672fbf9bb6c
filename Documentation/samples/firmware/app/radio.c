// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "app.h"
#include "os/os.h"

#define PACKETS 1000
#define PACKET_SIZE 16

__attribute__((noinline)) static uint8_t crc8(const uint8_t *bytes, size_t size)
{
	uint8_t crc = 0;

	while (size--) {
		crc ^= *bytes++;
		for (int bit = 0; bit < 8; bit++)
			crc = crc & 0x80 ? crc << 1 ^ 0x07 : crc << 1;
	}
	return crc;
}

__attribute__((noinline)) static void receive(uint8_t *packet, uint32_t *seed)
{
	for (size_t i = 0; i < PACKET_SIZE - 1; i++)
		packet[i] = noise_next(seed);
	packet[PACKET_SIZE - 1] = crc8(packet, PACKET_SIZE - 1);
	if (noise_next(seed) % 10 == 0)
		packet[0] ^= 1;
}

void radio_task(void)
{
	uint32_t seed = 4, damaged = 0;
	uint8_t packet[PACKET_SIZE];

	for (uint32_t number = 1; number <= PACKETS; number++) {
		receive(packet, &seed);
		if (crc8(packet, PACKET_SIZE))
			damaged++;
		if (number % 200 == 0)
			os_log("radio: packet", number);
	}
	os_log("radio: damaged", damaged);
}
