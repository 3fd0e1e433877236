#pragma once

#include "../shared/movement.h"
#include "../shared/text.h"

// The engine fills or reads each of these structs whole.

typedef struct {
    int flags, ping, time;
    uint8_t hidden_areas[32];
    player_state_t player;
    int entity_count;
    entity_state_t entities[256];
    int unused;
    int last_server_command;
} snapshot_t;

typedef struct {
    int offsets[1024];
    char text[16000];
    int length;
} config_strings_t;

typedef struct {
    char unused1[11304];
    int width, height;
    int unused2[5];
} screen_t;

typedef struct {
    int unused1[2];
    int model;
    int unused2[4];
    axes_t axes;
    int unused3;
    vec3 origin;
    int unused4[15];
} drawn_model_t;

typedef struct {
    int x, y, width, height;
    float fov_x, fov_y;
    vec3 origin;
    axes_t axes;
    int time, flags;
    uint8_t hidden_areas[32];
    char unused[256];
} view_t;

// snapshot.c
extern const snapshot_t *snapshot; // null until the first arrives
void start_snapshots(int last_snapshot, int last_server_command);
// Moves on to the newest snapshot that is not ahead of `time`.
void update_snapshot(int time);

// predict.c
player_state_t predict_player(void);

// draw.c
void load_media(const char *map_path);
void draw_scene(const player_state_t *player, int time);

void trap_Print(const char *text);
void trap_Argv(int index, char *buffer, int size);
void trap_AddCommand(const char *name);
void trap_CM_LoadMap(const char *path);
int trap_CM_NumInlineModels(void);
int trap_CM_InlineModel(int index);
void trap_CM_BoxTrace(trace_t *result, const vec3 *from, const vec3 *to, const vec3 *mins,
                      const vec3 *maxs, int model, int contents);
void trap_CM_TransformedBoxTrace(trace_t *result, const vec3 *from, const vec3 *to,
                                 const vec3 *mins, const vec3 *maxs, int model, int contents,
                                 const vec3 *origin, const vec3 *angles);
void trap_S_ClearLoopingSounds(int all);
void trap_S_AddLoopingSound(int entity, const vec3 *origin, const vec3 *velocity, int sound);
void trap_S_UpdateEntityPosition(int entity, const vec3 *origin);
void trap_S_Respatialize(int entity, const vec3 *origin, const axes_t *axes, int under_water);
int trap_S_RegisterSound(const char *path, int compressed);
void trap_R_LoadWorldMap(const char *path);
int trap_R_RegisterModel(const char *path);
void trap_R_ClearScene(void);
void trap_R_AddRefEntityToScene(const drawn_model_t *model);
void trap_R_RenderScene(const view_t *view);
void trap_GetGlconfig(screen_t *screen);
void trap_GetGameState(config_strings_t *strings);
void trap_GetCurrentSnapshotNumber(int *number, int *time);
int trap_GetSnapshot(int number, snapshot_t *snapshot);
int trap_GetServerCommand(int number);
int trap_GetCurrentCmdNumber(void);
int trap_GetUserCmd(int number, command_t *command);
void trap_SetUserCmdValue(int weapon, float mouse_scale);
