// The scenes and the frame loop that every side shares. It is C so that Rust and C++ can both
// call it. src/lib.rs mirrors this file.
#include <stdbool.h>
#include <stdint.h>

enum { WIDTH = 800, HEIGHT = 480, TURNS = 64, TEXTURE_SIDE = 32 };
// The skinned character of driver/crowd.py. Frame n shows its one-second loop at (n + 1) / 60 s.
enum { RINGS = 60, AROUND = 25, JOINTS = 24, KEYS = 31, BONES_A_METRE = 8 };

typedef enum { GRAPH, CUBES_MOVING, CUBES_STATIC, GRASS, TERRAIN, LEVEL, SKINNED } Kind;

// A node, a cube with 1 m edges, or the foot of a character or of an upright billboard 1 m square.
typedef struct {
    float position[3];
    int32_t parent; // An earlier item, or -1.
} Item;

typedef struct {
    float position[3], uv[2];
} Corner;

typedef struct {
    Kind kind;
    uint32_t count;    // Of items, or of samples along a terrain's side.
    Item *items;
    uint32_t *moving;  // The items that get turns[(item + frame) % TURNS] in each frame.
    uint32_t moving_count;
    uint8_t *heights;
    float terrain_size[3];
    float fov, near, far;
    const char *picture;   // Where to save the last frame as a PNG, or null.
    float turns[TURNS][4]; // Quaternions: x, y, z, w. An item starts with turns[item % TURNS].
    uint8_t texture[TEXTURE_SIDE * TEXTURE_SIDE * 4];
    Corner cube[24]; // Four to a face, counter-clockwise.
} Work;

typedef struct {
    uint32_t index;
    float eye[3]; // It looks at the origin, with +Y up.
    bool is_last;
} Frame;

// Reads BENCH_WORK, BENCH_COUNT, BENCH_WARM_UP, BENCH_FRAMES and BENCH_PICTURE.
const Work *work_open(void);

// Marks the heap in use. `heap_bytes` is the most above it between frames. Draw something first, so
// that the driver has set up its compiler and its screen.
void work_mark_heap(void);

// How far round the origin, from +Z, the camera is in a frame.
float work_camera_angle(uint32_t frame);

// Has callgrind count the frames after the warm-up. When they run out it prints `seconds` for each
// and `heap_bytes`, and returns false.
bool work_next_frame(Frame *frame);

// Prints `checksum`, which depends on every node's world position: x, y, z in the items' order.
void work_print_checksum(const float *positions);
