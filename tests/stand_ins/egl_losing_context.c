/* An EGL that loses its context on cue, and otherwise forwards to libEGL.so.1.
 *
 *   cc -shared -fPIC -o libegl_losing_context.so egl_losing_context.c -ldl
 *
 * Name the result in PALMLIGHT_EGL_LIBRARY. Counting from 1, eglSwapBuffers call number
 * LOSE_CONTEXT_AT fails with EGL_CONTEXT_LOST, as does eglMakeCurrent call number
 * LOSE_CONTEXT_AT_MAKE_CURRENT. */

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

#define EGL_FALSE 0
#define EGL_CONTEXT_LOST 0x300E

/* No EGL 1.4 function takes more than five arguments, and each fits a word. */
#define PARAMETERS intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e
#define CALL_REAL(name) ((intptr_t(*)(PARAMETERS))real(#name))(a, b, c, d, e)

static __thread int loss_unreported;

static void *real(const char *name) {
    void *library = dlopen("libEGL.so.1", RTLD_NOW);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function) abort();
    return function;
}

#define FORWARD(name) \
    intptr_t name(PARAMETERS) { return CALL_REAL(name); }

#define FAIL_ON_CUE(name, variable) \
    intptr_t name(PARAMETERS) { \
        static _Atomic long calls; \
        const char *cue = getenv(variable); \
        loss_unreported = cue && ++calls == atol(cue); \
        return loss_unreported ? EGL_FALSE : CALL_REAL(name); \
    }

FAIL_ON_CUE(eglSwapBuffers, "LOSE_CONTEXT_AT")
FAIL_ON_CUE(eglMakeCurrent, "LOSE_CONTEXT_AT_MAKE_CURRENT")

intptr_t eglGetError(PARAMETERS) {
    if (!loss_unreported) return CALL_REAL(eglGetError);
    loss_unreported = 0;
    return EGL_CONTEXT_LOST;
}

FORWARD(eglBindAPI)
FORWARD(eglBindTexImage)
FORWARD(eglChooseConfig)
FORWARD(eglCopyBuffers)
FORWARD(eglCreateContext)
FORWARD(eglCreatePbufferFromClientBuffer)
FORWARD(eglCreatePbufferSurface)
FORWARD(eglCreatePixmapSurface)
FORWARD(eglCreateWindowSurface)
FORWARD(eglDestroyContext)
FORWARD(eglDestroySurface)
FORWARD(eglGetConfigAttrib)
FORWARD(eglGetConfigs)
FORWARD(eglGetCurrentContext)
FORWARD(eglGetCurrentDisplay)
FORWARD(eglGetCurrentSurface)
FORWARD(eglGetDisplay)
FORWARD(eglGetProcAddress)
FORWARD(eglInitialize)
FORWARD(eglQueryAPI)
FORWARD(eglQueryContext)
FORWARD(eglQueryString)
FORWARD(eglQuerySurface)
FORWARD(eglReleaseTexImage)
FORWARD(eglReleaseThread)
FORWARD(eglSurfaceAttrib)
FORWARD(eglSwapInterval)
FORWARD(eglTerminate)
FORWARD(eglWaitClient)
FORWARD(eglWaitGL)
FORWARD(eglWaitNative)
