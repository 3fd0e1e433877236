/* Loads its level again in each way, and prints how its host starts and stops it. */
void trap_Print(const char *text);
void trap_Cvar_Register(void *cvar, const char *name, const char *value, int flags);
void trap_Cvar_Set(const char *name, const char *value);
void trap_Cvar_VariableStringBuffer(const char *name, char *out, int size);
void trap_SendConsoleCommand(int when, const char *text);

enum { INIT, SHUTDOWN, CONSOLE_COMMAND = 9 };
enum { LATCH = 32 };
enum { APPEND = 2 };

/* A restart in the frame of a load is ignored. */
static const char *scripts[] = {
	"map_restart 0; late second; /* mine;\nmine */ mine; heartbeat; map empty\n",
	"wait 9; map_restart 0\n",
	"map_restart 0; wait 9; quit\n",
};

int vmMain(int command, int a, int b, int c) {
	char starts[2], late[16];
	if (command == CONSOLE_COMMAND) trap_Print("= command\n");
	if (command == SHUTDOWN) trap_Print(a ? "= stop to restart\n" : "= stop\n");
	if (command != INIT) return 1;

	trap_Cvar_Register(0, "starts", "0", 0);
	trap_Cvar_Register(0, "late", "first", LATCH);
	trap_Cvar_VariableStringBuffer("starts", starts, sizeof starts);
	trap_Cvar_VariableStringBuffer("late", late, sizeof late);
	trap_Print(c ? "= restart " : "= start ");
	trap_Print(a ? "later " : "at 0 ");
	trap_Print(late);
	trap_Print("\n");
	trap_SendConsoleCommand(APPEND, scripts[starts[0]++ - '0']);
	trap_Cvar_Set("starts", starts);
	return 0;
}
