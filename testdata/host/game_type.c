/* Asks for map_restart after each kind of change, and prints whether the whole map was loaded. */
void trap_Print(const char *text);
void trap_Cvar_Register(void *cvar, const char *name, const char *value, int flags);
void trap_Cvar_Set(const char *name, const char *value);
void trap_Cvar_VariableStringBuffer(const char *name, char *out, int size);
void trap_SendConsoleCommand(int when, const char *text);
void trap_GetConfigstring(int index, char *out, int size);
void trap_SetConfigstring(int index, const char *text);

enum { SERVERINFO = 4, LATCH = 32 };
enum { APPEND = 2 };

static const char *scripts[] = {
	"wait 9; g_gametype 3; map_restart 0\n",
	"wait 9; map_restart 0\n",
	"wait 9; sv_maxclients 12; map_restart 0\n",
	"wait 9; sv_maxclients 12; g_gametype 3; map_restart 0\n",
	"quit\n",
};

int vmMain(int command, int time, int seed, int restart) {
	char starts[2], kept[8];
	if (command) return 0;
	trap_Cvar_Register(0, "starts", "0", 0);
	trap_Cvar_Register(0, "g_gametype", "0", SERVERINFO | LATCH);
	trap_Cvar_VariableStringBuffer("starts", starts, sizeof starts);
	trap_GetConfigstring(20, kept, sizeof kept);
	trap_SetConfigstring(20, "old");
	trap_Print(restart ? "= restart " : "= start ");
	trap_Print(kept);
	trap_Print("\n");
	trap_SendConsoleCommand(APPEND, scripts[starts[0]++ - '0']);
	trap_Cvar_Set("starts", starts);
	return 0;
}
