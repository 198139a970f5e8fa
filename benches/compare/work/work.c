#include "work.h"

#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <valgrind/callgrind.h>

enum { TREE_NODES = 100000, CHILDREN = 4 };

static Work work;
static uint32_t warm_up, frames;
static float distance, elevation;
static size_t marked_heap, peak_heap;

static const char *setting(const char *name) {
    const char *value = getenv(name);
    if (!value) {
        fprintf(stderr, "%s is not set: start this through benches/compare/run\n", name);
        exit(2);
    }
    return value;
}

static void place(uint32_t item, int32_t parent, float x, float y, float z) {
    work.items[item] = (Item){{x, y, z}, parent};
}

static void move_all(void) {
    for (uint32_t item = 0; item < work.count; item++) work.moving[work.moving_count++] = item;
}

// The same 1% of each tree, so that ten trees are ten times the work.
static void move_few(void) {
    for (uint32_t root = 0; root < work.count; root += TREE_NODES) {
        srand48(1);
        uint32_t wanted = TREE_NODES / 100;
        for (uint32_t node = 0; node < TREE_NODES && root + node < work.count; node++) {
            if (drand48() * (TREE_NODES - node) >= wanted) continue;
            work.moving[work.moving_count++] = root + node;
            wanted--;
        }
    }
}

static void make_trees(void) {
    for (uint32_t item = 0; item < work.count; item++) {
        uint32_t node = item % TREE_NODES;
        int32_t parent = node ? (int32_t)(item - node + (node - 1) / CHILDREN) : -1;
        place(item, parent, 1 + node % 3, node % 5, node % 7);
    }
}

// Keeps a ball about the origin wholly in view.
static void look_at_ball(float radius, float from_elevation) {
    distance = radius / sinf(work.fov / 2);
    elevation = from_elevation;
    work.near = distance / 4;
    work.far = distance * 2;
}

static void make_cubes(void) {
    uint32_t side = ceil(cbrt(work.count));
    float edge = side - 1.0f;
    for (uint32_t item = 0; item < work.count; item++) {
        uint32_t x = item % side, z = item / side % side, y = item / side / side;
        place(item, -1, 2 * x - edge, 2 * y - edge, 2 * z - edge);
    }
    look_at_ball(side * sqrtf(3), 0.4f);
}

static void make_grass(void) {
    float side = sqrtf(work.count) * 0.7f;
    srand48(2);
    for (uint32_t item = 0; item < work.count; item++) {
        float x = drand48() - 0.5, z = drand48() - 0.5;
        place(item, -1, x * side, 0, z * side);
    }
    look_at_ball(side * 0.75f, 0.6f);
}

static void make_crowd(void) {
    uint32_t side = ceil(sqrt(work.count));
    for (uint32_t item = 0; item < work.count; item++)
        place(item, -1, 2 * (item % side) - (side - 1.0f), -1.5f, 2 * (item / side) - (side - 1.0f));
    look_at_ball(side * 1.4f, 0.4f);
}

static void make_terrain(void) {
    uint32_t side = work.count;
    work.heights = malloc(side * side);
    for (uint32_t sample = 0; sample < side * side; sample++) {
        float x = sample % side, z = sample / side;
        float hills = sinf(x / 90) * cosf(z / 70), bumps = sinf(x / 13 + z / 29) * sinf(z / 11);
        work.heights[sample] = 128 + 105 * hills + 20 * bumps;
    }
    work.terrain_size[0] = work.terrain_size[2] = side - 1;
    work.terrain_size[1] = 120;
    look_at_ball(side * 0.6f, 0.3f);
    work.near = 2;
}

// Symmetric from left to right, since engines differ on which way a billboard faces.
static void make_texture(void) {
    for (int texel = 0; texel < TEXTURE_SIDE * TEXTURE_SIDE; texel++) {
        int from_middle = abs(2 * (texel % TEXTURE_SIDE) + 1 - TEXTURE_SIDE);
        int down = texel / TEXTURE_SIDE;
        bool is_solid = work.kind != GRASS || from_middle <= down;
        uint8_t color[] = {255 - 7 * down, 60 + 6 * down, 8 * from_middle, is_solid ? 255 : 0};
        memcpy(&work.texture[texel * 4], color, 4);
    }
}

