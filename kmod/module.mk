# make module [KDIR=kernel build folder] [MODULE_DIR=folder] [MODULE_FLAGS='W=1 ...']
# Leaves pathfinder.ko in MODULE_DIR, by default the top of the checkout.
KDIR ?= /lib/modules/$(shell uname -r)/build
BUILD ?= build

MODULE_SOURCE := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))..)
# Kbuild writes beside its sources, so each kernel gets its own tree of links to them.
MODULE_TREE = $(abspath $(or $(MODULE_DIR),$(BUILD)))/kmod-$(firstword \
	$(shell echo $(realpath $(KDIR)) $(MODULE_SOURCE) | cksum))
MODULE_FILE = $(or $(MODULE_DIR),.)/pathfinder.ko

.PHONY: module
module:
	@test -f $(KDIR)/Makefile || { \
		echo "No kernel headers in $(KDIR): install them, or set KDIR." >&2; false; }
	@mkdir -p $(MODULE_TREE)/kmod
	@exec 9>$(MODULE_TREE)/lock && flock 9 && \
	ln -sf $(MODULE_SOURCE)/Kbuild $(MODULE_SOURCE)/include $(MODULE_TREE) && \
	ln -sf $(MODULE_SOURCE)/kmod/*.[ch] $(MODULE_SOURCE)/kmod/probe $(MODULE_TREE)/kmod && \
	$(MAKE) --no-print-directory -C $(KDIR) M=$(MODULE_TREE) $(MODULE_FLAGS) modules && \
	{ cmp -s $(MODULE_TREE)/pathfinder.ko $(MODULE_FILE) || \
		install -m 644 $(MODULE_TREE)/pathfinder.ko $(MODULE_FILE); }
