// SPDX-License-Identifier: GPL-2.0
/* Pages that moved: from Linux's files, through sums and recordings, to figures. */
#include <glib/gstdio.h>

#include "support/traffic.h"

#include "collect/pages/page_counts.h"
#include "influx/points.h"
#include "store/chunk.h"

#define MACHINE(name) CAPTURED(&scene->capture, .metric = (name))
#define ROW(row_name, name) value_in_row(&scene->capture, row_name, name)

static void move(struct scene *scene, int pid, const char *cgroup, enum move why, uint64_t pages)
{
	struct mover mover = { .task = { .pid = pid,
					 .flags = pid ? 0 : TASK_OTHER,
					 .job = { cgroup, pid ? "alice" : NULL } } };

	g_strlcpy(mover.task.name, pid ? "mover" : "", TASK_NAME_MAX);
	mover.pages[why] = pages;
	snapshot_add_mover(&scene->snapshot, &mover);
}

static void analyse(struct scene *scene, const struct snapshot *snapshot, enum by_job by)
{
	struct selection selection = { .by_job = by };

	capture_free(&scene->capture);
	capture_init(&scene->capture);
	model_tiering.analyse(&(struct analysis){ .run = &scene->run,
						  .selection = &selection,
						  .sink = &scene->capture.sink },
			      snapshot);
}

/* -1 if there is none. */
static double value_in_row(const struct capture *capture, const char *row, const char *metric)
{
	for (const struct captured *f = capture->figures;
	     f < capture->figures + capture->nr_figures; f++)
		if (!g_strcmp0(f->cell.row, row) && !strcmp(f->metric, metric))
			return f->value.number;
	return -1;
}

static struct scene *recorded(void **state)
{
	struct scene *scene = *state;

	scene->snapshot.tiering.span = scene->snapshot.tiering.movers_span = scene->snapshot.span;
	return scene;
}

static void no_promotions_are_measured_only_if_nothing_moved(void **state)
{
	struct scene *scene = recorded(state);

	move(scene, 5, "/", MOVE_COMPACTION, 700);
	analyse(scene, &scene->snapshot, BY_NO_JOB);
	assert_true(value_is_zero(MACHINE("promoted")) && value_is_zero(MACHINE("migrated")));
	assert_int_equal(MACHINE("promoted").status, STATUS_MEASURED);

	move(scene, 7, "/", MOVE_BALANCING, 8192);
	analyse(scene, &scene->snapshot, BY_NO_JOB);
	assert_false(value_known(MACHINE("promoted")));
	assert_int_equal(MACHINE("demoted").status, STATUS_MEASURED);
	assert_true(MACHINE("migrated").number == 8192 && MACHINE("compacted").number == 700);

	scene->snapshot.tiering.promoted_pages = 8000;
	analyse(scene, &scene->snapshot, BY_NO_JOB);
	assert_int_equal(MACHINE("promoted").status, STATUS_MEASURED);

	move(scene, 8, "/", MOVE_DAMON, 10);
	analyse(scene, &scene->snapshot, BY_NO_JOB);
	assert_true(MACHINE("promoted").number == 8000 && MACHINE("promoted").caveats);
	assert_false(value_known(MACHINE("demoted")));
}

static void influxdb_gets_no_false_zero(void **state)
{
	struct scene *scene = recorded(state);
	struct source source = { .run = scene->run };
	g_autofree char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	struct points points;

	move(scene, 7, "/", MOVE_BALANCING, 8192);
	points_init(&points, &source, false, out);
	points_of_snapshot(&points, &scene->snapshot);
	points_free(&points);
	fclose(out);
	assert_non_null(strstr(text, ",demoted_pages=0i,migrated_pages=8192i "));
	assert_null(strstr(text, "promoted_pages"));
}

