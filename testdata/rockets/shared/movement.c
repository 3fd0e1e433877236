// How things move. This file is compiled into both modules: change it, rebuild only one of
// them, and `qvm check` will tell you.
#include "movement.h"

#include "text.h"

#define JUMP_VELOCITY 270
#define STEP_HEIGHT 18
#define FRICTION 6
#define GROUND_ACCELERATION 10
#define AIR_ACCELERATION 1
#define CROUCH_SPEED_FACTOR 0.25f
#define STEEPEST_FLOOR 0.7f // the least z of a normal that can be stood on
#define LONGEST_STEP_MS 50

static const vec3 UP = {0, 0, 1};

static float seconds_along(const trajectory_t *path, int time) {
    return (time - path->time) * 0.001f;
}

static float phase_of(const trajectory_t *path, int time) {
    return 2 * PI * ((time - path->time) % path->duration) / path->duration;
}

static vec3 unknown_trajectory(const trajectory_t *path) {
    trap_Error(format("unknown trajectory type %d", path->type));
    return path->base;
}

vec3 trajectory_position(const trajectory_t *path, int time) {
    float t = seconds_along(path, time);
    switch (path->type) {
    case TR_STATIONARY:
        return path->base;
    case TR_LINEAR:
        return advance(path->base, path->delta, t);
    case TR_SINE:
        return advance(path->base, path->delta, sin(phase_of(path, time)));
    case TR_GRAVITY:
        return advance(advance(path->base, path->delta, t), UP, -GRAVITY * t * t / 2);
#ifndef WITHOUT_TR_ACCEL
    case TR_ACCEL: {
        float distance = length(path->delta) * t + path->duration * t * t / 2;
        return advance(path->base, normalize(path->delta), distance);
    }
#endif
    default:
        return unknown_trajectory(path);
    }
}

vec3 trajectory_velocity(const trajectory_t *path, int time) {
    float t = seconds_along(path, time);
    switch (path->type) {
    case TR_STATIONARY:
        return (vec3){0};
    case TR_LINEAR:
        return path->delta;
    case TR_SINE:
        return scale(path->delta, cos(phase_of(path, time)) * 2 * PI * 1000 / path->duration);
    case TR_GRAVITY:
        return advance(path->delta, UP, -GRAVITY * t);
#ifndef WITHOUT_TR_ACCEL
    case TR_ACCEL: {
        float speed = length(path->delta) + path->duration * t;
        return scale(normalize(path->delta), speed);
    }
#endif
    default:
        return unknown_trajectory(path);
    }
}

box_t player_box(const player_state_t *player) {
    return (box_t){{-15, -15, -24}, {15, 15, player->move_flags & MOVE_CROUCHED ? 16 : 32}};
}

vec3 eye_of(const player_state_t *player) {
    return advance(player->origin, UP, player->view_height);
}

static float view_angle(const player_state_t *player, const command_t *command, int axis) {
    return (int16_t)(command->angles[axis] + player->delta_angles[axis]) * (360.0f / 65536);
}

static void crouch_or_stand(player_state_t *player, const command_t *command) {
    player->move_flags &= ~MOVE_CROUCHED;
    if (command->up < 0 || trace_player(player, player->origin, player->origin).all_solid)
        player->move_flags |= MOVE_CROUCHED;
    player->view_height = player_box(player).maxs.z - 6;
}

// Finds what the player stands on, and jumps off it if asked to.
static trace_t find_ground(player_state_t *player, const command_t *command) {
    trace_t ground = trace_player(player, player->origin, advance(player->origin, UP, -0.25f));
    bool standing = ground.normal.z >= STEEPEST_FLOOR && dot(player->velocity, ground.normal) < 10;
    if (command->up <= 0) {
        player->move_flags &= ~MOVE_JUMP_HELD;
    } else if (standing && !(player->move_flags & MOVE_JUMP_HELD)) {
        player->move_flags |= MOVE_JUMP_HELD;
        player->velocity.z = JUMP_VELOCITY;
        standing = false;
    }
    player->ground_entity = standing ? ground.entity : ENTITY_NONE;
    return ground;
}

