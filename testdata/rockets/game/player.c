// Players: their input, their health and their cheats. They pass through one another.
#include "game.h"

#define RUNNING_SPEED 320
#define BLAST_RADIUS 120

trace_t trace_player(const player_state_t *player, vec3 from, vec3 to) {
    box_t box = player_box(player);
    trace_t hit;
    trap_Trace(&hit, &from, &box.mins, &box.maxs, &to, player->client,
               CONTENTS_SOLID | CONTENTS_PLAYER_CLIP);
    return hit;
}

// Shows the player to the engine and to other players.
static void publish(const player_state_t *player) {
    entity_t *body = &level.entities[player->client];
    body->origin = body->state.position.base = player->origin;
    body->state.angles.base.y = player->view_angles.y;
    body->box = player_box(player);
    trap_LinkEntity(body);
}

static void teleport(player_state_t *player, vec3 origin, float yaw) {
    // The client owns its view angles, so the server turns it by an offset.
    command_t command;
    trap_GetUsercmd(player->client, &command);
    player->delta_angles[0] = (uint16_t)-command.angles[0];
    player->delta_angles[1] = (uint16_t)((int)(yaw * 65536 / 360) - command.angles[1]);
    player->view_angles = (vec3){.y = yaw};
    player->origin = add(origin, (vec3){.z = 1});
    player->velocity = (vec3){0};
    player->flags ^= FLAG_TELEPORTED;
    publish(player);
}

static void respawn(player_state_t *player) {
    *player = (player_state_t){
        .command_time = player->command_time,
        .client = player->client,
        .flags = player->flags,
        .gravity = GRAVITY,
        .speed = RUNNING_SPEED,
        .ground_entity = ENTITY_NONE,
        .weapon = WP_ROCKET,
        .stats = {[STAT_HEALTH] = 100, [STAT_WEAPONS] = 1 << WP_ROCKET},
        .ammo = {[WP_ROCKET] = 50},
    };
    teleport(player, add(level.spawn_origin, (vec3){.z = 8}), level.spawn_yaw);
}

void begin_player(int client) {
    level.entities[client] = (entity_t){
        .state = {.number = client, .type = ET_PLAYER},
        .owner = ENTITY_NONE,
        .classname = "player",
    };
    level.players[client] = (player_t){.state = {.client = client, .command_time = level.time}};
    respawn(&level.players[client].state);
}

void run_player_input(int client) {
    player_state_t *player = &level.players[client].state;
    command_t command;
    trap_GetUsercmd(client, &command);
    // A client could run fast by lying about the time.
    if (command.time > level.time + 200)
        command.time = level.time + 200;
    int elapsed = command.time - player->command_time;
    if (elapsed <= 0)
        return;

    move_player(player, &command);
    publish(player);

    player->weapon_time = player->weapon_time > elapsed ? player->weapon_time - elapsed : 0;
    if (command.buttons & BUTTON_ATTACK && !player->weapon_time && player->ammo[player->weapon]) {
        player->ammo[player->weapon]--;
        player->weapon_time = fire_weapon(player);
    }
}

void hurt_players_near(vec3 blast) {
    for (int client = 0; client < MAX_CLIENTS; client++) {
        if (!level.entities[client].classname || level.players[client].invulnerable)
            continue;
        player_state_t *player = &level.players[client].state;
        int damage = BLAST_RADIUS - length(subtract(player->origin, blast));
        if (damage > 0 && (player->stats[STAT_HEALTH] -= damage) <= 0)
            respawn(player);
    }
}

static const char *word(int index) {
    static char buffer[64];
    trap_Argv(index, buffer, sizeof buffer);
    return buffer;
}

static float number(int index) {
    const char *text = word(index);
    return read_number(&text);
}

void run_player_command(int client) {
    player_t *player = &level.players[client];
    if (!trap_Cvar_VariableIntegerValue("sv_cheats"))
        trap_SendServerCommand(client, "print \"Cheats are off.\n\"");
    else if (text_equal(word(0), "god"))
        player->invulnerable = !player->invulnerable;
    else if (text_equal(word(0), "give") && text_equal(word(1), "all"))
        give_all_weapons(&player->state);
    else if (text_equal(word(0), "setviewpos"))
        teleport(&player->state, (vec3){number(1), number(2), number(3)}, number(4));
    else
        trap_SendServerCommand(client, "print \"Try: give all, god, setviewpos X Y Z YAW\n\"");
}
