# Builds the rig into OUT, against the patched QEMU in QEMU and the kernel headers in KDIR.
CFLAGS := -std=gnu11 -O2 -g -Wall -Wextra -Werror -Wshadow
PROGRAMS := $(patsubst guest/%.c,$(OUT)/bin/%,$(wildcard guest/*.c))
WITNESS := $(OUT)/witness-$(SERIES)

all: $(OUT)/plugin.so $(PROGRAMS) $(WITNESS)/witness.ko

# Its address is just past the translated code, which can then call it directly.
$(OUT)/plugin.so: $(wildcard plugin/*) witness/wire.h qemu.patch
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -flto -shared -fPIC -fvisibility=hidden -pthread -isystem $(QEMU)/include \
		-Wl,-Ttext-segment=0x82000000 -o $@ $(filter %.c,$^)

$(OUT)/bin/%: guest/%.c guest/workload.h ../wait.h
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -D_GNU_SOURCE -o $@ $<

$(WITNESS)/witness.ko: $(wildcard witness/*) $(KDIR)/Makefile
	@mkdir -p $(@D)
	cp witness/* $(@D)
	$(MAKE) -C $(KDIR) M=$(@D) modules
