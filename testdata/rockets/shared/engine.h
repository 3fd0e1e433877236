// What the engine shares with both modules. Its own copies of these structs are fixed,
// so no field can be added, removed or moved here.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "vector.h"

enum {
    MAX_CLIENTS = 64,
    ENTITY_WORLD = 1022,
    ENTITY_NONE = 1023,
    MAX_MODELS = 256,
};

enum {
    CONTENTS_SOLID = 0x1,
    CONTENTS_PLAYER_CLIP = 0x10000,
};

// A path through time, from which either module can work out a position.
typedef struct {
    int type;
    int time;     // when it starts, in milliseconds
    int duration; // its meaning depends on the type
    vec3 base;
    vec3 delta;
} trajectory_t;

// What a snapshot tells cgame about an entity.
typedef struct {
    int number, type, flags;
    trajectory_t position, angles;
    int unused1[19];
    int model;
    int unused2[7];
    int weapon;
    int unused3[3];
} entity_state_t;

// What a snapshot tells cgame about its own player.
typedef struct {
    int command_time; // of the last command that was run
    int unused1[2];
    int move_flags, move_time;
    vec3 origin, velocity;
    int weapon_time, gravity, speed;
    int delta_angles[3];
    int ground_entity;
    int unused2[8];
    int flags;
    int unused3[8];
    int client, weapon, weapon_state;
    vec3 view_angles;
    int view_height;
    int unused4[4];
    int stats[16];
    int unused5[32];
    int ammo[16];
    int unused6[7];
} player_state_t;

// The player's input for one client frame.
typedef struct {
    int time;
    int angles[3]; // 65536 to a turn
    int buttons;
    uint8_t weapon;
    int8_t forward, right, up;
} command_t;

typedef struct {
    int all_solid, start_solid;
    float fraction;
    vec3 end;
    vec3 normal;
    int unused[2];
    int surface_flags, contents, entity;
} trace_t;

// Traps that both modules have. Each module's traps.asm gives their numbers.
void trap_Error(const char *message);
float sin(float radians);
float cos(float radians);
float sqrt(float x);
