void trap_Print(const char *text);