static void make_cube(void) {
    // Each face's normal, right and up.
    static const float faces[6][3][3] = {
        {{0, 0, 1}, {1, 0, 0}, {0, 1, 0}},   {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}},
        {{0, 0, -1}, {-1, 0, 0}, {0, 1, 0}}, {{-1, 0, 0}, {0, 0, 1}, {0, 1, 0}},
        {{0, 1, 0}, {1, 0, 0}, {0, 0, -1}},  {{0, -1, 0}, {1, 0, 0}, {0, 0, 1}},
    };
    for (int at = 0; at < 24; at++) {
        const float(*face)[3] = faces[at / 4];
        float u = at % 4 == 1 || at % 4 == 2, v = at % 4 < 2;
        work.cube[at] = (Corner){.uv = {u, v}};
        for (int axis = 0; axis < 3; axis++)
            work.cube[at].position[axis] =
                face[0][axis] / 2 + face[1][axis] * (u - 0.5f) + face[2][axis] * (0.5f - v);
    }
}

static void make_turns(void) {
    for (int turn = 0; turn < TURNS; turn++) {
        float half = M_PI * turn / TURNS, third = sinf(half) / 3;
        memcpy(work.turns[turn], (float[]){third, 2 * third, 2 * third, cosf(half)}, 16);
    }
}

const Work *work_open(void) {
    const char *name = setting("BENCH_WORK");
    work.count = atoi(setting("BENCH_COUNT"));
    warm_up = atoi(setting("BENCH_WARM_UP"));
    frames = atoi(setting("BENCH_FRAMES"));
    work.picture = getenv("BENCH_PICTURE");
    work.fov = M_PI / 3;
    work.items = calloc(work.count, sizeof *work.items);
    work.moving = calloc(work.count, sizeof *work.moving);

    if (!strcmp(name, "graph_all")) work.kind = GRAPH, make_trees(), move_all();
    else if (!strcmp(name, "graph_few")) work.kind = GRAPH, make_trees(), move_few();
    else if (!strcmp(name, "cubes_moving")) work.kind = CUBES_MOVING, make_cubes(), move_all();
    else if (!strcmp(name, "cubes_static")) work.kind = CUBES_STATIC, make_cubes();
    else if (!strcmp(name, "grass")) work.kind = GRASS, make_grass();
    else if (!strcmp(name, "terrain")) work.kind = TERRAIN, make_terrain();
    else if (!strcmp(name, "skinned")) work.kind = SKINNED, make_crowd();
    else if (!strcmp(name, "level")) work.kind = LEVEL, look_at_ball(17, 0.9f);
    else fprintf(stderr, "there is no work named %s\n", name), exit(2);

    make_texture();
    make_cube();
    make_turns();
    return &work;
}

static size_t heap(void) {
    struct mallinfo2 info = mallinfo2();
    return info.uordblks + info.hblkhd;
}

void work_mark_heap(void) { peak_heap = marked_heap = heap(); }

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

float work_camera_angle(uint32_t frame) { return 0.3f + 0.005f * frame; }

bool work_next_frame(Frame *frame) {
    static uint32_t index;
    static double start;
    if (marked_heap && index > 0 && heap() > peak_heap) peak_heap = heap();
    if (index == warm_up) {
        start = seconds();
        CALLGRIND_START_INSTRUMENTATION;
    }
    if (index == warm_up + frames) {
        CALLGRIND_STOP_INSTRUMENTATION;
        printf("seconds %g\nheap_bytes %zu\n", (seconds() - start) / frames, peak_heap - marked_heap);
        fflush(stdout);
        return false;
    }
    // The camera circles, so that no side can keep last frame's culling or billboards.
    float angle = work_camera_angle(index), reach = distance * cosf(elevation);
    *frame = (Frame){
        .index = index,
        .eye = {reach * sinf(angle), distance * sinf(elevation), reach * cosf(angle)},
        .is_last = index + 1 == warm_up + frames,
    };
    index++;
    return true;
}

void work_print_checksum(const float *positions) {
    double sum = 0;
    for (uint32_t at = 0; at < work.count * 3; at++) sum += fabs(positions[at]) * (1 + at % 7);
    printf("checksum %.9g\n", sum);
    fflush(stdout);
}
