// SPDX-License-Identifier: GPL-2.0
/*
 * Sets the speed and the modes of a serial line, for a sender that writes to one
 * and for a collector that reads one.
 */
#include "lib/net/net.h"

#define SPEED(baud) baud, B##baud

speed_t serial_speed(uint64_t baud)
{
	static const struct {
		unsigned long baud;
		speed_t speed;
	} speeds[] = {
		{ SPEED(1200) },    { SPEED(2400) },	{ SPEED(4800) },    { SPEED(9600) },
		{ SPEED(19200) },   { SPEED(38400) },	{ SPEED(57600) },   { SPEED(115200) },
		{ SPEED(230400) },  { SPEED(460800) },	{ SPEED(500000) },  { SPEED(576000) },
		{ SPEED(921600) },  { SPEED(1000000) }, { SPEED(1152000) }, { SPEED(1500000) },
		{ SPEED(2000000) }, { SPEED(3000000) }, { SPEED(4000000) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(speeds); i++)
		if (speeds[i].baud == baud)
			return speeds[i].speed;
	return B0;
}

int serial_configure(int fd, bool raw, speed_t speed)
{
	struct termios modes;

	if (tcgetattr(fd, &modes))
		return -errno;
	if (raw) {
		cfmakeraw(&modes);
		modes.c_iflag &= ~IXOFF;
	}
	modes.c_cflag |= CLOCAL | CREAD;
	return (speed && cfsetspeed(&modes, speed)) || tcsetattr(fd, TCSANOW, &modes) ? -errno : 0;
}