// Speeds up toward where the keys point, as long as the player is slower than that way allows.
static void steer(player_state_t *player, const command_t *command, float eagerness) {
    axes_t axes = axes_of((vec3){.y = player->view_angles.y});
    vec3 keys = advance(scale(axes.forward, command->forward), axes.left, -command->right);
    float effort = length(keys) < 127 ? length(keys) / 127 : 1;
    float wanted = player->speed * effort;
    if (player->move_flags & MOVE_CROUCHED)
        wanted *= CROUCH_SPEED_FACTOR;

    vec3 direction = normalize(keys);
    float lacking = wanted - dot(player->velocity, direction);
    float gain = lacking < wanted * eagerness ? lacking : wanted * eagerness;
    if (gain > 0)
        player->velocity = advance(player->velocity, direction, gain);
}

// Removes the part of a velocity that points into a surface, and a little more.
static vec3 deflect(vec3 velocity, vec3 normal) {
    float into = dot(velocity, normal);
    return into < 0 ? advance(velocity, normal, -into * 1.001f) : velocity;
}

// Moves along whatever is in the way. Returns whether anything was.
static bool slide(player_state_t *player, float seconds) {
    for (int bumps = 0; bumps < 4; bumps++) {
        vec3 goal = advance(player->origin, player->velocity, seconds);
        trace_t hit = trace_player(player, player->origin, goal);
        player->origin = hit.end;
        if (hit.fraction == 1)
            return bumps > 0;
        player->velocity = deflect(player->velocity, hit.normal);
        seconds *= 1 - hit.fraction;
    }
    player->velocity = (vec3){0}; // wedged in
    return true;
}

// Slides, and if that is blocked tries again from a step higher.
static void walk(player_state_t *player, float seconds) {
    player_state_t raised = *player;
    if (!slide(player, seconds))
        return;
    trace_t lift = trace_player(&raised, raised.origin, advance(raised.origin, UP, STEP_HEIGHT));
    raised.origin = lift.end;
    slide(&raised, seconds);
    trace_t tread = trace_player(&raised, raised.origin, advance(raised.origin, UP, -STEP_HEIGHT));
    if (tread.normal.z >= STEEPEST_FLOOR) {
        player->origin = tread.end;
        player->velocity = raised.velocity;
    }
}

static void move_for(player_state_t *player, const command_t *command, float seconds) {
    crouch_or_stand(player, command);
    trace_t ground = find_ground(player, command);
    bool airborne = player->ground_entity == ENTITY_NONE;
    bool grips = !airborne && !(ground.surface_flags & SURFACE_SLICK);
    if (grips) {
        float kept = length(player->velocity) < 1 ? 0 : 1 - FRICTION * seconds;
        player->velocity = scale(player->velocity, kept);
    }
    steer(player, command, (grips ? GROUND_ACCELERATION : AIR_ACCELERATION) * seconds);
    if (airborne) {
        player->velocity.z -= player->gravity * seconds;
        slide(player, seconds);
    } else {
        player->velocity = deflect(player->velocity, ground.normal);
        walk(player, seconds);
    }
}

void move_player(player_state_t *player, const command_t *command) {
    player->view_angles = (vec3){view_angle(player, command, 0), view_angle(player, command, 1), 0};
    if (command->weapon < WEAPON_COUNT && player->stats[STAT_WEAPONS] & 1 << command->weapon)
        player->weapon = command->weapon;

    while (player->command_time < command->time) {
        int step = command->time - player->command_time;
        if (step > LONGEST_STEP_MS)
            step = LONGEST_STEP_MS;
        move_for(player, command, step * 0.001f);
        player->command_time += step;
    }
}
