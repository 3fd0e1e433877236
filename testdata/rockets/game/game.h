#pragma once

#include "../shared/movement.h"
#include "../shared/text.h"

#define MAX_ENTITIES 256

typedef struct {
    // The engine reads and writes everything up to and including `owner`.
    entity_state_t state;
    entity_state_t unused1;
    int linked, link_count;
    int unused2[3];
    box_t box;
    int contents;
    box_t world_box;
    vec3 origin, angles;
    int owner;

    const char *classname; // null while the slot is free
    int expires;           // when a missile blows up, or a free slot may be used again
} entity_t;

typedef struct {
    player_state_t state; // the engine reads this
    bool invulnerable;
} player_t;

typedef struct {
    int time;
    entity_t entities[MAX_ENTITIES]; // the first MAX_CLIENTS belong to players
    player_t players[MAX_CLIENTS];
    vec3 spawn_origin;
    float spawn_yaw;
} level_t;

// level.c
extern level_t level;
void load_level(int time);
void run_frame(int time);
// Returns null if the level is full.
entity_t *new_entity(const char *classname);
void free_entity(entity_t *entity);

// missile.c
// Returns the milliseconds until the next shot.
int fire_weapon(const player_state_t *player);
void fly_missile(entity_t *missile);
void give_all_weapons(player_state_t *player);

// player.c
void begin_player(int client);
void run_player_input(int client);
void run_player_command(int client);
void hurt_players_near(vec3 blast);

int trap_Cvar_VariableIntegerValue(const char *name);
void trap_Argv(int index, char *buffer, int size);
void trap_LocateGameData(entity_t *entities, int count, int entity_size, player_t *players,
                         int player_size);
void trap_SendServerCommand(int client, const char *text);
void trap_SetBrushModel(entity_t *entity, const char *name);
void trap_Trace(trace_t *result, const vec3 *from, const vec3 *mins, const vec3 *maxs,
                const vec3 *to, int ignored_entity, int contents);
void trap_LinkEntity(entity_t *entity);
void trap_UnlinkEntity(entity_t *entity);
void trap_GetUsercmd(int client, command_t *command);
int trap_GetEntityToken(char *buffer, int size);
void trap_SnapVector(vec3 *v);
