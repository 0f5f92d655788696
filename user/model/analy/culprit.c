// SPDX-License-Identifier: GPL-2.0
#include "model/analy/culprit.h"

#include <math.h>

#include "data/origin.h"

/* A contended stage has this many requests more than when idle, and is this much slower. */
#define EXCESS_MIN 0.5
#define SLOWER_MIN 1.2

/*
 * A mean queue hides bursts, so the device is also contended if more than a trickle of requests
 * take this much longer. DRAM gets no such rule, since it also slows when its socket is idle.
 */
#define FAR_SLOWER_MIN 1.5
#define BACKGROUND_PER_NS 1e-5

/*
 * An assumed idle latency is not enough to blame a stage. It must be slower than any machine is
 * known to idle, or be under a load: a deep queue, or the prefetches of a stream.
 */
#define DEEP_QUEUE 8
#define STREAM_SHARE (1.0 / 3)
#define MAY_BE_CONTENDED \
	"the slow tier is under load, but its idle latency is not known; run pfnl calibrate"

/* To be named by its traffic alone, a device must be this many times as busy as any other. */
#define BUSIER_MIN 2

#define ABOVE_IDLE "queue above the idle latency's"
#define ABOVE_ASSUMED "queue above an assumed idle latency's"

struct backlog backlog_at(const struct scene *scene, const struct counts *cha, int socket,
			  enum path path, enum place place)
{
	struct value span = value_measured(span_seconds(&cha->span) * 1e9);
	struct value idle = scene_mix(scene, socket, place).idle_ns;
	struct backlog b = {
		.queue = value_named(value_divide(tor_time(cha, path, place), span), "Q[%s,%s]",
				     path_name(path), place_name(place)),
		.rate = value_divide(tor_requests(cha, path, place), span),
	};

	b.prefetch_rate = path == PATH_HWPF ? value_number(b.rate) : 0;
	b.idle_queue = value_unless_zero(b.rate, value_multiply(b.rate, idle));
	b.excess = value_modelled(value_excess(b.queue, b.idle_queue),
				  idle.caveats & CAVEAT_ASSUMED_IDLE ? ABOVE_ASSUMED : ABOVE_IDLE);
	return b;
}

static void backlog_add(struct backlog *sum, const struct backlog *part)
{
	sum->queue = value_add(sum->queue, part->queue);
	sum->idle_queue = value_add(sum->idle_queue, part->idle_queue);
	sum->excess = value_add(sum->excess, part->excess);
	sum->rate = value_add(sum->rate, part->rate);
	sum->prefetch_rate += part->prefetch_rate;
}

static struct backlog backlog_empty(void)
{
	struct value none = value_measured(0);

	return (struct backlog){ none, none, none, none, 0 };
}

/* A socket's CHAs may take the other socket's devices for remote DRAM. */
static enum place stage_of(const struct scene *scene, int socket, enum place place)
{
	if (place == PLACE_REMOTE_DRAM && scene_mix(scene, socket, place).from_devices > 0.5)
		return PLACE_CXL;
	return place;
}

/* A socket's few untimed requests must not hide the other's many, so they take their latency. */
static struct backlog with_untimed(struct backlog timed, const struct backlog *untimed)
{
	struct value more = value_divide(untimed->rate, timed.rate);
	struct backlog guess = *untimed;

	if (value_below(more, 1)) {
		more = value_modelled(more, "the other socket's latency");
		guess.queue = value_multiply(timed.queue, more);
		guess.idle_queue = value_multiply(timed.idle_queue, more);
		guess.excess = value_multiply(timed.excess, more);
	}
	backlog_add(&timed, &guess);
	return timed;
}

struct backlog backlog_of(const struct scene *scene, int socket, enum path path, enum place place)
{
	struct backlog timed = backlog_empty(), untimed = timed;

	if (!scene->nr_sockets)
		return backlog_at(scene, &scene->chas, ANY, path, place);
	for (const struct socket *s = scene->sockets; s < scene->sockets + scene->nr_sockets; s++) {
		for (enum place seen = PLACE_LLC; seen <= PLACE_CXL; seen++) {
			struct backlog part;

			if ((socket != ANY && socket != s->id) ||
			    stage_of(scene, s->id, seen) != place)
				continue;
			part = backlog_at(scene, &s->chas, s->id, path, seen);
			backlog_add(value_known(part.excess) ? &timed : &untimed, &part);
		}
	}
	return value_known(untimed.excess) ? timed : with_untimed(timed, &untimed);
}