static void a_run_without_causes_does_not_claim_all_moves(void **state)
{
	struct scene *scene = *state;

	scene->snapshot.tiering.span = scene->snapshot.span;
	analyse(scene, &scene->snapshot, BY_NO_JOB);
	assert_true(value_is_zero(MACHINE("promoted")) && MACHINE("promoted").caveats);
	assert_int_equal(MACHINE("promoted").status, STATUS_MODELLED);
	assert_false(value_known(MACHINE("migrated")));
}

static void moves_are_shown_by_process_cgroup_and_user(void **state)
{
	struct scene *scene = recorded(state);
	struct chunk_encoder encoder;
	struct chunk_decoder decoder;
	struct bytes content = { 0 };

	move(scene, 7, "/a", MOVE_BALANCING, 100);
	move(scene, 7, "/b", MOVE_BALANCING, 20);
	move(scene, 8, "/a", MOVE_SYSCALL, 3);
	move(scene, 0, "/c", MOVE_OWN_DEMOTED, 50);
	move(scene, 0, NULL, MOVE_OTHER, 4000);
	*APPEND(scene->snapshot.tiering.residency, scene->snapshot.tiering.nr_residency) =
		(struct residency){ 7, 4, 1000, 30 };
	chunk_encoder_init(&encoder, &scene->run);
	chunk_encode(&encoder, &scene->snapshot);
	chunk_encoder_take(&encoder, &content);
	chunk_decoder_init(&decoder, &scene->run);
	assert_true(chunk_decoder_begin(
		&decoder, (struct cursor){ content.data, .end = content.data + content.size }));
	assert_int_equal(chunk_decode(&decoder), 1);
	assert_int_equal(decoder.snapshot.tiering.residency->margin, 30);

	analyse(scene, &decoder.snapshot, BY_NO_JOB);
	assert_true(MACHINE("migrated").number == 4123 && ROW("(other)", "migrated") == 4000);
	assert_true(ROW("mover (pid 7)", "migrated_balancing") == 120);
	assert_true(ROW("mover (pid 7)", "migrated_syscall") == -1);
	analyse(scene, &decoder.snapshot, BY_CGROUP);
	assert_true(ROW("/a", "migrated") == 103 && ROW("/a", "migrated_syscall") == 3);
	assert_true(ROW("/b", "migrated") == 20 && ROW("/c", "demoted") == 50);
	assert_true(ROW("/c", "migrated") == -1);
	analyse(scene, &decoder.snapshot, BY_USER);
	assert_true(ROW("alice", "migrated") == 123);
	chunk_decoder_free(&decoder);
	chunk_encoder_free(&encoder);
	bytes_free(&content);
}

static void a_sum_of_countless_movers_is_bounded_and_keeps_jobs(void **state)
{
	struct scene *scene = recorded(state);
	struct snapshot sum;

	snapshot_init(&sum, &scene->run);
	move(scene, 1, "/big", MOVE_BALANCING, 9);
	for (int pid = 2; pid < 2 + 3 * SUM_MOVERS_MAX; pid++)
		move(scene, pid, pid % 2 ? "/a" : "/b", MOVE_BALANCING, 1);
	snapshot_add(&sum, &scene->snapshot, &scene->run);
	snapshot_clear(&scene->snapshot, &scene->run);
	assert_true(sum.tiering.movers.nr <= SUM_MOVERS_MAX);
	analyse(scene, &sum, BY_CGROUP);
	assert_true(2 * ROW("/a", "migrated") == 3 * SUM_MOVERS_MAX);
	analyse(scene, &sum, BY_NO_JOB);
	assert_true(ROW("mover (pid 1)", "migrated") == 9);
	snapshot_free(&sum);
}

static void small_movers_are_pooled_by_job(void **state)
{
	struct scene *scene = recorded(state);

	move(scene, 7, "/a", MOVE_BALANCING, 100);
	move(scene, 8, "/a", MOVE_BALANCING, 2);
	move(scene, 9, "/a", MOVE_SYSCALL, 3);
	move(scene, 0, "/b", MOVE_OWN_DEMOTED, 4);
	movers_thin(&scene->snapshot.tiering.movers, 10);
	assert_int_equal(scene->snapshot.tiering.movers.nr, 3);
	analyse(scene, &scene->snapshot, BY_CGROUP);
	assert_true(ROW("/a", "migrated") == 105 && ROW("/b", "demoted") == 4);
}

