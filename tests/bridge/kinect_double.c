/* A stand-in for libk4a, libk4arecord and libk4abt, which plays joints from a file.
 *
 * Types, results and ownership follow k4atypes.h, k4arecord/types.h, k4abt.h and k4abttypes.h. What the real
 * libraries punish aborts here: an endless wait, or closing with handles still held.
 *
 * DOUBLE_FRAMES   a file of 32 x (level, x, y, z) floats for each frame
 * DOUBLE_SCRIPT   a letter for each capture: . plain, t time-out, c colour only, s slow tracker, u unplugged
 * DOUBLE_LOG      a file that gets a line for each event that a test looks for
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { SUCCEEDED, FAILED, TIMEOUT, END_OF_STREAM = 2 };
enum { DEPTH = 0, ACCEL = 3, SENSORS = 4, JOINTS = 32, NFOV_UNBINNED = 2, FPS_30 = 2, MODE_CPU = 1 };

typedef struct { float rotation[9], translation[3]; } extrinsics;
typedef struct { extrinsics pose; int model; unsigned count; float lens[15]; int width, height; float radius; } camera;
typedef struct { camera depth, colour; extrinsics between[SENSORS][SENSORS]; int depth_mode, resolution; } calibration;
typedef struct {
    int format, resolution, depth_mode, fps;
    bool synchronised;
    int32_t depth_delay;
    int sync_mode;
    uint32_t subordinate_delay;
    bool no_indicator;
} device_setup;
typedef struct { int orientation, mode; int32_t gpu; const char *model; } tracker_setup;
typedef struct { float temperature, acceleration[3]; uint64_t at; float spin[3]; uint64_t spin_at; } imu_sample;
typedef struct { float position[3], orientation[4]; int level; } joint;
typedef struct { char kind; uint64_t usec; float joints[JOINTS][4]; } capture;

static FILE *frames;
static size_t step;
static int held, samples;
static double opened_at, away_until;
static uint64_t usec;
static capture *queued;

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec / 1e9;
}

static void require(bool condition, const char *fault) {
    if (!condition) {
        fprintf(stderr, "double: %s\n", fault);
        abort();
    }
}

static void note(const char *event) {
    FILE *log = fopen(getenv("DOUBLE_LOG"), "a");
    fprintf(log, "%s\n", event);
    fclose(log);
}

static int open_frames(void **handle) {
    frames = frames ? frames : fopen(getenv("DOUBLE_FRAMES"), "rb");
    *handle = frames;
    /* A device counts from when it is started. */
    usec = 200000;
    opened_at = now();
    note("open");
    return SUCCEEDED;
}

static char next_kind(void) {
    const char *script = getenv("DOUBLE_SCRIPT");
    return step < strlen(script) ? script[step++] : '.';
}

static bool next_capture(char kind, capture **out) {
    capture made = {kind, usec += 33333};
    if (kind != 'c' && !fread(made.joints, sizeof made.joints, 1, frames)) return false;
    *out = memcpy(malloc(sizeof made), &made, sizeof made);
    held++;
    samples = 55;
    return true;
}

static int describe(calibration *out) {
    /* The accelerometer's X is back, its Y left and its Z down. */
    *out = (calibration){.depth_mode = NFOV_UNBINNED};
    out->between[ACCEL][DEPTH] = (extrinsics){{0, -1, 0, 0, 0, 1, -1, 0, 0}};
    return SUCCEEDED;
}

static bool feel(imu_sample *out) {
    *out = (imu_sample){.acceleration = {0, 0, -9.81f}};
    return samples-- > 0;
}

uint32_t k4a_device_get_installed_count(void) { return now() >= away_until; }
int k4a_device_open(uint32_t index, void **device) { return open_frames(device); }
void k4a_device_close(void *device) { require(!held, "handles were leaked"), note("close"); }
void k4a_device_stop_cameras(void *device) {}
int k4a_device_start_imu(void *device) { return SUCCEEDED; }
void k4a_device_stop_imu(void *device) {}
int k4a_device_get_calibration(void *device, int mode, int resolution, calibration *out) { return describe(out); }
int k4a_device_get_imu_sample(void *device, imu_sample *out, int32_t wait) { return feel(out) ? SUCCEEDED : TIMEOUT; }

