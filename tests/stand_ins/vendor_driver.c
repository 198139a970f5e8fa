/* EGL, GLES and GBM in one library that draws nothing, with the habits of a vendor's driver.
 *
 *   cc -shared -fPIC -o libvendor_driver.so vendor_driver.c
 *
 * Name the result in PALMLIGHT_EGL_LIBRARY and in the variables for GLES1, GLES2 and GBM.
 * It aborts on a call that could crash the real thing. DRIVER is one of:
 *
 *   powervr     takes the null window alone, and has no pbuffers
 *   mali        takes a pointer to {8, 6} as 16-bit numbers
 *   mali-gbm    has the same vendor, but gives a GBM display through eglGetPlatformDisplayEXT alone
 *   legacy-gbm  gives it through eglGetDisplay alone
 *
 * A GBM surface cycles through BUFFERS buffers (3). With ONLY_ALPHA set, no config is XRGB8888.
 * A window takes only the config that ONLY_FORMAT names, and refuses others with no error.
 * Swap number LOSE_CONTEXT_AT fails. Every pixel reads as blue, but the top right one as red. */

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) if (!(condition)) abort()
#define FOURCC(text) (text[0] | text[1] << 8 | text[2] << 16 | text[3] << 24)

enum { SUCCESS = 0x3000, BAD_MATCH = 0x3009, BAD_PARAMETER = 0x300C, CONTEXT_LOST = 0x300E };
enum { ALPHA_SIZE = 0x3021, BLUE_SIZE, GREEN_SIZE, RED_SIZE, DEPTH_SIZE, CAVEAT = 0x3027 };
enum { PBUFFER_HEIGHT = 0x302A, PBUFFER_WIDTH = 0x302C, VISUAL = 0x302E, NONE = 0x3038 };
enum { VENDOR = 0x3053, VERSION, EXTENSIONS, PLATFORM_GBM = 0x31D7 };

static int is(const char *driver) { return !strcmp(getenv("DRIVER"), driver); }
static int has_gbm(void) { return strstr(getenv("DRIVER"), "gbm") != NULL; }
static int number(const char *name, int otherwise) {
    return getenv(name) ? atoi(getenv(name)) : otherwise;
}

/* GBM */

struct buffer { uint32_t handle, stride, locked; };
struct surface { uint32_t format, count, last; struct buffer *front, buffers[6]; };
union handle { void *pointer; uint32_t narrow; uint64_t wide; };
static int device, surfaces;
static uint32_t handles;

void *gbm_create_device(int descriptor) { return &device; }
void gbm_device_destroy(void *gbm) { REQUIRE(!surfaces); }

void *gbm_surface_create(void *gbm, uint32_t width, uint32_t height, uint32_t format, int usage) {
    struct surface *surface = calloc(1, sizeof *surface);
    *surface = (struct surface){format, number("BUFFERS", 3)};
    for (int i = 0; i < surface->count; i++)
        surface->buffers[i] = (struct buffer){++handles, width * 4};
    surfaces++;
    return surface;
}

static int free_buffers(struct surface *surface) {
    int count = 0;
    for (int i = 0; i < surface->count; i++) count += !surface->buffers[i].locked;
    return count;
}

int gbm_surface_has_free_buffers(struct surface *surface) { return free_buffers(surface); }

void gbm_surface_destroy(struct surface *surface) {
    REQUIRE(free_buffers(surface) == surface->count);
    surfaces--;
    free(surface);
}

void *gbm_surface_lock_front_buffer(struct surface *surface) {
    REQUIRE(surface->front && !surface->front->locked);
    surface->front->locked = 1;
    return surface->front;
}

void gbm_surface_release_buffer(struct surface *surface, struct buffer *buffer) {
    REQUIRE(buffer->locked);
    buffer->locked = 0;
}

void *gbm_bo_create(void *gbm, uint32_t width, uint32_t height, uint32_t format, int usage) {
    struct buffer *buffer = malloc(sizeof *buffer);
    *buffer = (struct buffer){++handles, width * 4};
    return buffer;
}

void gbm_bo_destroy(void *buffer) { free(buffer); }
int gbm_bo_write(void *buffer, const uint8_t *bytes, size_t count) { return bytes[0] != 255; }
uint32_t gbm_bo_get_stride(struct buffer *buffer) { return buffer->stride; }
union handle gbm_bo_get_handle(struct buffer *buffer) {
    return (union handle){.narrow = buffer->handle};
}

/* EGL */

static const struct config { int red, green, alpha; const char *format; } configs[] = {
    {10, 10, 0, "XR30"}, {8, 8, 0, "XB24"}, {8, 8, 8, "AR24"}, {5, 6, 0, "RG16"}, {8, 8, 0, "XR24"},
};
static int display, plain_surface, version, error = SUCCESS;
static void *current;

