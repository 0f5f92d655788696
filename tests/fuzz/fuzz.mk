# make fuzz [FUZZ_SECONDS=30] runs each tests/fuzz/NAME.c under libFuzzer, ASan and UBSan;
# make fuzz-NAME runs one. Seeds may be kept in tests/fuzz/NAME.seeds/.
FUZZ_SECONDS ?= 30
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_CFLAGS := -O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
FUZZERS := $(basename $(notdir $(wildcard tests/fuzz/*.c)))

.PHONY: fuzz fuzzers $(FUZZERS:%=fuzz-%)

fuzz: $(FUZZERS:%=fuzz-%)

fuzzers:
	@scripts/install-packages packages tests/fuzz/packages
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='$(FUZZ_CFLAGS)' \
		$(FUZZERS:%=$(FUZZ_BUILD)/tests/fuzz/%)

$(FUZZERS:%=$(BUILD)/tests/fuzz/%): %: %.o $(BUILD)/libpfnl.a
	$(call say,LD)
	$(link) -fsanitize=fuzzer

$(FUZZERS:%=fuzz-%): fuzz-%: fuzzers
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	$(FUZZ_BUILD)/tests/fuzz/$* -max_total_time=$(FUZZ_SECONDS) -timeout=20 -verbosity=0 \
		-print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/$*- \
		$(FUZZ_BUILD)/corpus/$* $(wildcard tests/fuzz/$*.seeds)
