# No RPM-based system has run this file. See docs/install.md.
Name: pfnl
Version: 0.2.0
Release: 1%{?dist}
Summary: Profiler for CXL memory on Intel Xeons
License: GPL-2.0-only
Source0: pfnl.tar.gz
ExclusiveArch: x86_64
BuildRequires: gcc make binutils-devel elfutils-devel glib2-devel jansson-devel libcurl-devel
BuildRequires: libmnl-devel libnl3-devel libzstd-devel numactl-devel sqlite-devel
# libcurl is opened only when it is needed, so the binary does not name it.
Requires: libcurl
Recommends: pathfinder-dkms = %{version}-%{release}

%description
pfnl tells which process's requests are served where, what CXL costs each in
stalls, and where requests queue. Counting needs pathfinder-dkms; reading
recordings does not.

%package -n pathfinder-dkms
Summary: Kernel module that samples Intel Xeons' counters for pfnl
BuildArch: noarch
Requires: dkms kernel-devel

%description -n pathfinder-dkms
DKMS builds the module for each kernel whose headers are installed.

%prep
%setup -q -n pfnl

%build
%make_build CFLAGS="%{optflags}"

%install
%make_install PREFIX=%{_prefix}

%post
systemd-sysusers pfnl.conf || :

%posttrans -n pathfinder-dkms
dkms install pathfinder/%{version} || :

%preun -n pathfinder-dkms
if [ -d /sys/module/pathfinder ] && ! rmmod pathfinder; then
	echo "The old module stays loaded. When its run has ended: sudo rmmod pathfinder" >&2
fi
dkms remove pathfinder/%{version} --all || :

%files
%license LICENSE
%{_bindir}/pfnl
%{_mandir}/man1/pfnl.1*
%{_datadir}/bash-completion/completions/pfnl
%{_docdir}/pfnl
%{_prefix}/lib/systemd/system/pfnl.service
%{_prefix}/lib/sysusers.d/pfnl.conf

%files -n pathfinder-dkms
%{_usrsrc}/pathfinder-%{version}
