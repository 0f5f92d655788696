# make install | uninstall [PREFIX=folder] [DESTDIR=folder], and make deb. See docs/install.md.
PREFIX ?= /usr/local
DEB_DIR ?= $(BUILD)/deb

installed = "$(DESTDIR)$(PREFIX)/$(1)"
# DKMS looks only here, whatever the prefix.
MODULE_HOME = "$(DESTDIR)/usr/src/pathfinder-$(VERSION)"
UNIT = $(call installed,lib/systemd/system/pfnl.service)
GROUP = $(call installed,lib/sysusers.d/pfnl.conf)
IS_ROOT = $(filter 0,$(shell id -u))

.PHONY: installable install install-tool install-service install-source uninstall deb

$(BUILD)/pfnl.1: packaging/manual packaging/pfnl.1.in pfnl
	$(call say,MAN)
	$(Q)packaging/manual ./pfnl >$@.new && mv $@.new $@

installable:
	@{ $(HAVE_LIBRARIES); } 2>/dev/null || { scripts/install-packages packages && \
		{ scripts/install-packages packaging/optional-packages || \
			echo "pfnl will do without them, and so write no workbooks."; }; }
	@$(SUBMAKE) -s all $(BUILD)/pfnl.1

install-service:
	sed 's|@PREFIX@|$(PREFIX)|' packaging/pfnl.service.in | install -D -m 644 /dev/stdin $(UNIT)
	install -D -m 644 packaging/pfnl.sysusers $(GROUP)

install-tool: installable
	install -D pfnl $(call installed,bin/pfnl)
	install -D -m 644 $(BUILD)/pfnl.1 $(call installed,share/man/man1/pfnl.1)
	install -D -m 644 packaging/completion.sh \
		$(call installed,share/bash-completion/completions/pfnl)
	install -D -m 644 -t $(call installed,share/doc/pfnl) README.md
	@install -D -m 644 -t $(call installed,share/doc/pfnl/docs) docs/*.*

install-source:
	rm -rf $(MODULE_HOME)
	install -D -m 644 -t $(MODULE_HOME) Kbuild dkms.conf
	install -D -m 644 -t $(MODULE_HOME)/include/uapi include/uapi/*.h
	@install -D -m 644 -t $(MODULE_HOME)/kmod $(filter-out %.mod.c,$(wildcard kmod/*.[ch])) kmod/probe

install: installable
ifneq ($(DESTDIR),)
	@$(MAKE) --no-print-directory install-tool install-service install-source
else ifneq ($(IS_ROOT),)
	scripts/install-module remove
	@$(MAKE) --no-print-directory install-tool install-service install-source
	! command -v systemd-sysusers >/dev/null || systemd-sysusers $(GROUP)
	[ ! -d /run/systemd/system ] || systemctl daemon-reload
	scripts/install-module add $(VERSION)
else
	@$(MAKE) --no-print-directory install-tool
	@echo "pfnl can now read recordings. To count, it needs its module: run sudo make install."
endif

uninstall:
ifneq ($(DESTDIR),)
	rm -rf $(MODULE_HOME)
else ifneq ($(IS_ROOT),)
	scripts/install-module remove
	[ ! -d /run/systemd/system ] || [ ! -e $(UNIT) ] || systemctl disable --now pfnl.service
endif
	rm -rf $(UNIT) $(GROUP) $(call installed,bin/pfnl) $(call installed,share/man/man1/pfnl.1) \
		$(call installed,share/bash-completion/completions/pfnl) $(call installed,share/doc/pfnl)

deb: installable
	@MAKE='$(MAKE)' packaging/deb $(VERSION) "$(DEB_DIR)"
