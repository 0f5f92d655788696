# SPDX-License-Identifier: GPL-2.0
obj-m := pathfinder.o
pathfinder-y := $(addprefix kmod/, box.o company.o core.o cores.o datagram.o debugfs.o deck.o \
	delivery.o discovery.o events.o fixed.o job.o main.o movers.o netlink.o plan.o \
	processor.o reader.o refusal.o ring.o rotor.o session.o tasks.o timeline.o tracepoints.o \
	turn_log.o turns.o unit.o watch.o)

ccflags-y := -I$(src)/include -I$(obj)

# dkms.conf holds the version. This file may be a link to the one beside it.
CFLAGS_kmod/main.o := -DPF_RELEASE='$(shell sed -n 's/^PACKAGE_VERSION=//p' \
	$(dir $(realpath $(src)/Kbuild))dkms.conf)'

# Vendors backport, so kmod/compat.h goes by what compiles, not by version numbers.
quiet_cmd_probe = PROBE   $@
      cmd_probe = $(CONFIG_SHELL) $(src)/kmod/probe $< $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) \
		  $(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) $(KBUILD_CFLAGS_MODULE) >$@

$(obj)/features.h: $(src)/kmod/probes.c $(objtree)/include/generated/utsrelease.h FORCE
	$(call if_changed,probe)

$(addprefix $(obj)/,$(pathfinder-y)): $(obj)/features.h
targets += features.h
clean-files := features.h
