
# config.m4 adds this to the Makefile that phpize's configure writes.
.PHONY: tusk-build tusk-install

tusk-build:
	$(CMAKE) --build cmake-build

$(phplibdir)/tusk.so: tusk-build
	mkdir -p modules
	cp cmake-build/$(TUSK_PHP_NAME)/tusk.so modules/tusk.so

# PHP's own rule installs the extension; the command goes beside PHP.
install: tusk-install
tusk-install: tusk-build
	DESTDIR="$(INSTALL_ROOT)" $(CMAKE) --install cmake-build --component command --prefix "$(prefix)"
