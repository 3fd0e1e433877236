code
equ trap_Print -1
