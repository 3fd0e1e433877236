// A cgame that draws nothing, and prints all that its client gives it of a demo.
void trap_Print(const char *text);
void trap_Cvar_VariableStringBuffer(const char *name, char *value, int size);
void trap_Args(char *words, int size);
void trap_GetGameState(int *state);
void trap_GetCurrentSnapshotNumber(int *number, int *time);
int trap_GetSnapshot(int number, int *snapshot);
int trap_GetServerCommand(int number);
int trap_GetCurrentCmdNumber(void);
int trap_GetUserCmd(int number, int *command);

static void init(int message, int command, int client);
static void frame(int time, int is_demo);

int vmMain(int command, int first, int second, int third) {
    if (command == 0)
        init(first, second, third);
    else if (command == 1)
        trap_Print("view: shutdown\n");
    else if (command == 3)
        frame(first, third);
    return 0;
}

// In words.
enum { GAMESTATE = 5025, SNAPSHOT = 13443, PING = 1, ENTITY_COUNT = 128, ENTITY = 52 };

static int snapshots_seen, commands_seen, buffer[SNAPSHOT];
static char text[1024];

static void say(const char *what, unsigned number) {
    char line[64], *end = line;
    for (const char *from = "view: "; *from;)
        *end++ = *from++;
    while (*what)
        *end++ = *what++;
    for (int shift = 28; shift >= 0; shift -= 4)
        *end++ = "0123456789abcdef"[number >> shift & 15];
    *end++ = '\n';
    *end = 0;
    trap_Print(line);
}

static unsigned hash(const void *start, int bytes) {
    unsigned sum = 0;
    for (const unsigned char *byte = start; bytes--;)
        sum = sum * 31 + *byte++;
    return sum;
}

static unsigned hash_of_text(void) {
    int length = 0;
    while (text[length])
        length++;
    return hash(text, length);
}

static void init(int message, int command, int client) {
    say("message ", snapshots_seen = message);
    say("command ", commands_seen = command);
    say("client ", client);
    static const char *cvars[] = {"sv_cheats", "sv_serverid", "pmove_fixed"};
    for (int i = 0; i < 3; i++) {
        trap_Cvar_VariableStringBuffer(cvars[i], text, sizeof text);
        say(cvars[i], hash_of_text());
    }
    trap_GetGameState(buffer);
    say("gamestate ", hash(buffer, 4 * GAMESTATE));
}

static void frame(int time, int is_demo) {
    int newest, newest_time, usercmd[6];
    trap_GetCurrentSnapshotNumber(&newest, &newest_time);
    trap_GetUserCmd(trap_GetCurrentCmdNumber(), usercmd);
    int facts[] = {is_demo, newest, newest_time, trap_GetCurrentCmdNumber(), usercmd[0]};
    say("frame ", time);
    say("facts ", hash(facts, sizeof facts));
    while (snapshots_seen < newest) {
        if (!trap_GetSnapshot(++snapshots_seen, buffer))
            continue;
        while (commands_seen < buffer[SNAPSHOT - 1]) {
            say("has command ", trap_GetServerCommand(++commands_seen));
            trap_Args(text, sizeof text);
            say("words ", hash_of_text());
        }
        buffer[PING] = 0;
        say("snapshot ", hash(buffer, 4 * (ENTITY_COUNT + 1 + ENTITY * buffer[ENTITY_COUNT])));
    }
}
