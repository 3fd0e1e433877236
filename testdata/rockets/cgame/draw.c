// Tells the renderer and the sound system where everything is. `qvm check` listens in.
#include "cgame.h"

static screen_t screen;
static int map_models[MAX_MODELS], missile_models[WEAPON_COUNT];
static int player_model, flight_sound;

void load_media(const char *map_path) {
    trap_R_LoadWorldMap(map_path);
    trap_GetGlconfig(&screen);
    for (int index = 1; index < trap_CM_NumInlineModels(); index++)
        map_models[index] = trap_R_RegisterModel(format("*%d", index));
    missile_models[WP_GRENADE] = trap_R_RegisterModel("models/ammo/grenade1.md3");
    missile_models[WP_ROCKET] = trap_R_RegisterModel("models/ammo/rocket/rocket.md3");
    missile_models[WP_PLASMA] = trap_R_RegisterModel("models/powerups/health/small_sphere.md3");
    player_model = trap_R_RegisterModel("models/powerups/armor/armor_red.md3");
    flight_sound = trap_S_RegisterSound("sound/weapons/rocket/rockfly.wav", false);
}

static axes_t axes_facing(vec3 direction) {
    vec3 forward = normalize(direction);
    vec3 left = normalize((vec3){-forward.y, forward.x, 0});
    return length(left) ? (axes_t){forward, left, cross(forward, left)} : axes_of((vec3){0});
}

static void draw_entity(const entity_state_t *entity, int time) {
    drawn_model_t drawn = {
        .origin = trajectory_position(&entity->position, time),
        .axes = axes_of(trajectory_position(&entity->angles, time)),
    };
    trap_S_UpdateEntityPosition(entity->number, &drawn.origin);
    switch (entity->type) {
    case ET_PLAYER:
        drawn.model = player_model;
        break;
    case ET_MOVER:
        drawn.model = map_models[entity->model % MAX_MODELS];
        break;
    case ET_MISSILE: {
        // The sound system uses the velocity for the Doppler effect.
        vec3 velocity = trajectory_velocity(&entity->position, time);
        trap_S_AddLoopingSound(entity->number, &drawn.origin, &velocity, flight_sound);
        drawn.model = missile_models[entity->weapon % WEAPON_COUNT];
        drawn.axes = axes_facing(velocity);
        break;
    }
    }
    trap_R_AddRefEntityToScene(&drawn);
}

void draw_scene(const player_state_t *player, int time) {
    trap_R_ClearScene();
    trap_S_ClearLoopingSounds(false);
    trap_S_UpdateEntityPosition(player->client, &player->origin);
    for (int i = 0; i < snapshot->entity_count; i++)
        draw_entity(&snapshot->entities[i], time);

    view_t view = {
        .width = screen.width,
        .height = screen.height,
        .fov_x = 90,
        .fov_y = 73.74f, // for a screen of 4 by 3
        .origin = eye_of(player),
        .axes = axes_of(player->view_angles),
        .time = time,
    };
    trap_R_RenderScene(&view);
    trap_S_Respatialize(player->client, &view.origin, &view.axes, false);
}
