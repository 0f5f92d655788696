# Programs that the tests of the command line, and the benchmarks, drive.
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))

$(TEST_TOOLS): %: %.o $(SUPPORT) $(BUILD)/libpfnl.a
	$(call say,LD)
	$(link) -lcmocka

test-tools: $(TEST_TOOLS)
