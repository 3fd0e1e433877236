#include <stdint.h>

typedef struct playerState_s { int pm_flags, eFlags, viewheight, stats[16]; } playerState_t;
typedef struct entityState_s { int generic1, groundEntityNum; } entityState_t;
struct other { int generic1; };

enum { WP_NONE, WP_HOOK = 15, WP_NUM_WEAPONS };
enum { STAT_HEALTH, STAT_MAX_HEALTH = 15, STAT_FUEL }; // warning: `STAT_FUEL` is 16, but `stats`
enum { PW_NONE, PW_JETPACK = 16, PW_NUM_POWERUPS }; // warning: `PW_JETPACK` is 16
enum { MOD_UNKNOWN, MOD_MANY = 300 };

void G_Error(const char *text) {}
void G_Printf(const char *format, ...) {}
void scanf_like(const char *format, ...) {}
void join(const char *first, ...) {}

void network(playerState_t *ps, entityState_t *s, struct other *other) {
    ps->pm_flags |= 0x10000; // warning: `pm_flags` is sent in 16 bits, so 65536 arrives as 0
    ps->stats[0] = 40000; // warning: arrives as -25536
    ps->viewheight = 200; // warning: arrives as -56
    s[1].generic1 = 256; // warning: is sent in 8 bits
    ps->stats[STAT_FUEL] = 0; // warning: the index 16 is outside
    ps->pm_flags &= ~0x8000, ps->stats[0] |= 0x8000, ps->eFlags |= 0x10000, ps->viewheight = -16;
    other[s->generic1].generic1 = 256, s->groundEntityNum = -1, (void)&ps->stats[16];
}

void formats(char *text, float speed, int64_t wide) {
    char name[8];
    G_Printf("%d", speed); // warning: `%d` takes an integer of 32 bits, not `float`
    G_Printf("%.2f", 1); // warning: `%.2f` takes a float, not `int`
    G_Printf("%s", 1); // warning: takes a string
    G_Printf("%x", wide); // warning: not `int64_t`
    G_Printf("%lld", 1); // warning: takes an integer of 64 bits
    G_Printf("%s %i", text); // warning: there is no argument for `%i`
    G_Printf("plain", text); // warning: does not use this argument
    G_Printf("100%% %*s %lld %c %s", 3, text, wide, 'a', &name), G_Printf(text, 1), G_Printf("%v", 1, 2);
    scanf_like("%d", &speed), join("a", "b");
}

int conditions(int n, int *list) {
    if (n = 5) return 1; // warning: this condition is an assignment
    while (list && (n = 0)) {}
    if ((n = 5)) return 2;
    if (n = *list) return 3;
    return 0;
}

int unset(int n) {
    int never, sometimes, sum, guarded, checked, last, addressed;
    if (n) sometimes = guarded = 1;
    n += never; // warning: `never` may be read before it is set
    n += sometimes; // warning: `sometimes` may be read
    for (int i = 0; i < n; i++) sum += last = i; // warning: `sum` may be read
    if (n > 5) n += guarded;
    if (n) checked = 1; else G_Error("stop");
    conditions(0, &addressed);
    return checked + last + addressed;
}

int vmMain(void) { return 0; }