static enum component_kind component_serving(enum place place)
{
	if (place == PLACE_CXL)
		return COMPONENT_DEVICE;
	if (place == PLACE_LLC)
		return COMPONENT_CHA;
	return place == PLACE_DRAM ? COMPONENT_MC : COMPONENT_REMOTE_MC;
}

static bool is_assumed(const struct backlog *all)
{
	return all->idle_queue.caveats & CAVEAT_ASSUMED_IDLE;
}

static bool is_under_load(const struct backlog *all)
{
	return value_reaches(all->queue, DEEP_QUEUE) ||
	       (value_above(all->rate, BACKGROUND_PER_NS) &&
		all->prefetch_rate > STREAM_SHARE * value_number(all->rate));
}

static bool is_slower_than(const struct backlog *all, double idle_ns)
{
	return value_reaches(all->queue, SLOWER_MIN * idle_ns * value_number(all->rate));
}

static bool is_contended(const struct backlog *all, enum place place)
{
	double queue = value_number(all->queue), idle = value_number(all->idle_queue);

	if (is_assumed(all) && !is_under_load(all) &&
	    !is_slower_than(all, slowest_idle_latency(place)))
		return false;
	if (place == PLACE_CXL && value_above(all->rate, BACKGROUND_PER_NS) &&
	    queue > FAR_SLOWER_MIN * idle)
		return true;
	return value_reaches(all->excess, EXCESS_MIN) && queue >= SLOWER_MIN * idle;
}

/* The sum of the paths that were timed. */
static struct backlog all_paths(const struct scene *scene, int socket, enum place place)
{
	struct backlog all = backlog_empty();

	for (enum path path = PATH_DRD; path <= PATH_HWPF; path++) {
		struct backlog b = backlog_of(scene, socket, path, place);

		if (value_known(b.excess))
			backlog_add(&all, &b);
	}
	return all;
}

/*
 * Prefetches that are too few to time take a demand read's latency, or else a typical one. That is
 * no guess if the few that were counted look calm.
 */
static bool rests_on_a_guess(const struct scene *scene, const struct culprit *stage)
{
	const struct counts *chas = &scene->chas;
	struct backlog all = backlog_of(scene, stage->socket, PATH_HWPF, stage->place);
	struct value cycles =
		value_divide(counts_quantity(chas, Q_CHA_OCCUPANCY(PATH_HWPF, stage->place)),
			     counts_quantity(chas, Q_CHA_TIMED(PATH_HWPF, stage->place)));
	struct value queue =
		value_multiply(value_divide(cycles, box_ghz(chas, Q_CHA_CLOCK)), all.rate);

	return value_above(all.rate, BACKGROUND_PER_NS) &&
	       !value_known(tor_latency_like(chas, PATH_HWPF, stage->place)) &&
	       !value_below(queue, SLOWER_MIN * value_number(all.idle_queue));
}

/* Fills in a candidate. Gives its excess queue over all paths, or 0 if it is not contended. */
static double examine(const struct scene *scene, struct culprit *stage)
{
	struct backlog all = all_paths(scene, stage->socket, stage->place);
	bool timed = false;

	for (enum path path = PATH_DRD; path <= PATH_HWPF; path++) {
		struct backlog b = backlog_of(scene, stage->socket, path, stage->place);

		if (path == PATH_DRD ||
		    (value_known(b.excess) &&
		     (!timed || value_number(b.excess) > value_number(stage->excess)))) {
			stage->excess = b.excess;
			stage->path = path;
		}
		timed |= value_known(b.excess);
	}
	/* One socket's many fast reads of its own device must not hide another's slow ones. */
	for (size_t s = 0; stage->place == PLACE_CXL && s < scene->nr_sockets; s++) {
		struct backlog one = all_paths(scene, scene->sockets[s].id, PLACE_CXL);

		if (!is_contended(&all, PLACE_CXL) && is_contended(&one, PLACE_CXL))
			all = one;
	}
	stage->component = box_component(component_serving(stage->place),
					 &(struct range){ stage->socket, ANY, ANY });
	stage->guessed = rests_on_a_guess(scene, stage);
	stage->latency = timed ? value_divide(all.queue, all.rate) : stage->excess;
	stage->idle_latency = timed ? value_divide(all.idle_queue, all.rate) : stage->excess;
	return is_contended(&all, stage->place) ? value_number(all.excess) : 0;
}

