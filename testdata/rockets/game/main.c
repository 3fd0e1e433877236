// The server module. What it decides is the truth.
#include "game.h"

enum {
    GAME_INIT = 0,
    GAME_CLIENT_BEGIN = 3,
    GAME_CLIENT_DISCONNECT = 5,
    GAME_CLIENT_COMMAND = 6,
    GAME_CLIENT_THINK = 7,
    GAME_RUN_FRAME = 8,
};

// The engine's only way in. It must be the first function of the first file.
int vmMain(int command, int argument) {
    switch (command) {
    case GAME_INIT:
        load_level(argument);
        break;
    case GAME_CLIENT_BEGIN:
        begin_player(argument);
        break;
    case GAME_CLIENT_DISCONNECT:
        free_entity(&level.entities[argument]);
        break;
    case GAME_CLIENT_COMMAND:
        run_player_command(argument);
        break;
    case GAME_CLIENT_THINK:
        run_player_input(argument);
        break;
    case GAME_RUN_FRAME:
        run_frame(argument);
        break;
    }
    return 0;
}
