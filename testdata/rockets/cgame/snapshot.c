// Takes in what the server sends.
#include "cgame.h"

const snapshot_t *snapshot;

// One holds the current snapshot while the next is read into the other.
static snapshot_t buffers[2];
static int snapshots_taken, commands_taken;

void start_snapshots(int last_snapshot, int last_server_command) {
    snapshots_taken = last_snapshot;
    commands_taken = last_server_command;
}

static void run_server_commands(void) {
    char word[256];
    while (commands_taken < snapshot->last_server_command) {
        if (!trap_GetServerCommand(++commands_taken))
            continue;
        trap_Argv(0, word, sizeof word);
        if (text_equal(word, "print")) {
            trap_Argv(1, word, sizeof word);
            trap_Print(word);
        }
    }
}

void update_snapshot(int time) {
    int newest, newest_time;
    trap_GetCurrentSnapshotNumber(&newest, &newest_time);
    for (; snapshots_taken < newest; snapshots_taken++) {
        snapshot_t *next = &buffers[snapshot == &buffers[0]];
        if (!trap_GetSnapshot(snapshots_taken + 1, next))
            continue; // lost on the way
        if (next->time > time)
            return;
        snapshot = next;
        run_server_commands();
    }
}
