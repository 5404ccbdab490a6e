// Transposes a matrix of 1 MiB in three ways, on a fabric with caches.
//
//     weft run transpose.c --fabric cached8x8
//
// The summary gives the cycles of each way as a region.
#include <stdio.h>
#include <weft.h>

enum { N = 512, TILE = 8, BLOCK = 64 };

static _Alignas(64) int from[N][N], to[N][N];

// Each store goes to another line, which has left the cache before its neighbour comes.
WEFT_KERNEL void plain(void) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) to[j][i] = from[i][j];
}

// A tile uses its lines while they are in the cache.
WEFT_KERNEL void tiled(void) {
    for (int row = 0; row < N; row += TILE)
        for (int column = 0; column < N; column += 2 * TILE)
            for (int i = row; i < row + TILE; i++)
                for (int j = column; j < column + 2 * TILE; j++) to[i][j] = from[j][i];
}

// The rows of a block are padded, so that a column of it lies in all banks.
typedef int Block[BLOCK][BLOCK + 2];

WEFT_KERNEL void turn(Block out, Block in) {
    for (int i = 0; i < BLOCK; i++)
        for (int j = 0; j < BLOCK; j++) out[j][i] = in[i][j];
}

static weft_dma_ticket fetch(Block in, int block) {
    int *corner = &from[block / (N / BLOCK) * BLOCK][block % (N / BLOCK) * BLOCK];
    return weft_dma_start_rows(in, sizeof in[0], corner, sizeof from[0], BLOCK * sizeof(int), BLOCK);
}

// DMA brings the next block into the scratchpad while the fabric turns this one.
static void with_dma(void) {
    enum { BLOCKS = N / BLOCK * N / BLOCK };
    Block *in = weft_scratchpad_alloc(2 * sizeof(Block)), *out = weft_scratchpad_alloc(sizeof(Block));
    weft_dma_ticket arrived = fetch(in[0], 0), left = 0;
    for (int block = 0; block < BLOCKS; block++) {
        weft_dma_wait(arrived);
        weft_dma_wait(left);
        if (block + 1 < BLOCKS) arrived = fetch(in[(block + 1) % 2], block + 1);
        turn(*out, in[block % 2]);
        int *corner = &to[block % (N / BLOCK) * BLOCK][block / (N / BLOCK) * BLOCK];
        left = weft_dma_start_rows(corner, sizeof to[0], *out, sizeof (*out)[0], BLOCK * sizeof(int), BLOCK);
    }
    weft_dma_wait(left);
    weft_scratchpad_free(out);
    weft_scratchpad_free(in);
}

static void measure(const char *name, void (*transpose)(void), int salt) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) from[i][j] = salt * i + j;
    weft_region_begin(name);
    transpose();
    weft_region_end(name);
    unsigned checksum = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) checksum = 31 * checksum + to[i][j];
    printf("%s: %u\n", name, checksum);
}

int main(void) {
    measure("plain", plain, 3);
    measure("tiled", tiled, 5);
    measure("dma", with_dma, 7);
    return 0;
}
