/* An EGL that has no driver behind it: every call fails, and none sets an error. */

#define FAILS(name) void *name(void) { return 0; }
FAILS(eglBindAPI) FAILS(eglChooseConfig) FAILS(eglCreateContext) FAILS(eglCreatePbufferSurface)
FAILS(eglCreateWindowSurface) FAILS(eglDestroyContext) FAILS(eglDestroySurface) FAILS(eglGetConfigAttrib)
FAILS(eglGetCurrentContext) FAILS(eglGetProcAddress) FAILS(eglInitialize) FAILS(eglMakeCurrent)
FAILS(eglQueryString) FAILS(eglQuerySurface) FAILS(eglSwapBuffers) FAILS(eglSwapInterval) FAILS(eglTerminate)

void *eglGetDisplay(void) { return "a display"; }
int eglGetError(void) { return 0x3000; }
