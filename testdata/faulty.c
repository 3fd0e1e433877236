/* A game module with two faults, for the examples in docs/debugging.md. */

enum { GAME_INIT = 0, GAME_RUN_FRAME = 8 };

struct player {
    int score, health;
};

static struct player *leader;
static int total, players;

static int health_of(const struct player *player) {
    return player->health;
}

static int average(void) {
    /* Nobody has joined yet. */
    return total / players;
}

int vmMain(int command, int time) {
    if (command != GAME_RUN_FRAME)
        return 0;

    /* Nobody leads yet, either. */
    total += health_of(leader);
    if (time > 500)
        return average();
    return 0;
}
