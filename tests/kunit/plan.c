// SPDX-License-Identifier: GPL-2.0
#include "kmod/plan.h"

#include <linux/prandom.h>
#include <net/genetlink.h>

#include "machine.h"

enum {
	CHA0,
	CHA1,
	IMC,
	NARROW_CHA,
	BOXES
};

#define CXL_READS 0x10c8178200000135ULL
#define OCCUPANCY 0x136

static struct pf_box boxes[BOXES];
static struct pf_uncore uncore = { .boxes = boxes, .box_count = BOXES };
static struct netlink_ext_ack extack;
static struct pf_plan plan;
static struct pf_timing timing;
static union {
	struct nlmsghdr header;
	char bytes[4096];
} request;

static struct nlattr *put(int type, const void *payload, size_t size)
{
	struct nlattr *attribute = (void *)request.bytes + request.header.nlmsg_len;

	*attribute = (struct nlattr){ .nla_len = nla_attr_size(size), .nla_type = type };
	memcpy(nla_data(attribute), payload, size);
	request.header.nlmsg_len += nla_total_size(size);
	return attribute;
}

static void begin(void)
{
	request.header.nlmsg_len = NLMSG_HDRLEN + GENL_HDRLEN;
	put(PF_A_TIMING, &timing, sizeof(timing));
}

static void put_rotation(u16 box, u16 phase, u32 width, unsigned int groups, const u64 *controls)
{
	struct nlattr *nest = put(PF_A_ROTATION | NLA_F_NESTED, "", 0);

	put(PF_ROTATION_A_WIDTH, &width, sizeof(width));
	put(PF_ROTATION_A_CONTROLS, controls, groups * width * sizeof(u64));
	put(PF_ROTATION_A_MEMBERS, &(struct pf_member){ box, phase }, sizeof(struct pf_member));
	nest->nla_len = request.bytes + request.header.nlmsg_len - (char *)nest;
}

static int take(void)
{
	struct nlattr *attributes[PF_A_MAX + 1];

	extack._msg = "";
	return nlmsg_parse(&request.header, GENL_HDRLEN, attributes, PF_A_MAX, NULL, &extack) ?:
		       pf_plan_init(&plan, &uncore, &request.header, attributes, &extack);
}

/* An error of 0 means that the plan must be accepted. */
static void expect(struct kunit *test, int wanted, const char *words)
{
	int error = take();

	KUNIT_EXPECT_EQ_MSG(test, error, wanted, "%s", words);
	KUNIT_EXPECT_NOT_NULL_MSG(test, strstr(extack._msg, words), "\"%s\" lacks \"%s\"",
				  extack._msg, words);
	if (!error)
		pf_plan_uninit(&plan);
	begin();
}

static int make_boxes(struct kunit *test)
{
	struct entry narrow = CHA_ENTRY(2);

	narrow.bits = 32;
	entry_decode(CHA_ENTRY(0), &boxes[CHA0]);
	entry_decode(CHA_ENTRY(1), &boxes[CHA1]);
	entry_decode(IMC_ENTRY, &boxes[IMC]);
	entry_decode(narrow, &boxes[NARROW_CHA]);
	uncore.processor = machine_processor();
	timing = (struct pf_timing){ .tick_ns = PF_TICK_MIN_NS,
				     .ticks_per_snapshot = 1,
				     .snapshots_per_core_span = 1 };
	begin();
	return 0;
}

static void words_follow_the_machines_order(struct kunit *test)
{
	put_rotation(IMC, 0, 1, 1, (u64[]){ 5 });
	put_rotation(CHA1, 4, 2, 3, (u64[]){ OCCUPANCY, CXL_READS, 1, 0, 0, 2 });
	KUNIT_ASSERT_EQ(test, take(), 0);
	KUNIT_EXPECT_EQ(test, plan.box_count, 2);
	KUNIT_EXPECT_TRUE(test, plan.boxes[0].box == &boxes[CHA1]);
	KUNIT_EXPECT_EQ(test, plan.boxes[0].phase, 1);
	KUNIT_EXPECT_EQ(test, plan.boxes[0].rotation->controls[1], CXL_READS);
	KUNIT_EXPECT_EQ(test, plan.boxes[1].first_word, 3 * (1 + 2));
	KUNIT_EXPECT_EQ(test, plan.word_count, 3 * (1 + 2) + 2);
	pf_plan_uninit(&plan);
}

/* Legal are the event, its mask, edge, invert, the threshold and, in a CHA, the extension. */
static void each_control_bit_is_judged(struct kunit *test)
{
	for (int i = 0; i < 2 * 64; i++) {
		u64 legal = i < 64 ? 0xffffffffff84ffff : 0xff84ffff, bit = BIT_ULL(i % 64);

		put_rotation(i < 64 ? CHA0 : IMC, 0, 1, 2, (u64[]){ 1, 1 | bit });
		expect(test, legal & bit ? 0 : -EINVAL, legal & bit ? "" : "bits");
	}
}

static void events_must_suit_their_counters(struct kunit *test)
{
	put_rotation(CHA0, 0, 2, 1, (u64[]){ 0, OCCUPANCY });
	expect(test, -EINVAL, "socket0-CHA0 counter 1");
	put_rotation(CHA0, 0, 1, 1, (u64[]){ 0x100 });
	expect(test, -EINVAL, "no event code");
	put_rotation(CHA0, 0, 5, 1, (u64[5]){ 1 });
	expect(test, -EINVAL, "only 4 counters");
}

