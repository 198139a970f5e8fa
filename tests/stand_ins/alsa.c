// Stands in for libasound.so.2: a card that keeps time, and goes wrong when it is told to.
// It appends what it plays to $CARD/sound, and each event to $CARD/log.
//   FAULT    underrun, suspend or unplug, after 0.3 s; or busy, absent or hang, when it is opened
//   BUFFER   a buffer that it insists on, in frames, as dmix does
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static long rate, buffer, queued, written, most_queued;
static int opens, is_running, has_failed;
static double last;

static int is(const char *fault) { return getenv("FAULT") && !strcmp(getenv("FAULT"), fault); }

static FILE *append(const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("CARD"), name);
    return fopen(path, "a");
}

static void note(const char *event, long number) {
    FILE *log = append("log");
    fprintf(log, "%s %ld\n", event, number);
    fclose(log);
}

static void play(void) {
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = clock.tv_sec + clock.tv_nsec * 1e-9;
    long frames = (now - last) * rate;
    last = is_running ? last + (double)frames / rate : now;
    if (is_running) queued = frames < queued ? queued - frames : 0;
}

int snd_pcm_open(void **pcm, const char *name, int stream, int mode) {
    note(name, ++opens);
    if (is("hang")) for (;;) pause();
    if (is("busy")) return -EBUSY;
    if (is("absent") && opens == 1) return -ENOENT;
    *pcm = &rate, queued = is_running = 0;
    return 0;
}

int snd_pcm_set_params(void *pcm, int format, int access, unsigned channels, unsigned hertz, int resample, unsigned micros) {
    if (format != 2 || access != 3 || channels != 2) return -EINVAL;
    rate = hertz, buffer = getenv("BUFFER") ? atol(getenv("BUFFER")) : rate * micros / 1000000;
    return 0;
}

int snd_pcm_get_params(void *pcm, unsigned long *whole, unsigned long *period) {
    *whole = buffer, *period = buffer / 4;
    return 0;
}

long snd_pcm_writei(void *pcm, const void *frames, unsigned long count) {
    int fault = is("underrun") ? EPIPE : is("suspend") ? ESTRPIPE : is("unplug") ? ENODEV : 0;
    if (fault && written > rate * 0.3 && !has_failed++) return -fault;
    // It takes only a part, as a write that a signal cuts short does.
    if (count > 200) count = 200;
    for (play(); queued + (long)count > buffer; play()) is_running = 1, usleep(500);
    queued += count, written += count;
    if (queued > most_queued) most_queued = queued;
    FILE *sound = append("sound");
    fwrite(frames, 4, count, sound);
    fclose(sound);
    return count;
}

int snd_pcm_recover(void *pcm, int error, int is_silent) {
    note("recover", error);
    if (error == -ESTRPIPE) usleep(300000);
    queued = is_running = 0;
    return error == -ENODEV ? error : 0;
}

int snd_pcm_close(void *pcm) { return note("delay_ms", most_queued * 1000 / rate), 0; }
long snd_pcm_avail(void *pcm) { return play(), buffer - queued; }
int snd_pcm_state(void *pcm) { return is_running ? 3 : 2; }
int snd_pcm_start(void *pcm) { return play(), is_running = 1, 0; }
int snd_pcm_nonblock(void *pcm, int is_on) { return 0; }
int snd_config_update_free_global(void) { return 0; }
int snd_lib_error_set_handler(void *handler) { return 0; }
const char *snd_strerror(int error) { return strerror(-error); }
