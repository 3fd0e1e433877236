#define END "\n"
