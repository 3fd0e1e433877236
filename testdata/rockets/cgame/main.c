// The client module. It sees the game only in snapshots, and works out the rest for itself.
#include "cgame.h"

enum { CG_INIT = 0, CG_CONSOLE_COMMAND = 2, CG_DRAW_ACTIVE_FRAME = 3 };

static void load_map(void);
static bool run_console_command(void);
static void draw_frame(int time);

// The engine's only way in. It must be the first function of the first file.
int vmMain(int command, int first, int second) {
    switch (command) {
    case CG_INIT:
        start_snapshots(first, second);
        load_map();
        trap_AddCommand("weapon");
        break;
    case CG_CONSOLE_COMMAND:
        return run_console_command();
    case CG_DRAW_ACTIVE_FRAME:
        draw_frame(first);
        break;
    }
    return 0;
}

// Cuts the next field off text of the form \key\value\key\value.
static const char *next_field(char **info) {
    char *field = *info += **info == '\\';
    while (**info && **info != '\\')
        ++*info;
    if (**info)
        *(*info)++ = 0;
    return field;
}

static void load_map(void) {
    static config_strings_t strings;
    trap_GetGameState(&strings);
    for (char *server_info = strings.text + strings.offsets[0]; *server_info;) {
        const char *key = next_field(&server_info);
        const char *value = next_field(&server_info);
        if (text_equal(key, "mapname")) {
            const char *path = format("maps/%s.bsp", value);
            trap_CM_LoadMap(path);
            load_media(path);
            return;
        }
    }
    trap_Error("the server did not name its map");
}

static bool run_console_command(void) {
    char word[16];
    const char *digits = word;
    trap_Argv(0, word, sizeof word);
    if (!text_equal(word, "weapon"))
        return false;
    trap_Argv(1, word, sizeof word);
    trap_SetUserCmdValue(read_number(&digits), 1);
    return true;
}

static void draw_frame(int time) {
    if (!snapshot)
        trap_SetUserCmdValue(WP_ROCKET, 1);
    update_snapshot(time);
    if (snapshot) {
        player_state_t player = predict_player();
        draw_scene(&player, time);
    }
}
