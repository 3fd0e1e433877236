#pragma once

#define PI 3.14159265f

// A point, a direction, or a pitch, yaw and roll in degrees.
typedef struct {
    float x, y, z;
} vec3;

typedef struct {
    vec3 forward, left, up;
} axes_t;

vec3 add(vec3 a, vec3 b);
vec3 subtract(vec3 a, vec3 b);
vec3 scale(vec3 v, float factor);
// The point `amount` times `direction` away from `from`.
vec3 advance(vec3 from, vec3 direction, float amount);
float dot(vec3 a, vec3 b);
vec3 cross(vec3 a, vec3 b);
float length(vec3 v);
// The unit vector along v, or zero.
vec3 normalize(vec3 v);
axes_t axes_of(vec3 angles);
