// Graphics: the nearest sphere along each ray.
#include "data.h"

typedef struct {
    float x, y, z;
} vector;

static float dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

void kernel(int rays, const vector *direction, int spheres, const vector *centre, float radius, float *depth) {
    for (int r = 0; r < rays; r++) {
        depth[r] = 1e9f;
        for (int s = 0; s < spheres; s++) {
            float along = dot(direction[r], centre[s]);
            float inside = along * along - dot(centre[s], centre[s]) + radius * radius;
            if (inside > 0 && along - sqrtf(inside) < depth[r])
                depth[r] = along - sqrtf(inside);
        }
    }
}

int main(void) {
    ARRAY(float, direction, 3 * 400, FRACTION);
    ARRAY(float, centre, 3 * 50, FRACTION * 4);
    ARRAY(float, depth, 400, 0);
    kernel(400, (vector *)direction, 50, (vector *)centre, 0.7f, depth);
    show(depth, sizeof(float) * 400);
}