static void put_filtered(u16 box, const u64 *filter)
{
	struct nlattr *nest = (void *)request.bytes + request.header.nlmsg_len;

	put_rotation(box, 0, 1, 1, (u64[]){ box == CHA0 ? PF_CONTROL_ENABLE | 0x35 : 0x35 });
	if (filter)
		nest->nla_len += put(PF_ROTATION_A_FILTERS, filter, sizeof(*filter))->nla_len;
}

static void only_skylake_takes_filters(struct kunit *test)
{
	boxes[CHA0].kind = &pf_processor_find(6, 0x55)->kinds[PF_BOX_CHA];
	boxes[CHA0].legal_bits = boxes[CHA0].kind->legal_bits;

	put_filtered(CHA0, &(u64){ BIT_ULL(32) });
	expect(test, 0, "");
	put_filtered(CHA0, &(u64){ 1 }); /* a thread's number */
	expect(test, -EINVAL, "cannot take the filter");
	put_filtered(CHA0, NULL);
	expect(test, -EINVAL, "needs filters");
	put_filtered(CHA1, &(u64){ 0 });
	expect(test, -EINVAL, "has no filters");
}

static void boxes_must_exist_and_come_once(struct kunit *test)
{
	expect(test, -EINVAL, "counts nothing");
	put_rotation(BOXES, 0, 1, 1, (u64[]){ 1 });
	expect(test, -ENODEV, "no box");
	put_rotation(CHA0, 0, 1, 1, (u64[]){ 1 });
	put_rotation(CHA0, 0, 1, 1, (u64[]){ 2 });
	expect(test, -EINVAL, "twice");
}

static void expect_timing(struct kunit *test, u16 box, u64 tick_ns, u32 ticks, const char *words)
{
	timing.tick_ns = tick_ns;
	timing.ticks_per_snapshot = ticks;
	begin();
	put_rotation(box, 0, 1, 1, (u64[]){ 1 });
	expect(test, *words ? -ERANGE : 0, words);
}

static void time_has_limits(struct kunit *test)
{
	expect_timing(test, CHA0, NSEC_PER_MSEC - 1, 1, "a tick");
	expect_timing(test, CHA0, 60 * NSEC_PER_SEC + 1, 1, "a tick");
	expect_timing(test, CHA0, 60 * NSEC_PER_SEC, 24 * 60, "");
	expect_timing(test, CHA0, 60 * NSEC_PER_SEC, 24 * 60 + 1, "a snapshot");
	expect_timing(test, CHA0, NSEC_PER_MSEC, 0, "a snapshot");
	expect_timing(test, NARROW_CHA, NSEC_PER_MSEC, 1, "");
	expect_timing(test, NARROW_CHA, 20 * NSEC_PER_MSEC, 1, "could wrap");
	timing.first_tick_parts = 2;
	expect_timing(test, CHA0, 2 * NSEC_PER_MSEC, 1, "");
	expect_timing(test, CHA0, 2 * NSEC_PER_MSEC - 1, 1, "a part of a tick");
}

static void size_has_limits(struct kunit *test)
{
	static const u64 controls[PF_GROUPS_MAX + 1] = { 1 };

	put_rotation(CHA0, 0, 1, PF_GROUPS_MAX, controls);
	expect(test, 0, "");
	put_rotation(CHA0, 0, 1, PF_GROUPS_MAX + 1, controls);
	expect(test, -ERANGE, "groups");
	put(PF_A_CORE_GROUPS, (u8[]){ 255, 1 }, 2);
	expect(test, 0, "");
	put(PF_A_CORE_GROUPS, (u8[]){ 255, 2 }, 2);
	expect(test, -E2BIG, "core events");
	timing.task_slots = PF_TASK_SLOTS_MAX + 1;
	begin();
	expect(test, -ERANGE, "processes");
}

static void a_spoilt_rotation_is_refused_in_words_or_is_legal(struct kunit *test)
{
	size_t first = request.header.nlmsg_len + NLA_HDRLEN;
	struct rnd_state random;
	unsigned int accepted = 0;

	prandom_seed_state(&random, 1);
	for (int round = 0; round < 5000; round++) {
		const struct pf_rotation *rotation;
		u32 draw = prandom_u32_state(&random);

		begin();
		put_rotation(CHA0, 0, 2, 2, (u64[]){ OCCUPANCY, CXL_READS, 1, 0 });
		request.bytes[first + (draw >> 8) % (request.header.nlmsg_len - first)] = draw;
		if (take()) {
			KUNIT_ASSERT_STRNEQ(test, extack._msg, "");
			continue;
		}
		accepted++;
		rotation = plan.boxes[0].rotation;
		for (int i = 0; i < rotation->groups * rotation->width; i++)
			KUNIT_EXPECT_FALSE(test,
					   rotation->controls[i] & ~plan.boxes[0].box->legal_bits);
		pf_plan_uninit(&plan);
	}
	KUNIT_EXPECT_GT(test, accepted, 1000);
	KUNIT_EXPECT_LT(test, accepted, 4000);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(words_follow_the_machines_order),
	KUNIT_CASE(each_control_bit_is_judged),
	KUNIT_CASE(events_must_suit_their_counters),
	KUNIT_CASE(only_skylake_takes_filters),
	KUNIT_CASE(boxes_must_exist_and_come_once),
	KUNIT_CASE(time_has_limits),
	KUNIT_CASE(size_has_limits),
	KUNIT_CASE(a_spoilt_rotation_is_refused_in_words_or_is_legal),
	{},
};

static struct kunit_suite plan_suite = { .name = "plan", .init = make_boxes, .test_cases = cases };

kunit_test_suite(plan_suite);