/* How many times as long as when idle a device's sampled loads took; 0 if they are too few. */
static double sampled_slowness(const struct scene *scene, const struct slow_device *device)
{
	const struct run *run = scene->analysis->run;
	const struct samples *samples = &scene->snapshot->samples;
	double cycles = 0, idle_ns = 0, ghz = value_number(core_ghz(&scene->cores));
	size_t nr = 0;

	for (size_t i = 0; i < samples->nr; i++) {
		const struct sample *sample = &samples->list[i];
		const struct cpu *cpu = topology_cpu(&run->topology, sample->cpu);

		if (sample_device(run, sample) != device || !cpu || !sample->latency)
			continue;
		cycles += sample->latency;
		idle_ns += value_number(device_idle_latency(run, device, cpu->socket));
		nr++;
	}
	return nr >= TELLING_SAMPLES_MIN && ghz > 0 ? cycles / ghz / idle_ns : 0;
}

/* The device whose ports show it far busier than the others, for what each can do; or ANY. */
static int busiest_node(const struct scene *scene)
{
	const struct topology *topology = &scene->analysis->run->topology;
	struct port_survey survey = { scene->analysis, scene->snapshot, &scene->chas };
	double most = 0, second = 0;
	bool peaks_known = true;
	int node = ANY;

	for (size_t d = 0; d < topology->nr_devices; d++)
		peaks_known &= topology->devices[d].peak_mb_s > 0;
	for (const struct slow_device *device = topology->devices;
	     device < topology->devices + topology->nr_devices; device++) {
		struct value lines = value_add(device_lines(&survey, device, PATH_LD),
					       device_lines(&survey, device, PATH_ST));
		double load = value_number(lines) / (peaks_known ? device->peak_mb_s : 1);

		if (!value_known(lines))
			return ANY;
		second = fmax(second, fmin(load, most));
		node = load > most ? device->node : node;
		most = fmax(most, load);
	}
	return most >= BUSIER_MIN * second ? node : ANY;
}

/* The CHAs do not know the devices. Samples show which one is slow, and ports which is busy. */
static int loaded_node(const struct scene *scene)
{
	const struct topology *topology = &scene->analysis->run->topology;
	double most = SLOWER_MIN;
	int node = ANY;

	if (tier_is_stand_in(scene->analysis->run))
		return ANY;
	if (topology->nr_devices == 1)
		return topology->devices->node;
	for (size_t d = 0; d < topology->nr_devices; d++) {
		double slowness = sampled_slowness(scene, &topology->devices[d]);

		node = slowness > most ? topology->devices[d].node : node;
		most = fmax(most, slowness);
	}
	return node == ANY ? busiest_node(scene) : node;
}

struct culprit culprit_at(const struct scene *scene, const struct culprit *stage)
{
	struct culprit culprit = { .socket = stage->socket, .place = stage->place };

	examine(scene, &culprit);
	culprit.node = culprit.place == PLACE_CXL ? loaded_node(scene) : ANY;
	return culprit;
}

struct culprit culprit_find(const struct scene *scene)
{
	struct culprit worst = { .socket = ANY, .place = PLACE_CXL };
	double most = examine(scene, &worst);
	bool timed = value_known(worst.excess);
	struct backlog slow = all_paths(scene, ANY, PLACE_CXL);

	for (size_t s = 0; s < scene->nr_sockets; s++) {
		for (enum place place = PLACE_LLC; place < PLACE_CXL; place++) {
			struct culprit stage = { .socket = scene->sockets[s].id, .place = place };
			double excess;

			if (!cha_has_place(scene->analysis->run, PATH_DRD, place))
				continue;
			excess = examine(scene, &stage);
			if (excess > most) {
				most = excess;
				worst = stage;
			}
		}
	}
	worst.node = most > 0 && worst.place == PLACE_CXL ? loaded_node(scene) : ANY;
	/* If the slow tier was not timed, we cannot say that there is no contention. */
	if (most > 0 || !timed)
		return worst;
	if (worst.guessed) {
		worst.excess = value_unavailable(UNTIMED);
		return worst;
	}
	/* Nor if a fast device under this load would be as slow. */
	worst.quiet = !is_assumed(&slow) || !is_under_load(&slow) ||
		      tier_is_stand_in(scene->analysis->run) ||
		      !is_slower_than(&slow, FASTEST_DEVICE_NS);
	worst.excess = value_unavailable(worst.quiet ? NO_CONTENTION : MAY_BE_CONTENDED);
	return worst;
}
