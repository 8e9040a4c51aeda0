#version 450
// run: --target-env vulkan1.3 -DFORMAT=3 -DCOOPERATIVE
// check: OpCooperativeMatrixMulAddKHR
// run: glslc --target-env=vulkan1.2 -O -DFORMAT=2
// check-not: OpCapability CooperativeMatrixKHR
// A tiled product of quantized weights and half-precision activations, built from macros as inference engines do.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_basic : require
#ifdef COOPERATIVE
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#endif

#include "include/quants.h"
#include "include/activations.h"

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint TILE_M = 64;
layout(constant_id = 2) const uint TILE_N = 64;
layout(constant_id = 3) const uint WARP_M = 32;
layout(constant_id = 4) const uint WARP_N = 32;
layout(constant_id = 5) const uint STEP = 16;
layout(constant_id = 6) const uint ACTIVATION = 0;

layout(binding = 0) readonly buffer A { BLOCK a[]; };
layout(binding = 1) readonly buffer B { f16vec4 b[]; };
layout(binding = 2) readonly buffer Bias { float bias[]; };
layout(binding = 3) writeonly buffer C { float c[]; };
layout(push_constant) uniform Shape {
    uint m, n, k;
    uint strideA, strideB, strideC;
    uint batchA, batchB, batchC;
    uint broadcast;
} shape;

#define TILE_K BLOCK_VALUES
#define PITCH (TILE_K + 8)
#define AT(row, column) ((row) * PITCH + (column))
#define THREADS gl_WorkGroupSize.x
#define THREAD gl_LocalInvocationID.x
#define FOR(i, count) [[unroll]] for (uint i = 0; i < (count); ++i)
#define FOR_SHARED(i, count) for (uint i = THREAD; i < (count); i += THREADS)
#define REPEAT2(X, i) X(i) X((i) + 1)
#define REPEAT4(X, i) REPEAT2(X, i) REPEAT2(X, (i) + 2)
#define REPEAT8(X, i) REPEAT4(X, i) REPEAT4(X, (i) + 4)

shared float16_t tileA[TILE_M * PITCH];
shared float16_t tileB[TILE_N * PITCH];
#ifdef COOPERATIVE
#define MATRIX(type, use) coopmat<type, gl_ScopeSubgroup, STEP, STEP, JOIN(gl_MatrixUse, use)>
shared float staging[TILE_M * TILE_N];
#endif

void loadTiles(uint firstRow, uint firstColumn, uint depth) {
    const uint batch = gl_WorkGroupID.z;
    FOR_SHARED(task, TILE_M * 2) {
        const uint row = task / 2, first = (task % 2) * 8;
        const bool inside = firstRow + row < shape.m;
        const uint block = (batch / shape.broadcast * shape.batchA + (firstRow + row) * shape.strideA + depth) / TILE_K;
#define LOAD_PAIR(i)                                                   \
        {                                                              \
            const vec2 pair = inside ? DECODE(a[block], i) : vec2(0);  \
            tileA[AT(row, i)] = float16_t(pair.x);                     \
            tileA[AT(row, (i) + 16)] = float16_t(pair.y);              \
        }
        REPEAT8(LOAD_PAIR, first)
    }
    FOR_SHARED(task, TILE_N * TILE_K / 4) {
        const uint column = task / (TILE_K / 4), first = task % (TILE_K / 4) * 4;
        const uint index = batch * shape.batchB + (firstColumn + column) * shape.strideB + depth + first;
        const f16vec4 values = firstColumn + column < shape.n ? b[index / 4] : f16vec4(0);
#define STORE(i) tileB[AT(column, first + (i))] = values[i];
        REPEAT4(STORE, 0)
    }
}

void writeResult(uint row, uint column, float sum) {
    if (row < shape.m && column < shape.n) {
        c[gl_WorkGroupID.z * shape.batchC + column * shape.strideC + row] = activate(ACTIVATION, sum + bias[row]);
    }
}

void main() {
    const uint firstRow = gl_WorkGroupID.x * TILE_M, firstColumn = gl_WorkGroupID.y * TILE_N;
    const uint warpRow = gl_SubgroupID % (TILE_M / WARP_M) * WARP_M;
    const uint warpColumn = gl_SubgroupID / (TILE_M / WARP_M) * WARP_N;
#ifdef COOPERATIVE
    const uint ROWS = WARP_M / STEP, COLUMNS = WARP_N / STEP;
    MATRIX(float, Accumulator) sums[ROWS * COLUMNS];
    FOR(i, ROWS * COLUMNS) sums[i] = MATRIX(float, Accumulator)(0.0);
#else
    float sums[WARP_N];
    FOR(i, WARP_N) sums[i] = 0.0;
#endif

    for (uint depth = 0; depth < shape.k; depth += TILE_K) {
        loadTiles(firstRow, firstColumn, depth);
        barrier();
#ifdef COOPERATIVE
        FOR(slice, TILE_K / STEP) FOR(i, ROWS) {
            MATRIX(float16_t, A) left;
            coopMatLoad(left, tileA, AT(warpRow + i * STEP, slice * STEP), PITCH, gl_CooperativeMatrixLayoutRowMajor);
            FOR(j, COLUMNS) {
                MATRIX(float16_t, B) right;
                coopMatLoad(right, tileB, AT(warpColumn + j * STEP, slice * STEP), PITCH,
                            gl_CooperativeMatrixLayoutColumnMajor);
                sums[j * ROWS + i] = coopMatMulAdd(left, right, sums[j * ROWS + i]);
            }
        }
#else
#define ACCUMULATE(i) \
        sums[j] = fma(float(tileA[AT(warpRow + gl_SubgroupInvocationID, i)]), float(tileB[AT(warpColumn + j, i)]), sums[j]);
        FOR(j, WARP_N) FOR(slice, TILE_K / 8) { REPEAT8(ACCUMULATE, slice * 8) }
#endif
        barrier();
    }

#ifdef COOPERATIVE
    FOR(i, ROWS) FOR(j, COLUMNS) {
        coopMatStore(sums[j * ROWS + i], staging, (warpColumn + j * STEP) * TILE_M + warpRow + i * STEP, TILE_M,
                     gl_CooperativeMatrixLayoutColumnMajor);
    }
    barrier();
    FOR_SHARED(i, TILE_M * TILE_N) writeResult(firstRow + i % TILE_M, firstColumn + i / TILE_M, staging[i]);
#else
    FOR(j, WARP_N) writeResult(firstRow + warpRow + gl_SubgroupInvocationID, firstColumn + warpColumn + j, sums[j]);
#endif
}
