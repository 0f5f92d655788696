// SPDX-License-Identifier: GPL-2.0
/* PFMaterializer's mathematics, on planted series. */
#include <math.h>

#include "model/mater/change_points.h"
#include "model/mater/forecast.h"
#include "model/mater/season.h"
#include "model/mater/statistics.h"
#include "support/fixture.h"

enum {
	POINTS_MAX = 20000,
	SIGNALS_MAX = 8
};

static float points[SIGNALS_MAX][POINTS_MAX];
static uint64_t seed = 7;

static double uniform(void)
{
	return ((double)(fixture_random(&seed) % 1000000) + 0.5) / 1e6;
}

static double normal(void)
{
	return sqrt(-2 * log(uniform())) * cos(2 * M_PI * uniform());
}

static void plant(float *series, size_t from, size_t to, double level, double noise)
{
	for (size_t i = from; i < to; i++)
		series[i] = (float)(level * (1 + noise * normal()));
}

static struct change_points cut(size_t nr_signals, size_t nr)
{
	struct signal signals[SIGNALS_MAX];

	for (size_t s = 0; s < nr_signals; s++)
		signals[s] = (struct signal){ points[s], 1 };
	return change_points_find(signals, nr_signals, nr);
}

static bool is_cut(size_t nr_signals, size_t nr)
{
	struct change_points changes = cut(nr_signals, nr);
	bool any = changes.nr_edges > 2;

	change_points_free(&changes);
	return any;
}

static void flat_noisy_series_are_left_whole(void **state)
{
	static const size_t lengths[] = { 30, 120, 1000 };

	(void)state;
	for (size_t l = 0; l < ARRAY_SIZE(lengths); l++) {
		int alone = 0, apart = 0, together = 0;
		size_t nr = lengths[l];

		for (int round = 0; round < 300; round++) {
			for (size_t s = 0; s < SIGNALS_MAX; s++)
				plant(points[s], 0, nr, 1e6, 0.05);
			alone += is_cut(1, nr);
			apart += is_cut(SIGNALS_MAX, nr);
			/* One program's counts share their noise. */
			for (size_t s = 1; s < SIGNALS_MAX; s++)
				for (size_t i = 0; i < nr; i++)
					points[s][i] = points[0][i] * (float)(s + 1);
			together += is_cut(SIGNALS_MAX, nr);
		}
		print_message("%zu points: %d, %d and %d of 300 cut\n", nr, alone, apart, together);
		assert_true(alone <= 3 && apart <= 3 && together <= 3);
	}
}

static void steps_are_found_within_one_point(void **state)
{
	int missed = 0;

	(void)state;
	for (int round = 0; round < 200; round++) {
		size_t nr = round % 10 ? 120 : POINTS_MAX;
		size_t up = nr / 6 + fixture_random(&seed) % (nr / 6), down = up + nr / 3;
		struct change_points changes;

		plant(points[0], 0, nr, 1e6, 0.05);
		plant(points[0], up, down, 1.25e6, 0.05);
		changes = cut(1, nr);
		missed += changes.nr_edges != 4 || labs((long)(changes.edges[1] - up)) > 1 ||
			  labs((long)(changes.edges[2] - down)) > 1 || changes.nr_phases != 2 ||
			  changes.phases[2] != 0;
		change_points_free(&changes);
	}
	print_message("%d of 200 missed\n", missed);
	assert_true(missed <= 2);
}

static void a_step_is_found_at_any_distance_from_a_block_s_end(void **state)
{
	(void)state;
	for (size_t step = 250; step < 262; step++) {
		struct change_points changes;

		plant(points[0], 0, step, 0, 0);
		plant(points[0], step, 513, 1e6, 0.01);
		changes = cut(1, 513);
		assert_int_equal(changes.nr_edges, 3);
		assert_int_equal(changes.edges[1], step);
		change_points_free(&changes);
	}
}

static void frequent_steps_are_not_taken_for_noise(void **state)
{
	struct change_points changes;

	(void)state;
	for (size_t from = 0; from < 600; from += 5)
		plant(points[0], from, from + 5, from % 10 ? 1e6 : 1e7, 0.02);
	changes = cut(1, 600);
	assert_int_equal(changes.nr_phases, 2);
	assert_int_equal(changes.nr_edges, 121);
	change_points_free(&changes);
}

static void frequent_blips_are_not_phases(void **state)
{
	(void)state;
	plant(points[0], 0, 600, 1e6, 0.02);
	for (size_t at = 5; at < 590; at += 15)
		plant(points[0], at, at + 1 + at % 2, 2e6, 0.02);
	assert_false(is_cut(1, 600));
}

