// A ui module that checks what the host tells it. A test defines what it does besides.
#ifndef ON_INIT
#define ON_INIT
#endif
#ifndef ON_FRAME
#define ON_FRAME
#endif
#ifndef ON_SHUTDOWN
#define ON_SHUTDOWN
#endif
#ifndef VERSION
#define VERSION 6
#endif

#define TRAP(number, result, ...) ((result (*)(__VA_ARGS__))~number)
#define trap_Error TRAP(0, void, const char *)
#define trap_Milliseconds TRAP(2, int, void)
#define trap_Cvar_VariableValue TRAP(4, float, const char *)
#define trap_Cvar_SetValue TRAP(6, void, const char *, float)
#define trap_Cmd_ExecuteText TRAP(12, void, int, const char *)
#define trap_FS_FOpenFile TRAP(13, int, const char *, int *, int)
#define trap_R_RegisterShaderNoMip TRAP(20, int, const char *)
#define trap_R_DrawStretchPic TRAP(27, void, float, float, float, float, float, float, float, float, int)
#define trap_GetClientState TRAP(44, void, client_state_t *)
#define trap_GetConfigString TRAP(45, int, int, char *, int)

#define EXPECT(truth) if (!(truth)) trap_Error(#truth)

enum { API_VERSION, INIT, SHUTDOWN, REFRESH = 5, SET_ACTIVE_MENU = 7 };
enum { MAIN_MENU = 1, IN_GAME_MENU };
enum { DISCONNECTED = 1, ACTIVE = 8 };

typedef struct {
    int connection, packets, client;
    char texts[3][1024];
} client_state_t;

static void start(int is_in_game);
static void draw(void);

static int menu, frames, handle;

int vmMain(int command, int argument) {
    switch (command) {
    case API_VERSION:
        return VERSION;
    case INIT:
        start(argument);
        break;
    case SET_ACTIVE_MENU:
        menu = argument;
        break;
    case REFRESH:
        draw();
        break;
    case SHUTDOWN:
        EXPECT(frames > 1);
        ON_SHUTDOWN;
        break;
    }
    return 0;
}

static void start(int is_in_game) {
    // Its memory is fresh each time, and its cvars are not.
    EXPECT(frames == 0);
    EXPECT(trap_Cvar_VariableValue("ui_scale") == (is_in_game ? 1.5f : 0));
    trap_Cvar_SetValue("ui_scale", 1.5f);
    trap_Cmd_ExecuteText(2, "set ui_ready 3\n");
    for (int until = trap_Milliseconds() + 50; trap_Milliseconds() < until;) {}
    ON_INIT;
}

static void draw(void) {
    static client_state_t state;
    char serverinfo[8];
    trap_GetClientState(&state);
    EXPECT(state.connection == (menu == MAIN_MENU ? DISCONNECTED : ACTIVE));
    EXPECT(trap_GetConfigString(0, serverinfo, sizeof serverinfo) == (menu == IN_GAME_MENU));
    EXPECT(trap_Cvar_VariableValue("ui_ready") == 3);
    frames++;
    ON_FRAME;
    trap_R_DrawStretchPic(0, 0, 640, 480, 0, 0, 1, 1, trap_R_RegisterShaderNoMip("menu/back"));
}
