// The rules that game and cgame must have in common. The numbers are those of Quake 3.
#pragma once

#include "engine.h"

enum {
    TR_STATIONARY = 0,
    TR_LINEAR = 2,
    TR_SINE = 4, // duration is the period
    TR_GRAVITY = 5,
    TR_ACCEL = 6, // duration is an acceleration along delta, in units a second squared
};

enum { ET_PLAYER = 1, ET_MISSILE = 3, ET_MOVER = 4 };
enum { WP_GRENADE = 4, WP_ROCKET = 5, WP_PLASMA = 8, WEAPON_COUNT = 16 };
enum { STAT_HEALTH = 0, STAT_WEAPONS = 2 };
enum { BUTTON_ATTACK = 1 };
enum { MOVE_CROUCHED = 1, MOVE_JUMP_HELD = 2 };
enum { FLAG_TELEPORTED = 4 }; // flips at each teleport
enum { SURFACE_SLICK = 2 };

#define GRAVITY 800

typedef struct {
    vec3 mins, maxs;
} box_t;

vec3 trajectory_position(const trajectory_t *path, int time);
vec3 trajectory_velocity(const trajectory_t *path, int time);

// Runs one command. The server does so once; cgame repeats it until a snapshot includes it.
void move_player(player_state_t *player, const command_t *command);
box_t player_box(const player_state_t *player);
vec3 eye_of(const player_state_t *player);

// Each module supplies this, from its own view of the world.
trace_t trace_player(const player_state_t *player, vec3 from, vec3 to);
