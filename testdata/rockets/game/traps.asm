; The engine's services. Trap n is a call to address -1 - n.
code
equ trap_Error                      -2
equ trap_Cvar_VariableIntegerValue  -7
equ trap_Argv                      -10
equ trap_LocateGameData            -16
equ trap_SendServerCommand         -18
equ trap_SetBrushModel             -24
equ trap_Trace                     -25
equ trap_LinkEntity                -31
equ trap_UnlinkEntity              -32
equ trap_GetUsercmd                -37
equ trap_GetEntityToken            -38
equ trap_SnapVector                -43
equ sin                           -104
equ cos                           -105
equ sqrt                          -107