int k4a_device_start_cameras(void *device, const device_setup *setup) {
    require(setup->resolution == 0, "the colour camera was started");
    return setup->depth_mode == NFOV_UNBINNED && setup->fps == FPS_30 && !setup->synchronised ? SUCCEEDED : FAILED;
}

int k4a_device_get_capture(void *device, capture **out, int32_t wait) {
    require(wait >= 0, "an endless wait");
    char kind = next_kind();
    if (kind == 'u') return away_until = now() + 0.7, FAILED;
    if (kind == 't' || !next_capture(kind, out)) return usleep(1000 * wait), usec += 1000 * wait, TIMEOUT;
    double early = opened_at + (usec - 200000) / 1e6 - now();
    if (early > 0) usleep(1e6 * early);
    return SUCCEEDED;
}

void *k4a_capture_get_depth_image(capture *from) { return from->kind == 'c' ? NULL : (held++, from); }
void k4a_image_release(void *image) { held--; }
void k4a_capture_release(capture *done) { held--, free(done); }

int k4a_playback_open(const char *path, void **playback) { return strstr(path, "good") ? open_frames(playback) : FAILED; }
void k4a_playback_close(void *playback) { k4a_device_close(playback); }
int k4a_playback_get_calibration(void *playback, calibration *out) { return describe(out); }
int k4a_playback_get_next_imu_sample(void *playback, imu_sample *out) { return END_OF_STREAM; }
int k4a_playback_get_next_capture(void *playback, capture **out) {
    return next_capture(next_kind(), out) ? SUCCEEDED : END_OF_STREAM;
}

int k4abt_tracker_create(const calibration *sensor, tracker_setup setup, void **tracker) {
    require(sensor->depth_mode == NFOV_UNBINNED && !setup.model, "the tracker's settings are garbled");
    /* As on a machine without a graphics card. */
    return setup.mode == MODE_CPU ? (*tracker = &queued, SUCCEEDED) : FAILED;
}
void k4abt_tracker_shutdown(void *tracker) {}
void k4abt_tracker_destroy(void *tracker) { free(queued), queued = NULL; }

int k4abt_tracker_enqueue_capture(void *tracker, capture *from, int32_t wait) {
    require(wait >= 0 && !queued, "an endless wait, or a result was left in the queue");
    if (from->kind == 'c') return FAILED;
    queued = memcpy(malloc(sizeof *from), from, sizeof *from);
    return SUCCEEDED;
}

int k4abt_tracker_pop_result(void *tracker, capture **frame, int32_t wait) {
    require(wait >= 0, "an endless wait");
    if (queued->kind == 's') return queued->kind = '.', usleep(1000 * wait), TIMEOUT;
    *frame = queued, queued = NULL, held++;
    return SUCCEEDED;
}

uint32_t k4abt_frame_get_num_bodies(capture *frame) { return 1; }
uint32_t k4abt_frame_get_body_id(capture *frame, uint32_t index) { return 1 + step / 50; }
uint64_t k4abt_frame_get_device_timestamp_usec(capture *frame) { return frame->usec; }
void k4abt_frame_release(capture *frame) { k4a_capture_release(frame); }

int k4abt_frame_get_body_skeleton(capture *frame, uint32_t index, joint *out) {
    for (int j = 0; j < JOINTS; j++) {
        float *cells = frame->joints[j];
        out[j] = (joint){{cells[1], cells[2], cells[3]}, {1, 0, 0, 0}, (int)cells[0]};
    }
    return SUCCEEDED;
}

/* ONNX Runtime's entry point, whose seventh function turns its telemetry off. */
static void *silence(const void *environment) { return note("telemetry off"), NULL; }
static const void *functions[7] = {[6] = silence};
static const void *api_of(uint32_t version) { return functions; }
static const void *base[2] = {api_of};
const void *OrtGetApiBase(void) { return base; }
