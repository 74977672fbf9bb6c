// SPDX-License-Identifier: GPL-2.0
/*
 * C++ functions whose symbols differ though their names do not. Each runs its own number of times.
 */
volatile int sink;

namespace ring
{
void push(char *)
{
	sink = 1;
}

void push(char **)
{
	sink = 2;
}

void push(double)
{
	sink = 3;
}

template <typename T> void pop(T)
{
	sink = 4;
}
} // namespace ring

struct queue {
	virtual ~queue()
	{
		sink = 5;
	}
};

extern "C" void work()
{
	for (int i = 0; i < 2; i++)
		ring::push(static_cast<char *>(nullptr));
	for (int i = 0; i < 3; i++)
		ring::push(static_cast<char **>(nullptr));
	for (int i = 0; i < 4; i++)
		ring::pop(i);
	delete new queue;
}
