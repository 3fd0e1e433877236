#include "engine.h"

vec3 add(vec3 a, vec3 b) {
    return (vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

vec3 subtract(vec3 a, vec3 b) {
    return (vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

vec3 scale(vec3 v, float factor) {
    return (vec3){v.x * factor, v.y * factor, v.z * factor};
}

vec3 advance(vec3 from, vec3 direction, float amount) {
    return add(from, scale(direction, amount));
}

float dot(vec3 a, vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

vec3 cross(vec3 a, vec3 b) {
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

float length(vec3 v) {
    return sqrt(dot(v, v));
}

vec3 normalize(vec3 v) {
    float size = length(v);
    return size == 0 ? v : scale(v, 1 / size);
}

axes_t axes_of(vec3 angles) {
    vec3 radians = scale(angles, PI / 180);
    vec3 heading = {cos(radians.y), sin(radians.y), 0};
    vec3 forward = scale(heading, cos(radians.x));
    forward.z = -sin(radians.x);

    vec3 level_left = {-heading.y, heading.x, 0};
    vec3 level_up = cross(forward, level_left);
    vec3 left = advance(scale(level_left, cos(radians.z)), level_up, sin(radians.z));
    return (axes_t){forward, left, cross(forward, left)};
}
