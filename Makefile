# Each target first installs the Debian packages that it needs and the machine lacks.

BUILD_PACKAGES := gcc libc6-dev
RUN_PACKAGES := $(BUILD_PACKAGES) libegl1 libegl-mesa0 libgl1-mesa-dri libgles1 libgles2
TEST_PACKAGES := $(RUN_PACKAGES) xvfb xdotool

# The default features, less the back ends.
OTHER_FEATURES := $(filter-out gles1 gles2,$(shell tools/features))

.PHONY: run test lint es1 es2 build-packages
.NOTPARALLEL:

run:
	@tools/install-packages $(RUN_PACKAGES)
	cargo build --locked --release --example mirror
	@tools/show cargo run --locked --release --quiet --example mirror

test:
	@tools/install-packages $(TEST_PACKAGES)
	cargo build --locked --bins --examples
	cargo test --locked --no-fail-fast -- --include-ignored
	tools/check-single-backends

lint: build-packages
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	tools/check-features

es1 es2: es%: build-packages
	cargo build --locked --release --no-default-features --features "gles$* $(OTHER_FEATURES)"

build-packages:
	@tools/install-packages $(BUILD_PACKAGES)
