; The traps that the programs in this folder call. The call target is -1 - (trap number).
code
equ trap_Print -1
equ trap_Error -2
equ trap_Cvar_Register -4
equ trap_Cvar_Update -5
equ trap_Cvar_Set -6
equ trap_Cvar_VariableStringBuffer -8
equ trap_Argc -9
equ trap_Argv -10
equ trap_FS_FOpenFile -11
equ trap_FS_Read -12
equ trap_FS_Write -13
equ trap_FS_FCloseFile -14
equ trap_SendConsoleCommand -15
equ trap_FS_GetFileList -39
equ trap_FS_Seek -46
equ strncpy -103
equ sqrt -107
equ MatrixMultiply -108
equ PerpendicularVector -110
equ trap_PC_AddGlobalDefine -205
equ trap_PC_LoadSource -579
equ trap_PC_FreeSource -580
equ trap_PC_ReadToken -581
equ trap_PC_SourceFileAndLine -582
equ trap_SetConfigstring -19
equ trap_GetConfigstring -20
