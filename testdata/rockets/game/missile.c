// Weapons. A missile's whole flight is one trajectory, which is sent to cgame once.
#include "game.h"

typedef struct {
    const char *missile; // its classname
    int trajectory;
    float speed;
    int acceleration;
    float bounciness; // the share of its speed that a bounce leaves; at 0 it explodes instead
    int fuse_ms, reload_ms;
} weapon_t;

static const weapon_t WEAPONS[WEAPON_COUNT] = {
    [WP_GRENADE] = {"grenade", TR_GRAVITY, .speed = 700, .bounciness = 0.65f, .fuse_ms = 2500,
                    .reload_ms = 800},
    [WP_ROCKET] = {"rocket", TR_ACCEL, .speed = 50, .acceleration = 500, .fuse_ms = 15000,
                   .reload_ms = 800},
    [WP_PLASMA] = {"plasma", TR_LINEAR, .speed = 2000, .fuse_ms = 10000, .reload_ms = 100},
};

// A missile that bounces off a floor slower than this comes to rest.
#define RESTING_SPEED 40

void give_all_weapons(player_state_t *player) {
    for (int weapon = 0; weapon < WEAPON_COUNT; weapon++) {
        if (WEAPONS[weapon].missile) {
            player->stats[STAT_WEAPONS] |= 1 << weapon;
            player->ammo[weapon] = 999;
        }
    }
}

int fire_weapon(const player_state_t *player) {
    const weapon_t *weapon = &WEAPONS[player->weapon];
    entity_t *missile = new_entity(weapon->missile);
    if (missile) {
        vec3 velocity = scale(axes_of(player->view_angles).forward, weapon->speed);
        missile->origin = eye_of(player);
        missile->owner = player->client;
        missile->expires = level.time + weapon->fuse_ms;
        missile->state.type = ET_MISSILE;
        missile->state.weapon = player->weapon;
        missile->state.position = (trajectory_t){
            .type = weapon->trajectory,
            .time = level.time,
            .duration = weapon->acceleration,
            .base = missile->origin,
            .delta = velocity,
        };
    }
    return weapon->reload_ms;
}

// Starts a new trajectory where the old one met a surface.
static void bounce(entity_t *missile, vec3 normal, float bounciness) {
    trajectory_t *path = &missile->state.position;
    vec3 incoming = trajectory_velocity(path, level.time);
    path->delta = scale(advance(incoming, normal, -2 * dot(incoming, normal)), bounciness);
    path->base = missile->origin;
    path->time = level.time;
    if (normal.z > 0 && length(path->delta) < RESTING_SPEED)
        path->type = TR_STATIONARY;
}

void fly_missile(entity_t *missile) {
    float bounciness = WEAPONS[missile->state.weapon].bounciness;
    vec3 goal = trajectory_position(&missile->state.position, level.time);
    trace_t hit;
    trap_Trace(&hit, &missile->origin, 0, 0, &goal, missile->owner, CONTENTS_SOLID);
    missile->origin = hit.end;

    bool blocked = hit.fraction < 1;
    if (level.time >= missile->expires || hit.start_solid || (blocked && !bounciness)) {
        hurt_players_near(missile->origin);
        free_entity(missile);
        return;
    }
    if (blocked)
        bounce(missile, hit.normal, bounciness);
    trap_LinkEntity(missile);
}
