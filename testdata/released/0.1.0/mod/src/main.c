#include <all.h>
#include <own.h>

int vmMain(int command) {
    if (command == 0 && FLAG) trap_Print(GREETING NOUN END);
    return 0;
}
