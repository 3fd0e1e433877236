/* Prints what its host makes of files, scripts and console commands, for comparison with a real
 * engine. tests/real/services.rs supplies the files. */
#include "../lcc/fixture.h"

typedef struct { int kind, detail, integer; float value; char text[1024]; } token_t;

void trap_Cvar_Register(void *cvar, const char *name, const char *value, int flags);
void trap_Cvar_VariableStringBuffer(const char *name, char *out, int size);
int trap_FS_FOpenFile(const char *name, int *handle, int mode);
void trap_FS_Read(void *out, int size, int handle);
void trap_FS_Write(const void *bytes, int size, int handle);
void trap_FS_FCloseFile(int handle);
int trap_FS_Seek(int handle, int offset, int origin);
int trap_FS_GetFileList(const char *folder, const char *extension, char *out, int size);
void trap_SendConsoleCommand(int when, const char *text);
void MatrixMultiply(float *a, float *b, float *out);
void PerpendicularVector(float *out, float *direction);
int trap_PC_AddGlobalDefine(const char *definition);
int trap_PC_LoadSource(const char *name);
int trap_PC_FreeSource(int handle);
int trap_PC_ReadToken(int handle, token_t *out);
int trap_PC_SourceFileAndLine(int handle, char *name, int *line);

enum { READ, WRITE, APPEND };
enum { CURRENT, END, START };

static void show_next(int handle, int size) {
	char text[32];
	strncpy(text, "", sizeof text);
	trap_FS_Read(text, size, handle);
	S("["); L(text); L("]");
}

static void read_file(const char *name) {
	int handle = 99, length = trap_FS_FOpenFile(name, &handle, READ);
	L("= read"); S(name); I(length); I(handle != 0); I(trap_FS_FOpenFile(name, 0, READ) > 0);
	if (handle) {
		show_next(handle, 31);
		trap_FS_FCloseFile(handle);
	}
	N();
}

static void seek_file(const char *name) {
	int handle;
	trap_FS_FOpenFile(name, &handle, READ);
	L("= seek"); S(name);
	I(trap_FS_Seek(handle, 4, START)); show_next(handle, 2);
	I(trap_FS_Seek(handle, 1, CURRENT)); show_next(handle, 2);
	I(trap_FS_Seek(handle, -5, CURRENT)); show_next(handle, 2);
	I(trap_FS_Seek(handle, -3, END)); show_next(handle, 9);
	trap_FS_FCloseFile(handle);
	N();
}

static void write_file(const char *name, int mode, const char *four) {
	int handle;
	L("= write"); I(trap_FS_FOpenFile(name, &handle, mode)); I(handle != 0); N();
	trap_FS_Write(four, 4, handle);
	trap_FS_FCloseFile(handle);
	read_file(name);
}

/* Engines list in the order of the disk, so this prints what does not depend on it. */
static void list_files(const char *folder, const char *extension) {
	char list[512], *at = list;
	int sum = 0, count = trap_FS_GetFileList(folder, extension, list, sizeof list);
	L("= list"); S(folder); S(extension); I(count);
	for (; count > 0; count -= !*at++)
		sum += *at;
	I(sum); N();
}

/* A pk3 is listed in its own order. */
static void list_packed(const char *folder, const char *extension) {
	char list[512], *at = list;
	int count = trap_FS_GetFileList(folder, extension, list, sizeof list);
	L("= packed"); I(count);
	for (; count > 0; count--)
		for (S(at); *at++;);
	N();
}

static void tight_list(void) {
	char list[16];
	int size;
	L("= tight");
	for (size = 8; size < 12; size++) I(trap_FS_GetFileList("new", ".txt", list, size));
	N();
}

static void read_script(const char *name) {
	token_t token;
	char file[256];
	int line, handle = trap_PC_LoadSource(name);
	L("= script"); S(name); I(handle != 0); N();
	while (handle && trap_PC_ReadToken(handle, &token)) {
		trap_PC_SourceFileAndLine(handle, file, &line);
		L("= token"); S(token.text); I(token.kind);
		if (token.kind != 4) I(token.detail);
		if (token.kind == 3) { I(token.integer); F(token.value); }
		N();
	}
	if (handle) trap_PC_FreeSource(handle);
}

static void command(const char *text, const char *name) {
	char value[64];
	trap_SendConsoleCommand(0, text);
	trap_Cvar_VariableStringBuffer(name, value, sizeof value);
	L("= command"); S(text); S("["); L(value); L("]"); N();
}

static void vectors(void) {
	static float a[9] = { 1, 2, 3, 4, 5, 6, 7, 8, 9 }, b[9] = { 2, 0, -1, 0.5f, 1, 0, 0, 4, 3 };
	static float directions[9] = { 1, 0, 0, 0, 0, -1, 0, 1, 0 };
	float out[9];
	int i;
	MatrixMultiply(a, b, out);
	L("= product"); for (i = 0; i < 9; i++) F(out[i]); N();
	for (i = 0; i < 9; i += 3) {
		PerpendicularVector(out, directions + i);
		L("= perpendicular"); I(out[0] * 64); I(out[1] * 64); I(out[2] * 64); N();
	}
}

static void test(void) {
	static const char *names[] = {
		"notes/loose.txt", "notes/both.txt", "NOTES\\Packed.TXT", "/notes/packed.txt",
		"notes/patched.txt", "notes/empty.txt", "notes/missing.txt", "../outside.txt",
	};
	int i;
	for (i = 0; i < COUNT(names); i++) read_file(names[i]);
	seek_file("notes/loose.txt");
	seek_file("notes/packed.txt");
	write_file("new/log.txt", WRITE, "abcd");
	write_file("new/log.txt", APPEND, "efgh");
	write_file("new/log.txt", WRITE, "ijkl");
	list_files("notes", ".txt");
	list_files("notes/deep/", "TXT");
	list_files("new", ".txt");
	list_files("nowhere", ".txt");

	trap_PC_AddGlobalDefine("GLOBAL 7");
	read_script("ui/main.menu");
	read_script("ui/missing.menu");

	trap_Cvar_Register(0, "plain", "first", 0);
	trap_Cvar_Register(0, "fixed", "first", 64);
	trap_Cvar_Register(0, "late", "first", 32);
	command("plain two words", "plain");
	command("reset plain", "plain");
	command("toggle plain", "plain");
	command("seta fixed second", "fixed");
	command("set late second", "late");
	trap_Cvar_Register(0, "late", "first", 32);
	command("late", "late");
	command("toggle plain a b c", "plain");
	command("toggle plain a b c", "plain");
	command("set claimed user", "claimed");
	trap_Cvar_Register(0, "claimed", "module", 64);
	command("claimed", "claimed");
	trap_Cvar_Register(0, "saved", "first", 64 | 1);
	command("saved second", "saved");
	trap_Cvar_Register(0, "blank", "", 0);
	trap_Cvar_Register(0, "blank", "second", 0);
	command("reset blank", "blank");
	tight_list();
	list_packed("packed", ".cfg");
	list_packed("packed/", ".CFG");
	list_packed("packed", "/");
	list_files("notes", "/");
	vectors();
}