/* One rate rises as the other falls. */
static void a_step_inside_a_snapshot_is_no_phase_of_its_own(void **state)
{
	(void)state;
	for (int sixteenths = 0; sixteenths < 16; sixteenths++) {
		struct change_points changes;

		for (size_t s = 0; s < 2; s++) {
			double before = s ? 1e7 : 1e6, after = s ? 2e6 : 1e7;

			plant(points[s], 0, 30, before, 0.01);
			plant(points[s], 30, 31, before + (after - before) * sixteenths / 16, 0.01);
			plant(points[s], 31, 60, after, 0.01);
		}
		changes = cut(2, 60);
		assert_int_equal(changes.nr_edges, 3);
		assert_in_range(changes.edges[1], 30, 31);
		change_points_free(&changes);
	}
}

static void gaps_and_lone_spikes_are_not_phases(void **state)
{
	(void)state;
	plant(points[0], 0, 120, 1e6, 0.03);
	for (size_t i = 40; i < 60; i++)
		points[0][i] = NAN;
	points[0][0] = points[0][90] = 5e6F;
	assert_false(is_cut(1, 120));
	assert_false(is_cut(1, 1));
	assert_false(is_cut(0, 120));
}

static void plant_season(size_t nr, size_t season_points, int shape, double noise)
{
	for (size_t i = 0; i < nr; i++) {
		double turn = (double)(i % season_points) / (double)season_points;
		const double shapes[] = { cos(2 * M_PI * turn), turn < 0.5 ? 1 : -1, 2 * turn - 1,
					  turn == 0 ? 8 : 0 };

		points[0][i] = (float)(1e6 * (1 + 0.3 * shapes[shape] + noise * normal() +
					      0.5 * (double)i / (double)nr));
	}
}

static void a_planted_period_is_found_exactly(void **state)
{
	static const size_t cases[][2] = { { 2, 40 },	  { 3, 60 },	 { 7, 120 },
					   { 12, 48 },	  { 24, 240 },	 { 37, 200 },
					   { 10, 20000 }, { 100, 1000 }, { 499, 20000 } };

	(void)state;
	for (size_t c = 0; c < ARRAY_SIZE(cases); c++) {
		for (int round = 0; round < 16; round++) {
			plant_season(cases[c][1], cases[c][0], round % 4, round < 4 ? 0 : 0.05);
			assert_true(season_find(points[0], cases[c][1]).period ==
				    (double)cases[c][0]);
		}
	}
}

/* Each point is the mean over its snapshot of a load that is tenfold for half of the period. */
static void plant_bursts(size_t nr, double period)
{
	for (size_t i = 0; i < nr; i++) {
		double level = 0;

		for (int part = 0; part < 50; part++)
			level += fmod((double)i + (part + 0.5) / 50, period) < period / 2 ? 2e5 :
											    2e4;
		plant(points[0], i, i + 1, level, 0.02);
	}
}

static void a_period_need_not_be_whole_snapshots(void **state)
{
	static const double cases[][2] = { { 6.4, 240 },  { 4.6, 240 },	   { 9.4, 120 },
					   { 25.4, 240 }, { 12.1, 20000 }, { 100.3, 5000 } };
	struct forecast f;

	(void)state;
	for (size_t c = 0; c < ARRAY_SIZE(cases); c++) {
		plant_bursts((size_t)cases[c][1], cases[c][0]);
		forecast_fit(&f, points[0], (size_t)cases[c][1], 1);
		assert_near(f.season.period, cases[c][0], 0.005);
		assert_true(f.season.slips || f.nr_anomalies <= 1);
		forecast_free(&f);
	}
}

/* The line through a few cycles has a slope of their making, which a shifted period would fit. */
static void a_whole_period_does_not_slip(void **state)
{
	(void)state;
	for (size_t start = 0; start < 30; start++) {
		for (size_t i = 0; i < 120; i++)
			plant(points[0], i, i + 1, 2e6 + 1e6 * sin(M_PI * (double)(i + start) / 15),
			      0.03);
		assert_false(season_find(points[0], 120).slips);
	}
}

static void a_rise_that_curves_is_a_sure_trend(void **state)
{
	struct line line;

	(void)state;
	for (size_t i = 0; i < 120; i++)
		plant(points[0], i, i + 1, 1e6 * pow(20, (double)i / 120), 0.02);
	line = line_fit(points[0], 120);
	assert_true(line.slope > line.margin);
}

static void series_that_burst_together_agree(void **state)
{
	(void)state;
	for (int round = 0; round < 20; round++) {
		for (size_t i = 0; i < 120; i++)
			for (size_t s = 0; s < 2; s++)
				plant(points[s], i, i + 1, i % 20 < 2 ? 1e7 : 1e6, 0.02);
		assert_true(mostly_agree(points[0], points[1], 120, false));
	}
}

static void the_busy_half_of_a_season_has_its_own_noise(void **state)
{
	struct forecast f;
	size_t nr = 0;

	(void)state;
	for (int round = 0; round < 20; round++) {
		plant_bursts(240, 12);
		forecast_fit(&f, points[0], 240, 1);
		assert_false(f.season.slips);
		nr += f.nr_anomalies;
		forecast_free(&f);
	}
	assert_in_range(nr, 0, 4);
}

