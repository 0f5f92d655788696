VERSION := 0.1.0
PREFIX ?= /usr/local
BUILD ?= build

LIBRARIES := libnl-genl-3.0 glib-2.0 libmnl inih jansson numa sqlite3 libzstd libcurl xlsxwriter
CFLAGS ?= -O2 -g
PFNL_CFLAGS = -std=gnu11 -Wall -Wextra -Werror -Wshadow -Wmissing-prototypes -Wformat=2 -pthread
PFNL_CPPFLAGS := -D_GNU_SOURCE -DPFNL_VERSION='"$(VERSION)"' -Iuser -Iinclude \
	$(shell pkg-config --silence-errors --cflags $(LIBRARIES))
PFNL_LIBS := -Wl,--as-needed $(shell pkg-config --silence-errors --libs $(LIBRARIES)) -lm -pthread

SOURCES := $(filter-out user/cmd/main.c,$(wildcard user/*/*.c))
SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/support/*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))

Q := $(if $(V),,@)
say = $(if $(V)$(findstring s,$(firstword -$(MAKEFLAGS))),,@printf '  %-4s %s\n' $(1) $@)
link = $(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(PFNL_LIBS)

.PHONY: all libraries unit-tests test lint demo bench install uninstall clean
.SECONDARY:

all: pfnl

pfnl: $(BUILD)/user/cmd/main.o $(BUILD)/libpfnl.a
	$(call say,LD)
	$(link)

$(BUILD)/libpfnl.a: $(SOURCES:%.c=$(BUILD)/%.o)
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/%.o: %.c | libraries
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(PFNL_CPPFLAGS) $(CPPFLAGS) $(PFNL_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/user/output/html.o: user/output/report.css

libraries:
	@pkg-config --print-errors --exists $(LIBRARIES) || { \
		echo "Libraries are missing. On Debian: scripts/install-packages packages"; false; }

$(BUILD)/tests/%.o: PFNL_CPPFLAGS += -Itests/unit

$(UNIT_TESTS): %: %.o $(SUPPORT) $(BUILD)/libpfnl.a
	$(call say,LD)
	$(link) -lcmocka

unit-tests: $(UNIT_TESTS)

test:
	@scripts/install-packages packages tests/packages
	@$(MAKE) --no-print-directory -j$$(nproc) all unit-tests
	@tests/run $(UNIT_TESTS)

lint:
	@scripts/install-packages packages scripts/packages
	@scripts/lint $$($(MAKE) -s print-flags) -Itests/unit

demo:
	@scripts/install-packages packages
	@$(MAKE) --no-print-directory -j$$(nproc) all
	@tests/twin/run tests/twin/demo

bench:
	@scripts/install-packages packages
	@tests/bench/cost

print-flags:
	@echo -std=gnu11 $(subst ",\",$(PFNL_CPPFLAGS))

clean:
	rm -rf $(BUILD) pfnl pathfinder.ko

-include $(wildcard kmod/module.mk tests/*/*.mk $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)
