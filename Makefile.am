# SPDX-License-Identifier: GPL-2.0-or-later
# Each rule hands over to the CMake folder that configure made.

EXTRA_DIST = .ci .clang-format .clang-tidy .eslintrc.json .gitignore CHANGELOG.md CMakeLists.txt \
	README.md cmake debian doc etc fairway.spec plugins scripts setup.cfg src testsuite

all-local:
	$(MAKE) -C $(cmake_dir) product

check-local:
	$(MAKE) -C $(cmake_dir) all
	$(MAKE) -C $(cmake_dir) test ARGS="--output-on-failure --no-tests=error"

install-exec-local:
	DESTDIR="$(DESTDIR)" $(CMAKE) --install $(cmake_dir) --prefix "$(prefix)"

uninstall-local:
	sed "s|^|$(DESTDIR)|" $(cmake_dir)/install_manifest.txt | xargs -d "\n" rm -f

clean-local:
	$(MAKE) -C $(cmake_dir) clean

distclean-local:
	rm -rf $(cmake_dir)

dist-hook:
	chmod -R u+w $(distdir)
	find $(distdir) \( -name __pycache__ -o -name .pytest_cache \) -prune -exec rm -r {} +
