VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
BUILD ?= build

LIBRARIES := libnl-genl-3.0 glib-2.0 libmnl jansson sqlite3 libzstd libcurl libdw
# libiberty, and Debian 11's libnuma, are unknown to pkg-config.
HAVE_LIBRARIES = pkg-config --print-errors --exists $(LIBRARIES) && \
	$(CC) $(CPPFLAGS) -E -include libiberty/demangle.h -include numa.h -x c /dev/null >/dev/null
# Debian 13's xlsxwriter.pc asks for a package that it does not depend on, so the compiler is asked.
XLSX_LIBS := $(shell $(CC) $(CPPFLAGS) -E -include xlsxwriter.h -x c /dev/null >/dev/null 2>&1 && \
	echo -lxlsxwriter)
CFLAGS ?= -O2 -g
PFNL_CFLAGS = -std=gnu11 -Wall -Wextra $(WERROR) -Wshadow -Wmissing-prototypes -Wformat=2 -pthread
PFNL_CPPFLAGS := -D_GNU_SOURCE -DPFNL_VERSION='"$(VERSION)"' -Iuser -Iinclude \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_66 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_66 \
	$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null)
PFNL_LIBS := -Wl,--as-needed $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) $(XLSX_LIBS) \
	-liberty -lnuma -ldl -lm -pthread

LEFT_OUT := user/cmd/main.c \
	$(if $(XLSX_LIBS),%/xlsx_absent.c,%/xlsx.c user/output/workbook%)
SOURCES := $(filter-out $(LEFT_OUT),$(wildcard user/*/*.c user/*/*/*.c))
SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/support/*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))

Q := $(if $(V),,@)
say = $(if $(V)$(findstring s,$(firstword -$(MAKEFLAGS))),,@printf '  %-4s %s\n' $(1) $@)
SUBMAKE = $(MAKE) --no-print-directory -j$$(nproc)
link = $(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(PFNL_LIBS)

.PHONY: all libraries unit-tests test-tools test lint print-flags demo bench clean
.PHONY: test-all test-slow test-debug test-fuzz test-distros
.SECONDARY:

# A newer compiler's warning fails our checks, but not a user's build.
test test-slow test-debug test-fuzz lint: export WERROR := -Werror

all: pfnl

pfnl: $(BUILD)/user/cmd/main.o $(BUILD)/libpfnl.a
	$(call say,LD)
	$(link)

$(BUILD)/libpfnl.a: $(SOURCES:%.c=$(BUILD)/%.o)
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/%.o: %.c dkms.conf | libraries
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(PFNL_CPPFLAGS) $(CPPFLAGS) $(PFNL_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/user/output/html.o: user/output/report.css user/output/report.js

libraries:
	@$(HAVE_LIBRARIES) || { \
		echo "Libraries are missing. On Debian: scripts/install-packages packages;" \
			"elsewhere see docs/install.md"; false; }

$(BUILD)/tests/%.o: PFNL_CPPFLAGS += -Itests/unit

$(UNIT_TESTS): %: %.o $(SUPPORT) $(BUILD)/libpfnl.a
	$(call say,LD)
	$(link) -lcmocka

unit-tests: $(UNIT_TESTS)

# The unit tests run under the sanitizers. TESTS chooses some of the programs.
SANITIZED := $(BUILD)/sanitized
TESTS ?= tests/kunit/run tests/fuzz/run $(UNIT_TESTS:$(BUILD)/%=$(SANITIZED)/%) \
	$(filter-out %.sh %.py,$(wildcard tests/cli/*)) tests/system/run

test:
	@scripts/install-packages packages packaging/optional-packages tests/packages
	@$(SUBMAKE) all test-tools
	@$(SUBMAKE) BUILD=$(SANITIZED) unit-tests \
		CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'
	@MAKEFLAGS= tests/run $(TESTS)

# Each part runs even if another has failed.
LONG_FUZZ_SECONDS ?= 300

test-all:
	@$(MAKE) --no-print-directory -j1 --keep-going test test-slow test-debug test-fuzz \
		test-distros

test-slow:
	@$(SUBMAKE) test-tools
	@MAKEFLAGS= tests/system/run all

test-debug:
	@MAKEFLAGS= tests/kunit/run debug
	@MAKEFLAGS= SYSTEM_KERNEL=debug tests/system/run

test-fuzz:
	@$(SUBMAKE) fuzz FUZZ_SECONDS=$(LONG_FUZZ_SECONDS)

test-distros:
	@MAKEFLAGS= tests/distros/run

lint:
	@MAKEFLAGS= scripts/lint

# The twin is a patch to the QEMU of Debian 12.
demo:
	@grep -qsx VERSION_CODENAME=bookworm /etc/os-release || { \
		echo "make demo needs Debian 12. Elsewhere, read what it recorded:"; \
		echo "    make && ./pfnl report docs/example.pfnl --file example.html"; false; }
	@scripts/install-packages packages packaging/optional-packages
	@$(SUBMAKE) all
	@tests/twin/run --share $(BUILD)/demo tests/twin/demo
	./pfnl export --app $(BUILD)/demo/demo.pfnl --file $(BUILD)/demo/demo.xlsx
	./pfnl report --app $(BUILD)/demo/demo.pfnl --file $(BUILD)/demo/demo.html
	@./pfnl report --app $(BUILD)/demo/demo.pfnl --format table | sed '/^== demo: build/,$$d'

bench:
	@scripts/install-packages packages
	@tests/bench/cost

print-flags:
	@echo -std=gnu11 $(PFNL_CPPFLAGS) -Itests/unit

clean:
	rm -rf $(BUILD) pfnl pathfinder.ko

-include $(wildcard kmod/module.mk packaging/install.mk tests/*/*.mk $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)
