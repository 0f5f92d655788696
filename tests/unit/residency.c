// SPDX-License-Identifier: GPL-2.0
/* Where this very process's pages lie. */
#include <fcntl.h>
#include <math.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../wait.h"
#include "support/fixture.h"

#include "base/clock.h"
#include "collect/pages/residency.h"
#include "collect/tiering.h"

#define MIB (1UL << 20)
#define LOW_ADDRESS ((void *)0x10000000) /* below the program, as a Java heap is */

static char *map_small_pages(void *where, size_t size)
{
	char *memory = mmap(where, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	assert_true(memory != MAP_FAILED && (!where || memory == where));
	madvise(memory, size, MADV_NOHUGEPAGE);
	return memory;
}

static void touch(char *memory, size_t size, size_t pages_apart)
{
	for (size_t at = 0; at < size; at += pages_apart * SMALL_PAGE_BYTES)
		memory[at] = 1;
}

static struct residency sum_of(const struct tiering *tiering)
{
	struct residency sum = { 0 };

	for (size_t i = 0; i < tiering->nr_residency; i++) {
		sum.bytes += tiering->residency[i].bytes;
		sum.margin += tiering->residency[i].margin;
	}
	return sum;
}

static uint64_t bytes_read(struct scene *scene, struct page_account *account)
{
	tiering_fill(account, &scene->snapshot, false);
	return sum_of(&scene->snapshot.tiering).bytes;
}

/* Reading that file is what holds the process's lock for as long as a mapping is large. */
static void a_large_process_is_read_without_numa_maps(void **state)
{
	const size_t size = 160 * MIB;
	g_autofree char *path = xasprintf("/proc/%d/numa_maps", getpid());
	char *memory = map_small_pages(LOW_ADDRESS, size), events[1024];
	int watcher = inotify_init1(IN_NONBLOCK);
	struct members *members = members_new();
	struct scene *scene = *state;
	struct page_account *account;
	struct error err;

	touch(memory, size, 1);
	assert_true(inotify_add_watch(watcher, path, IN_OPEN) >= 0);
	members_change(members, (struct pf_change){ 1, getpid(), PF_CHANGE_JOINED });
	scene->run.started_ns = (int64_t)clock_ns(CLOCK_REALTIME);
	account = tiering_start(&scene->run, members, &err);
	EVENTUALLY(bytes_read(scene, account) >= size);
	tiering_stop(account);
	assert_int_equal(read(watcher, events, sizeof(events)), -1);

	close(open(path, O_RDONLY));
	assert_true(read(watcher, events, sizeof(events)) > 0);
	close(watcher);
	members_free(members);
	munmap(memory, size);
}

/* Every other page is in use, which a probe at even steps would take for all or none. */
static void probes_agree_with_a_full_walk(void **state)
{
	const size_t size = 128 * MIB, vast = 64UL << 30;
	char *memory = map_small_pages(LOW_ADDRESS, size), *sparse = map_small_pages(NULL, vast);
	struct tiering walked = { 0 }, probed = { 0 };
	FILE *numa_maps = fopen("/proc/self/numa_maps", "re");
	struct residency sum;
	volatile char zero;

	(void)state;
	touch(memory, size, 2);
	touch(sparse + vast / 2, size / 4, 1);
	for (size_t at = 0; at < size; at += SMALL_PAGE_BYTES)
		zero = sparse[at]; /* these are all one shared page, which is nobody's */
	assert_int_equal(zero, 0);
	residency_probe(getpid(), proc_memory(getpid()), &(struct node_map){ 0 }, &probed);
	numa_maps_read(numa_maps, getpid(), &walked);
	sum = sum_of(&probed);
	assert_true(sum.margin > 0 && sum_of(&walked).bytes >= size / 2 + size / 4);
	/* Three times a 95% range is passed once in some hundred million runs. */
	assert_true(fabs((double)sum.bytes - (double)sum_of(&walked).bytes) <=
		    3 * (double)sum.margin);
#ifndef __SANITIZE_ADDRESS__ /* whose own terabytes widen the range */
	assert_true(sum.margin < size / 10);
#endif
	fclose(numa_maps);
	free(walked.residency);
	free(probed.residency);
	munmap(memory, size);
	munmap(sparse, vast);
}

static void pages_of_any_size_become_bytes(void **state)
{
	char text[] = "400000 default file=/a\\040N1\\0759 mapped=5 N0=3 N4=2 kernelpagesize_kB=4\n"
		      "500000 default\n"
		      "600000 prefer (many):4 huge anon=3 N4=3 kernelpagesize_kB=2048\n";
	const struct residency wanted[] = { { 7, 0, 3 << 12, 0 },
					    { 7, 4, (2 << 12) + (3 << 21), 0 } };
	FILE *maps = fmemopen(text, strlen(text), "r");
	struct tiering tiering = { 0 };

	(void)state;
	numa_maps_read(maps, 7, &tiering);
	assert_int_equal(tiering.nr_residency, 2);
	assert_memory_equal(tiering.residency, wanted, sizeof(wanted));
	free(tiering.residency);
	fclose(maps);
}

static void an_estimate_is_no_measurement(void **state)
{
	struct scene *scene = *state;
	struct tiering *tiering = &scene->snapshot.tiering;
	struct value bytes;

	*APPEND(tiering->residency, tiering->nr_residency) = (struct residency){ 7, 4, 1000, 30 };
	*APPEND(tiering->residency, tiering->nr_residency) = (struct residency){ 8, 4, 2000, 40 };
	capture_free(&scene->capture);
	capture_model(&scene->capture, &model_tiering, &scene->run, &scene->snapshot, NULL, NULL);
	bytes = CAPTURED(&scene->capture, .pid = 7, .component = "node4");
	assert_true(bytes.status == STATUS_MODELLED && bytes.low == 970 && bytes.high == 1030);
	bytes = CAPTURED(&scene->capture, .scope = SCOPE_APPLICATION, .component = "node4");
	assert_true(bytes.ranged && bytes.low == 2950 && bytes.high == 3050);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scene_test(a_large_process_is_read_without_numa_maps),
		cmocka_unit_test(probes_agree_with_a_full_walk),
		cmocka_unit_test(pages_of_any_size_become_bytes),
		scene_test(an_estimate_is_no_measurement),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
