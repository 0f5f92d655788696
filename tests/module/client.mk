# The bare netlink client that the kernel-* system tests use.
.PHONY: module-client
module-client: $(BUILD)/module-client

$(BUILD)/module-client: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/module/*.c))
	$(call say,LD)
	$(link)
