// The entities: reading them from the map, and moving them each frame.
#include "game.h"

// A slot rests this long, so that cgame does not take its next entity for the last one.
#define SLOT_REST_MS 1000

level_t level;

entity_t *new_entity(const char *classname) {
    for (int number = MAX_CLIENTS; number < MAX_ENTITIES; number++) {
        entity_t *entity = &level.entities[number];
        if (!entity->classname && entity->expires <= level.time) {
            *entity = (entity_t){.state.number = number, .owner = ENTITY_NONE};
            entity->classname = classname;
            return entity;
        }
    }
    return 0;
}

void free_entity(entity_t *entity) {
    trap_UnlinkEntity(entity);
    entity->classname = 0;
    entity->expires = level.time + SLOT_REST_MS;
}

// The keys of a map entity that this mod understands.
typedef struct {
    char classname[64], model[64];
    vec3 origin;
    float angle, height, speed;
} spawn_t;

static bool read_spawn(spawn_t *spawn) {
    char key[64], value[64];
    *spawn = (spawn_t){.height = 32};
    if (!trap_GetEntityToken(key, sizeof key)) // the opening brace
        return false;
    while (trap_GetEntityToken(key, sizeof key) && !text_equal(key, "}")) {
        char *into = text_equal(key, "classname") ? spawn->classname
                     : text_equal(key, "model")   ? spawn->model
                                                  : value;
        trap_GetEntityToken(into, sizeof value);
        const char *numbers = into;
        if (text_equal(key, "origin")) {
            spawn->origin.x = read_number(&numbers);
            spawn->origin.y = read_number(&numbers);
            spawn->origin.z = read_number(&numbers);
        } else if (text_equal(key, "angle")) {
            spawn->angle = read_number(&numbers);
        } else if (text_equal(key, "height")) {
            spawn->height = read_number(&numbers);
        } else if (text_equal(key, "speed")) {
            spawn->speed = read_number(&numbers);
        }
    }
    return true;
}

static void add_mover(const char *classname, const spawn_t *spawn, trajectory_t position,
                      trajectory_t angles) {
    entity_t *mover = new_entity(classname);
    if (!mover)
        return;
    position.base = spawn->origin;
    mover->state.type = ET_MOVER;
    mover->state.position = position;
    mover->state.angles = angles;
    trap_SetBrushModel(mover, spawn->model);
}

static void add_to_level(const spawn_t *spawn) {
    const trajectory_t still = {.type = TR_STATIONARY};
    if (text_equal(spawn->classname, "info_player_deathmatch")) {
        level.spawn_origin = spawn->origin;
        level.spawn_yaw = spawn->angle;
    } else if (text_equal(spawn->classname, "func_bobbing")) {
        int period = spawn->speed >= 0.1f ? spawn->speed * 1000 : 4000;
        trajectory_t bob = {.type = TR_SINE, .duration = period, .delta.z = spawn->height};
        add_mover("func_bobbing", spawn, bob, still);
    } else if (text_equal(spawn->classname, "func_rotating")) {
        trajectory_t spin = {.type = TR_LINEAR, .delta.y = spawn->speed ? spawn->speed : 100};
        add_mover("func_rotating", spawn, still, spin);
    }
}

void load_level(int time) {
    level.time = time;
    trap_LocateGameData(level.entities, MAX_ENTITIES, sizeof(entity_t), level.players,
                        sizeof(player_t));
    for (spawn_t spawn; read_spawn(&spawn);)
        add_to_level(&spawn);
}

// Movers follow their paths and push nothing out of the way.
static void move_mover(entity_t *mover) {
    mover->origin = trajectory_position(&mover->state.position, level.time);
    mover->angles = trajectory_position(&mover->state.angles, level.time);
    trap_LinkEntity(mover);
}

void run_frame(int time) {
    level.time = time;
    for (entity_t *entity = level.entities; entity < level.entities + MAX_ENTITIES; entity++) {
        if (!entity->classname)
            continue;
        if (entity->state.type == ET_MISSILE)
            fly_missile(entity);
        else if (entity->state.type == ET_MOVER)
            move_mover(entity);
    }
}
