// SPDX-License-Identifier: GPL-2.0
/*
 * An application for the stand-in for FreeRTOS. It does the same work before the scheduler and in
 * a task, logs while profbuf's task sends, and deletes a task that is inside a function.
 */
#include "FreeRTOS.h"
#include "semphr.h"
#include "task.h"

#include "os/os.h"

#define APART __attribute__((noinline))

uint32_t own_switches;
static SemaphoreHandle_t console;
static void *volatile doomed_task;

APART static void stride(void)
{
	for (volatile int i = 0; i < 100; i++)
		;
}

APART static void alone(void)
{
	for (int i = 0; i < 300; i++)
		stride();
}

APART static void sliced(void)
{
	for (int i = 0; i < 300; i++)
		stride();
}

/* As slow as a real UART, so that most lines see a switch. */
__attribute__((no_instrument_function)) static bool slow_put(uint8_t byte)
{
	for (volatile int i = 0; i < 20; i++)
		;
	return board_put(byte);
}

static void say(const char *text, uint32_t number)
{
	xSemaphoreTake(console, portMAX_DELAY);
	os_log(text, number);
	xSemaphoreGive(console);
}

static void doomed(void *unused)
{
	(void)unused;
	doomed_task = xTaskGetCurrentTaskHandle();
	for (;;)
		;
}

static void worker(void *unused)
{
	(void)unused;
	sliced();
	vTaskDelete(doomed_task);
	say("mark", -profbuf_freertos_mark("work"));
	for (uint32_t line = 0; line < 100; line++) {
		say("chat", line);
		vTaskDelay(1);
	}
	say("periodic dumps end", 0);
	say("dump", -profbuf_freertos_dump());
	say("switches", own_switches);
	board_halt();
}

int main(void)
{
	console = xSemaphoreCreateMutex();
	os_log("dump too early", -profbuf_freertos_dump());
	os_log("start",
	       -profbuf_freertos_start("app", 1, profbuf_freertos_console(slow_put, console)));
	alone();
	xTaskCreate(doomed, "doomed", configMINIMAL_STACK_SIZE, NULL, 0, NULL);
	xTaskCreate(worker, "worker", configMINIMAL_STACK_SIZE, NULL, 0, NULL);
	board_start();
}
