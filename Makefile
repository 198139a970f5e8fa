# Each target first installs the Debian packages that it needs and the machine lacks.

BUILD_PACKAGES := gcc libc6-dev
RUN_PACKAGES := $(BUILD_PACKAGES) libasound2 libegl1 libegl-mesa0 libgl1-mesa-dri libgles1 libgles2
# Unlike dropbear and openssh-server, dropbear-bin holds no service, so installing it starts no server.
RUNNER_PACKAGES := openssh-client dropbear-bin busybox libnss-wrapper
TEST_PACKAGES := $(RUN_PACKAGES) xvfb xdotool unzip squashfs-tools libxml2-utils systemd $(RUNNER_PACKAGES) \
	libsdl2-2.0-0 sway grim sox libsox-fmt-mp3 libharfbuzz-bin fonts-dejavu-core fonts-cantarell glslang-tools etc1tool
BENCH_PACKAGES := $(RUN_PACKAGES) xvfb python3 sox valgrind g++ pkg-config libogre-1.12-dev \
	cmake libclang-dev libegl-dev libgl-dev libgles-dev \
	libx11-dev libxcursor-dev libxi-dev libxinerama-dev libxrandr-dev

# The default features, less the back ends.
OTHER_FEATURES := $(filter-out gles1 gles2,$(shell tools/features))

DEVICES := pi pi-zero pi64 pandora
# BACKEND=gles1 or BACKEND=gles2 leaves the other out of a device's build.
BACKENDS := $(or $(BACKEND),gles1 gles2)

.PHONY: run test test-device test-machine bench gallery lint es1 es2 $(DEVICES) build-packages
.NOTPARALLEL:

run:
	@tools/install-packages $(RUN_PACKAGES)
	cargo build --locked --release
	@tools/show cargo run --locked --release --quiet -- demo

# Mesa's software renderer spends longer optimising each shader than the tests spend drawing with it.
test: export GALLIVM_PERF := nopt
test:
	@tools/install-packages $(TEST_PACKAGES)
	cargo build --locked --bins --examples
	cargo test --locked --no-fail-fast -- --include-ignored --skip uinput_tests --skip random_scenes $(if $(PALMLIGHT_REFERENCE),,--skip reference_)
	@# Each scene has shaders of its own, which take longer to compile than to interpret.
	GALLIUM_DRIVER=softpipe DRAW_USE_LLVM=0 cargo test --locked --test pixels -- --ignored random_scenes
	tools/check-single-backends

test-device:
	@tools/install-packages $(RUN_PACKAGES)
	tools/test-device

test-machine:
	@tools/install-packages $(RUN_PACKAGES)
	tools/test-machine

bench:
	@tools/install-packages $(BENCH_PACKAGES)
	benches/compare/run

gallery:
	@tools/install-packages $(RUN_PACKAGES) imagemagick
	tools/gallery

lint:
	@tools/install-packages $(BUILD_PACKAGES) python3
	cargo fmt --check
	cargo fmt --check --manifest-path fuzz/Cargo.toml
	cargo fmt --check --all --manifest-path benches/compare/Cargo.toml
	cargo fmt --check --manifest-path benches/frames/Cargo.toml
	cargo fmt --check --manifest-path benches/kernels/Cargo.toml
	cargo fmt --check --manifest-path benches/mixers/Cargo.toml
	cargo clippy --locked --all-targets -- -D warnings
	tools/check-features
	tools/public-api
	tools/check-release

es1 es2: es%: build-packages
	cargo build --locked --release --no-default-features --features "gles$* $(OTHER_FEATURES)"

$(DEVICES):
	$(if $(filter-out gles1 gles2,$(BACKENDS)),$(error BACKEND is "$(BACKEND)": choose gles1 or gles2))
	tools/device-cargo $@ build --locked --release --no-default-features --features "$(BACKENDS) $(filter-out cook,$(OTHER_FEATURES))"

build-packages:
	@tools/install-packages $(BUILD_PACKAGES)