static void neither_a_warm_up_nor_a_slow_cycle_is_a_sure_trend(void **state)
{
	struct line line;

	(void)state;
	plant(points[0], 0, 120, 1e7, 0.02);
	plant(points[0], 0, 3, 1e8, 0.02);
	line = line_fit(points[0], 120);
	assert_true(fabs(line.slope) < line.margin);
	for (size_t i = 0; i < 240; i++)
		plant(points[0], i, i + 1, 1e7 * (1 + 0.5 * sin(M_PI * (double)i / 60)), 0.02);
	line = line_fit(points[0], 240);
	assert_true(fabs(line.slope) < line.margin);
}

static void noise_steps_and_ramps_have_no_period(void **state)
{
	(void)state;
	for (int round = 0; round < 100; round++) {
		plant(points[0], 0, 120, 1e6, 0.05);
		assert_int_equal(season_find(points[0], 120).points, 0);
		plant(points[0], 40, 80, 3e6, 0.05);
		assert_int_equal(season_find(points[0], 120).points, 0);
	}
	for (size_t i = 0; i < 120; i++)
		points[0][i] = (float)i / 3;
	assert_int_equal(season_find(points[0], 120).points, 0);
}

static void a_season_s_trend_and_anomalies_come_apart(void **state)
{
	struct forecast f;

	(void)state;
	plant_season(240, 12, 1, 0.01);
	points[0][5] *= 2;
	points[0][150] /= 2;
	points[0][77] = NAN;
	forecast_fit(&f, points[0], 240, 1);
	assert_int_equal(f.season.points, 12);
	assert_near(f.slope, 0.5e6 / 240, 0.1);
	assert_near(f.amplitude, 0.6e6, 0.1);
	assert_near(f.next, 1.8e6, 0.03);
	assert_near(f.levels[120], 1.25e6, 0.03);
	assert_int_equal(f.nr_anomalies, 2);
	assert_true(f.anomalies[0].point == 5 && f.anomalies[0].excess > 0);
	assert_true(f.anomalies[1].point == 150 && f.anomalies[1].excess < 0);
	forecast_free(&f);
}

static void a_step_is_one_anomaly_and_long_noise_has_none(void **state)
{
	struct forecast f;

	(void)state;
	plant(points[0], 0, POINTS_MAX, 1e6, 0.05);
	forecast_fit(&f, points[0], POINTS_MAX, 1);
	assert_int_equal(f.nr_anomalies, 0);
	forecast_free(&f);
	plant(points[0], 0, 100, 1e6, 0.02);
	plant(points[0], 100, 200, 2e6, 0.01);
	forecast_fit(&f, points[0], 200, 1);
	assert_int_equal(f.nr_anomalies, 1);
	assert_int_equal(f.anomalies[0].point, 100);
	forecast_free(&f);
}

static void correlation_is_pearson_s(void **state)
{
	const float a[] = { 1, 2, 3, 4, NAN, 5, 6, 7, 8 }, b[] = { 2, 1, 4, 3, 9, 6, 5, 8, 7 };
	const float flat[] = { 3, 3, 3, 3, 3, 3, 3, 3, 3 };

	(void)state;
	assert_near(correlation(a, b, 9, 0), 38.0 / 42, 1e-9);
	assert_true(isnan(correlation(a, b, 8, 0)));
	assert_true(isnan(correlation(b, flat, 9, 0)));

	/* Two series that only share a trend. */
	for (size_t i = 0; i < 1000; i++)
		for (size_t s = 0; s < 2; s++)
			points[s][i] = (float)((double)i + 10 * normal());
	assert_true(correlation(points[0], points[1], 1000, 0) > 0.99);
	assert_true(fabs(correlation(points[0], points[1], 1000, 1)) < 0.15);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(flat_noisy_series_are_left_whole),
		cmocka_unit_test(steps_are_found_within_one_point),
		cmocka_unit_test(a_step_is_found_at_any_distance_from_a_block_s_end),
		cmocka_unit_test(frequent_steps_are_not_taken_for_noise),
		cmocka_unit_test(frequent_blips_are_not_phases),
		cmocka_unit_test(a_step_inside_a_snapshot_is_no_phase_of_its_own),
		cmocka_unit_test(gaps_and_lone_spikes_are_not_phases),
		cmocka_unit_test(a_planted_period_is_found_exactly),
		cmocka_unit_test(noise_steps_and_ramps_have_no_period),
		cmocka_unit_test(a_season_s_trend_and_anomalies_come_apart),
		cmocka_unit_test(a_step_is_one_anomaly_and_long_noise_has_none),
		cmocka_unit_test(correlation_is_pearson_s),
		cmocka_unit_test(a_period_need_not_be_whole_snapshots),
		cmocka_unit_test(a_whole_period_does_not_slip),
		cmocka_unit_test(a_rise_that_curves_is_a_sure_trend),
		cmocka_unit_test(series_that_burst_together_agree),
		cmocka_unit_test(the_busy_half_of_a_season_has_its_own_noise),
		cmocka_unit_test(neither_a_warm_up_nor_a_slow_cycle_is_a_sure_trend),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