static void *fail(int code) { error = code; return NULL; }

int eglGetError(void) {
    int last = error;
    error = SUCCESS;
    return last;
}

void *eglGetDisplay(void *native) {
    return !native || is("legacy-gbm") ? &display : fail(BAD_PARAMETER);
}

static void *platform_display(int platform, void *native, const int *attributes) {
    REQUIRE(is("mali-gbm") && platform == PLATFORM_GBM && native == &device);
    return &display;
}

void *eglGetProcAddress(const char *name) {
    return strcmp(name, "eglGetPlatformDisplayEXT") ? NULL : platform_display;
}

const char *eglQueryString(void *of, int name) {
    if (!of && is("mali-gbm")) return "EGL_EXT_platform_base EGL_KHR_platform_gbm";
    if (!of) return fail(BAD_PARAMETER);
    if (name != VENDOR) return name == VERSION ? "1.4 stand-in" : "EGL_KHR_image ";
    return is("powervr") ? "Imagination Technologies" : is("legacy-gbm") ? "Another" : "ARM";
}

int eglChooseConfig(void *of, const int *filter, const void **chosen, int room, int *count) {
    *count = getenv("ONLY_ALPHA") ? 4 : 5;
    for (int i = 0; chosen && i < *count && i < room; i++) chosen[i] = &configs[i];
    return 1;
}

int eglGetConfigAttrib(void *of, const struct config *config, int name, int *value) {
    switch (name) {
    case RED_SIZE: case BLUE_SIZE: *value = config->red; break;
    case GREEN_SIZE: *value = config->green; break;
    case ALPHA_SIZE: *value = config->alpha; break;
    case DEPTH_SIZE: *value = 24; break;
    case CAVEAT: *value = NONE; break;
    case PBUFFER_WIDTH: case PBUFFER_HEIGHT: *value = 2048; break;
    case VISUAL: *value = FOURCC(config->format); break;
    default: *value = 0;
    }
    return 1;
}

void *eglCreateWindowSurface(void *of, const struct config *config, void *window, void *more) {
    if (getenv("ONLY_FORMAT") && strcmp(getenv("ONLY_FORMAT"), config->format)) return NULL;
    if (has_gbm()) {
        REQUIRE(surfaces);
        int matches = ((struct surface *)window)->format == FOURCC(config->format);
        return matches ? window : fail(BAD_MATCH);
    }
    uint16_t *size = window;
    REQUIRE(is("powervr") ? !window : size[0] == 8 && size[1] == 6);
    return &plain_surface;
}

void *eglCreatePbufferSurface(void) { return is("powervr") ? fail(BAD_MATCH) : &plain_surface; }

void *eglCreateContext(void *of, void *config, void *shared, const int *attributes) {
    version = attributes[1];
    return &version;
}

void *eglGetCurrentContext(void) { return current; }
int eglMakeCurrent(void *of, void *draw, void *read, void *which) { current = which; return 1; }

int eglSwapBuffers(void *of, struct surface *surface) {
    static int swaps;
    if (++swaps == number("LOSE_CONTEXT_AT", 0)) return fail(CONTEXT_LOST) != NULL;
    if ((void *)surface == &plain_surface) return 1;
    REQUIRE(free_buffers(surface));
    do surface->front = &surface->buffers[++surface->last % surface->count];
    while (surface->front->locked);
    return 1;
}

#define SUCCEEDS(name) int name(void) { return 1; }
SUCCEEDS(eglBindAPI) SUCCEEDS(eglDestroyContext) SUCCEEDS(eglDestroySurface)
SUCCEEDS(eglInitialize) SUCCEEDS(eglSwapInterval) SUCCEEDS(eglTerminate)

#define UNUSED(name) void name(void) { abort(); }
UNUSED(eglBindTexImage) UNUSED(eglCopyBuffers) UNUSED(eglCreatePbufferFromClientBuffer)
UNUSED(eglCreatePixmapSurface) UNUSED(eglGetConfigs) UNUSED(eglGetCurrentDisplay)
UNUSED(eglGetCurrentSurface) UNUSED(eglQueryAPI) UNUSED(eglQueryContext) UNUSED(eglQuerySurface)
UNUSED(eglReleaseTexImage) UNUSED(eglReleaseThread) UNUSED(eglSurfaceAttrib)
UNUSED(eglWaitClient) UNUSED(eglWaitGL) UNUSED(eglWaitNative)

/* GLES */

const char *glGetString(int name) { return version == 1 ? "OpenGL ES-CM 1.1" : "OpenGL ES 2.0"; }

void glReadPixels(int x, int y, int width, int height, int format, int type, uint8_t (*out)[4]) {
    for (int i = 0; i < width * height; i++) memcpy(out[i], "\0\0\377\377", 4);
    memcpy(out[width * height - 1], "\377\0\0\377", 4);
}