static void migration_has_a_share_of_the_traffic(void **state)
{
	struct scene *scene = recorded(state);
	double lines = 64e6;

	traffic_fill(
		&scene->snapshot, &scene->run, paper_timing,
		(struct program[]){ { "gups", 2, 7, .cycles = 9e9, .reads.cxl = lines }, { 0 } });
	move(scene, 7, "/", MOVE_BALANCING, (uint64_t)(lines / 4 * 64 / SMALL_PAGE_BYTES));
	analyse(scene, &scene->snapshot, BY_NO_JOB);
	assert_near(MACHINE("migration_share").number, 0.25, 0.01);
	assert_non_null(strstr(scene->capture.findings, "at most 25%"));
}

static void demotions_of_every_kind_add_up_once(void **state)
{
	struct page_counts counts = page_counts_parse(
		"nr_free_pages 1\npgpromote_success 5000000000\npgpromote_candidate 9\n"
		"pgdemote_kswapd 1\npgdemote_direct 20\npgdemote_khugepaged 300\npgdemote_file 321\n");

	(void)state;
	assert_true(counts.has_tiers);
	assert_int_equal(counts.promoted, 5000000000);
	assert_int_equal(counts.demoted, 321);
	assert_false(page_counts_parse("nr_free_pages 1\npgdemote_kswapd 1\n").has_tiers);
}

/* With a count below 0, removes the cgroup. */
static void set_promoted(const char *mount, const char *cgroup, int pages)
{
	g_autofree char *folder = xasprintf("%s%s", mount, cgroup);
	g_autofree char *file = xasprintf("%s/memory.stat", folder);
	g_autofree char *text = xasprintf("anon 0\npgpromote_success %d\n", pages);

	g_mkdir(folder, 0700);
	assert_true(pages < 0 ? !g_unlink(file) && !g_rmdir(folder) :
				g_file_set_contents(file, text, -1, NULL));
}

static void a_cgroup_has_only_its_own_new_promotions(void **state)
{
	g_autofree char *mount = g_dir_make_tmp(NULL, NULL);
	struct scene *scene = recorded(state);
	struct cgroup_counts root = { 0 };

	set_promoted(mount, "", 1000);
	set_promoted(mount, "/a", 900);
	set_promoted(mount, "/a/old", 800);
	cgroup_counts_read(&root, mount, NULL);

	/* The new cgroup gains 5 more after those above it were read. */
	set_promoted(mount, "/a/new", 35);
	set_promoted(mount, "/a/old", -1);
	set_promoted(mount, "/a", 930);
	set_promoted(mount, "", 1037);
	cgroup_counts_read(&root, mount, &scene->snapshot);
	set_promoted(mount, "/a", 935);
	set_promoted(mount, "", 1042);
	cgroup_counts_read(&root, mount, &scene->snapshot);

	analyse(scene, &scene->snapshot, BY_CGROUP);
	assert_true(ROW("/a/new", "promoted") == 35 && ROW("/", "promoted") == 7);
	assert_true(ROW("/a", "promoted") == -1);
	cgroup_counts_free(&root);
	set_promoted(mount, "/a/new", -1);
	set_promoted(mount, "/a", -1);
	set_promoted(mount, "", -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scene_test(no_promotions_are_measured_only_if_nothing_moved),
		scene_test(influxdb_gets_no_false_zero),
		scene_test(a_run_without_causes_does_not_claim_all_moves),
		scene_test(moves_are_shown_by_process_cgroup_and_user),
		scene_test(a_sum_of_countless_movers_is_bounded_and_keeps_jobs),
		scene_test(small_movers_are_pooled_by_job),
		scene_test(migration_has_a_share_of_the_traffic),
		cmocka_unit_test(demotions_of_every_kind_add_up_once),
		scene_test(a_cgroup_has_only_its_own_new_promotions),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
