# SPDX-License-Identifier: GPL-2.0-or-later
# rpmbuild -tb fairway-VERSION.tar.gz --define 'slurm_source DIR' --define 'chart_js FILE'
#
#   slurm_source    source tree of the installed Slurm, in which its configure has been run
#   chart_js        chart.min.js of Chart.js, which is embedded in the pages that Fairway writes
#   slurm_version   by default, that of the installed package `slurm`

%{!?slurm_version: %global slurm_version %(rpm -q --quiet slurm && rpm -q --qf '%%{VERSION}' slurm || echo 0)}

# Slurm's package offers no soname for its internal library.
%global __requires_exclude ^libslurmfull\\.so
%global __provides_exclude_from ^%{_libdir}/.*\\.so$

Name:           fairway
Version:        0.1.0
Release:        1.slurm%{slurm_version}%{?dist}
Summary:        Fair-share priority plugin for Slurm, with an sshare-compatible program
License:        GPL-2.0-or-later AND MIT
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  cmake >= 3.21
BuildRequires:  gcc-c++ >= 11
BuildRequires:  make
BuildRequires:  cli11-devel
BuildRequires:  fmt-devel
BuildRequires:  json-devel
BuildRequires:  pcre2-devel
BuildRequires:  zlib-devel
BuildRequires:  slurm = %{slurm_version}
# Slurm refuses a plugin that was built for another version, and then slurmctld does not start.
Requires:       slurm%{?_isa} = %{slurm_version}

%description
The plugin replaces priority/multifactor: it reads the same settings and gives
the same fair-share tree and job priorities. The program shows shares, and
explains why a job stands where it does.

Install it on the controllers and wherever sshare is run. Nothing changes until
slurm.conf says PriorityType=priority/fairway.

%prep
%setup -q

%build
cmake -S . -B build-rpm -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON -DFAIRWAY_TESTS=OFF \
    -DCMAKE_CXX_FLAGS="%{optflags}" \
    -DCMAKE_INSTALL_PREFIX=%{_prefix} -DCMAKE_INSTALL_LIBDIR=%{_lib} \
    -DFAIRWAY_INSTALL_PLUGIN_DIR=%{_libdir}/slurm \
    %{?slurm_source:-DSLURM_SOURCE_DIR=%{slurm_source}} %{?chart_js:-DCHART_JS=%{chart_js}}
cmake --build build-rpm %{?_smp_mflags}

%install
DESTDIR=%{buildroot} cmake --install build-rpm

%files
%{_bindir}/fairway
%{_libdir}/fairway
%{_libdir}/slurm/priority_fairway.so
%{_datadir}/bash-completion/completions/fairway
%{_mandir}/man*/*
%doc %{_datadir}/doc/fairway
