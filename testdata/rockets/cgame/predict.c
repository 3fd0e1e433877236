// A snapshot is old when it arrives. To show the player where the server is about to put it,
// cgame runs the commands that the server has not yet answered.
#include "cgame.h"

// The engine remembers this many commands.
#define COMMAND_HISTORY 64

trace_t trace_player(const player_state_t *player, vec3 from, vec3 to) {
    const int contents = CONTENTS_SOLID | CONTENTS_PLAYER_CLIP;
    box_t box = player_box(player);
    trace_t nearest;
    trap_CM_BoxTrace(&nearest, &from, &to, &box.mins, &box.maxs, 0, contents);
    nearest.entity = nearest.fraction < 1 ? ENTITY_WORLD : ENTITY_NONE;

    for (int i = 0; i < snapshot->entity_count; i++) {
        const entity_state_t *mover = &snapshot->entities[i];
        if (mover->type != ET_MOVER)
            continue;
        vec3 origin = trajectory_position(&mover->position, snapshot->time);
        vec3 angles = trajectory_position(&mover->angles, snapshot->time);
        trace_t hit;
        trap_CM_TransformedBoxTrace(&hit, &from, &to, &box.mins, &box.maxs,
                                    trap_CM_InlineModel(mover->model), contents, &origin, &angles);
        if (hit.fraction < nearest.fraction) {
            nearest = hit;
            nearest.entity = mover->number;
        }
    }
    return nearest;
}

player_state_t predict_player(void) {
    player_state_t player = snapshot->player;
    int newest = trap_GetCurrentCmdNumber();
    for (int number = newest - COMMAND_HISTORY + 1; number <= newest; number++) {
        command_t command;
        if (trap_GetUserCmd(number, &command) && command.time > player.command_time)
            move_player(&player, &command);
    }
    return player;
}
