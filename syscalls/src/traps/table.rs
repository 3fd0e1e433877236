//! The one table of traps. Dispatch, pointer checks, tracing and listings all derive from it.
//!
//! A row gives a trap's number on each side that has it, our name for it, and its prototype under
//! the name that modders know. Each group becomes an enum of decoded calls, which one `match`
//! serves.

use glam::Vec3;
use qvmkit_vm::{Address, Caller, Intrinsic};

use super::Trap;
use super::args::{Arg, Args, Pointee};
use super::pointers::{Buffer, Bytes, EntityPtr, Ptr, Text};
use crate::Side;
use crate::abi::{
    EntityNumber, GAMESTATE_SIZE, GlConfig, Matrix, Orientation, RefEntity, SNAPSHOT_SIZE,
    ScriptToken, Trace, UiClientState, UserCmd, View, VmCvar,
};
use crate::error::Misuse;

impl Pointee for GlConfig {}
impl Pointee for Orientation {}
impl Pointee for RefEntity {}
impl Pointee for ScriptToken {}
impl Pointee for UiClientState {}
impl Pointee for UserCmd {}
impl Pointee for View {}
impl Pointee for VmCvar {}

traps! {
    // The VM can serve these without the host.
    intrinsics {
        Game 100, Cgame 100, Ui 100 => MemSet = memset(
            to: Address, value: i32, len: i32,
        ) -> Address;
        Game 101, Cgame 101, Ui 101 => MemCopy = memcpy(
            to: Address, from: Address, len: i32,
        ) -> Address;
        Game 103, Cgame 103, Ui 103 => Sin = sin(x: f32) -> f32;
        Game 104, Cgame 104, Ui 104 => Cos = cos(x: f32) -> f32;
        Game 105, Cgame 105, Ui 105 => Atan2 = atan2(y: f32, x: f32) -> f32;
        Game 106, Cgame 106, Ui 106 => Sqrt = sqrt(x: f32) -> f32;
        Game 110, Cgame 107, Ui 107 => Floor = floor(x: f32) -> f32;
        Game 111, Cgame 108, Ui 108 => Ceil = ceil(x: f32) -> f32;
        Cgame 111 => Acos = acos(x: f32) -> f32;
    }

    /// Any module's console, clock and entity text.
    #[expect(dead_code, reason = "some arguments are only checked and traced")]
    enum ConsoleCall {
        Game 0, Cgame 0, Ui 1 => Print = trap_Print(text: Text);
        Game 1, Cgame 1, Ui 0 => Error = trap_Error(text: Text);
        Game 2, Cgame 2, Ui 2 => Milliseconds = trap_Milliseconds() -> i32;
        Game 8, Cgame 7, Ui 10 => Argc = trap_Argc() -> i32;
        Game 9, Cgame 8, Ui 11 => Argv = trap_Argv(index: i32, buffer: Buffer);
        Cgame 9 => Args = trap_Args(buffer: Buffer);
        Game 37, Cgame 86 => EntityToken = trap_GetEntityToken(buffer: Buffer) -> i32;
        Game 41, Cgame 70, Ui 64 => RealTime = trap_RealTime(out: Option<Ptr<[i32; 9]>>) -> i32;
        Game 112, Cgame 109 => TestPrintInt = testPrintInt(text: Address, value: i32);
        Game 113, Cgame 110 => TestPrintFloat = testPrintFloat(text: Address, value: f32);
    }

    /// Any module's cvars.
    enum CvarCall {
        Game 3, Cgame 3, Ui 50 => Register = trap_Cvar_Register(
            cvar: Option<Ptr<VmCvar>>, name: Text, default: Text, flags: u32,
        );
        Game 4, Cgame 4, Ui 51 => Update = trap_Cvar_Update(cvar: Ptr<VmCvar>);
        Game 5, Cgame 5, Ui 3 => Set = trap_Cvar_Set(name: Text, value: Option<Text>);
        Game 6 => GetInteger = trap_Cvar_VariableIntegerValue(name: Text) -> i32;
        Game 7, Cgame 6, Ui 5 => GetText = trap_Cvar_VariableStringBuffer(
            name: Text, buffer: Buffer,
        );
        Ui 4 => GetFloat = trap_Cvar_VariableValue(name: Text) -> f32;
        Ui 6 => SetFloat = trap_Cvar_SetValue(name: Text, value: f32);
        Ui 7 => Reset = trap_Cvar_Reset(name: Text);
        Ui 8 => Create = trap_Cvar_Create(name: Text, default: Text, flags: u32);
        Ui 9 => GetInfo = trap_Cvar_InfoStringBuffer(flags: u32, buffer: Buffer);
    }

    /// Any module's files and scripts.
    enum FileCall {
        Game 10, Cgame 10, Ui 13 => FileOpen = trap_FS_FOpenFile(
            name: Text, handle: Option<Ptr<i32>>, mode: i32,
        ) -> i32;
        Game 11, Cgame 11, Ui 14 => FileRead = trap_FS_Read(buffer: Address, len: i32, handle: i32);
        Game 12, Cgame 12, Ui 15 => FileWrite = trap_FS_Write(
            buffer: Address, len: i32, handle: i32,
        );
        Game 13, Cgame 13, Ui 16 => FileClose = trap_FS_FCloseFile(handle: i32);
        Game 45, Cgame 89, Ui 86 => FileSeek = trap_FS_Seek(
            handle: i32, offset: i32, origin: i32,
        ) -> i32;
        Game 38, Ui 17 => FileList = trap_FS_GetFileList(
            folder: Text, extension: Option<Text>, buffer: Bytes,
        ) -> i32;
        Game 204, Cgame 64, Ui 57 => ScriptDefine = trap_PC_AddGlobalDefine(
            definition: Text,
        ) -> i32;
        Game 578, Cgame 65, Ui 58 => ScriptLoad = trap_PC_LoadSource(name: Text) -> i32;
        Game 579, Cgame 66, Ui 59 => ScriptFree = trap_PC_FreeSource(handle: i32) -> i32;
        Game 580, Cgame 67, Ui 60 => ScriptToken = trap_PC_ReadToken(
            handle: i32, out: Ptr<ScriptToken>,
        ) -> i32;
        Game 581, Cgame 68, Ui 61 => ScriptPlace = trap_PC_SourceFileAndLine(
            handle: i32, name: Address, line: Ptr<i32>,
        ) -> i32;
    }

    /// What needs nothing but the module's memory.
    enum PureCall {
        Game 42, Cgame 71 => SnapVector = trap_SnapVector(vector: Ptr<Vec3>);
        Game 102, Cgame 102, Ui 102 => StrnCopy = strncpy(
            to: Address, from: Address, len: i32,
        ) -> Address;
        Game 107 => MatrixMultiply = MatrixMultiply(
            a: Ptr<Matrix>, b: Ptr<Matrix>, out: Ptr<Matrix>,
        );
        Game 108 => AngleVectors = AngleVectors(
            angles: Vec3, forward: Option<Ptr<Vec3>>, right: Option<Ptr<Vec3>>,
            up: Option<Ptr<Vec3>>,
        );
        Game 109 => Perpendicular = PerpendicularVector(out: Ptr<Vec3>, direction: Vec3);
    }

    /// The server's console, clients and configstrings.
    #[expect(dead_code, reason = "some arguments are only checked and traced")]
    enum ServerCall {
        Game 14 => ConsoleCommand = trap_SendConsoleCommand(when: i32, text: Option<Text>);
        Game 16 => DropClient = trap_DropClient(client: i32, reason: Option<Text>);
        Game 17 => ServerCommand = trap_SendServerCommand(client: i32, text: Text);
        Game 18 => SetConfigstring = trap_SetConfigstring(index: i32, text: Option<Text>);
        Game 19 => GetConfigstring = trap_GetConfigstring(index: i32, buffer: Buffer);
        Game 20 => GetUserinfo = trap_GetUserinfo(client: i32, buffer: Buffer);
        Game 21 => SetUserinfo = trap_SetUserinfo(client: i32, text: Option<Text>);
        Game 22 => GetServerinfo = trap_GetServerinfo(buffer: Buffer);
        Game 34 => BotAllocateClient = trap_BotAllocateClient() -> i32;
        Game 35 => BotFreeClient = trap_BotFreeClient(client: i32);
        Game 36 => GetUserCmd = trap_GetUsercmd(client: i32, out: Ptr<UserCmd>);
        Game 39 => DebugPolygonCreate = trap_DebugPolygonCreate(
            color: i32, count: i32, points: Address,
        ) -> i32;
        Game 40 => DebugPolygonDelete = trap_DebugPolygonDelete(id: i32);
        Game 202 => BotSettingSet = trap_BotLibVarSet(name: Text, value: Text) -> i32;
        Game 203 => BotSettingGet = trap_BotLibVarGet(name: Text, buffer: Buffer) -> i32;
        Game 304 => AasInitialized = trap_AAS_Initialized() -> i32;
        Game 539 => BotGetLevelItemGoal = trap_BotGetLevelItemGoal(after: i32, name: Text) -> i32;
    }

    /// The server's map, with the game's entities in it.
    enum SpaceCall {
        Game 15 => LocateGameData = trap_LocateGameData(
            entities: Address, count: i32, entity_size: i32, clients: Address, client_size: i32,
        );
        Game 23 => SetBrushModel = trap_SetBrushModel(entity: EntityPtr, name: Text);
        Game 24 => Trace = trap_Trace(
            out: Ptr<Trace>, start: Vec3, mins: Option<Vec3>, maxs: Option<Vec3>, end: Vec3,
            pass: EntityNumber, mask: u32,
        );
        Game 25 => PointContents = trap_PointContents(point: Vec3, pass: EntityNumber) -> u32;
        Game 26 => InPvs = trap_InPVS(from: Vec3, to: Vec3) -> i32;
        Game 27 => InPvsIgnorePortals = trap_InPVSIgnorePortals(from: Vec3, to: Vec3) -> i32;
        Game 28 => AdjustAreaPortal = trap_AdjustAreaPortalState(entity: EntityPtr, open: i32);
        Game 29 => AreasConnected = trap_AreasConnected(a: i32, b: i32) -> i32;
        Game 30 => Link = trap_LinkEntity(entity: EntityPtr);
        Game 31 => Unlink = trap_UnlinkEntity(entity: EntityPtr);
        Game 32 => EntitiesInBox = trap_EntitiesInBox(
            mins: Vec3, maxs: Vec3, list: Address, most: i32,
        ) -> i32;
        Game 33 => Contact = trap_EntityContact(mins: Vec3, maxs: Vec3, entity: EntityPtr) -> i32;
        Game 43 => TraceCapsule = trap_TraceCapsule(
            out: Ptr<Trace>, start: Vec3, mins: Option<Vec3>, maxs: Option<Vec3>, end: Vec3,
            pass: EntityNumber, mask: u32,
        );
        Game 44 => ContactCapsule = trap_EntityContactCapsule(
            mins: Vec3, maxs: Vec3, entity: EntityPtr,
        ) -> i32;
    }

    /// The client's console, keys and connection.
    #[expect(dead_code, reason = "some arguments are only checked and traced")]
    enum ClientCall {
        Cgame 14 => ConsoleCommand = trap_SendConsoleCommand(text: Text);
        Cgame 15 => AddCommand = trap_AddCommand(name: Text);
        Cgame 16 => ClientCommand = trap_SendClientCommand(text: Text);
        Cgame 17 => UpdateScreen = trap_UpdateScreen();
        Cgame 50 => GetGamestate = trap_GetGameState(out: Ptr<[u8; GAMESTATE_SIZE]>);
        Cgame 51 => GetSnapshotNumber = trap_GetCurrentSnapshotNumber(
            number: Ptr<i32>, time: Ptr<i32>,
        );
        Cgame 52 => GetSnapshot = trap_GetSnapshot(
            number: i32, out: Ptr<[u8; SNAPSHOT_SIZE]>,
        ) -> i32;
        Cgame 53 => GetServerCommand = trap_GetServerCommand(number: i32) -> i32;
        Cgame 54 => GetCommandNumber = trap_GetCurrentCmdNumber() -> i32;
        Cgame 55 => GetUserCmd = trap_GetUserCmd(number: i32, out: Ptr<UserCmd>) -> i32;
        Cgame 56 => SetUserCmdValue = trap_SetUserCmdValue(weapon: i32, sensitivity: f32);
        Cgame 58 => MemoryRemaining = trap_MemoryRemaining() -> i32;
        Cgame 60 => KeyIsDown = trap_Key_IsDown(key: i32) -> i32;
        Cgame 61 => KeyGetCatcher = trap_Key_GetCatcher() -> i32;
        Cgame 62 => KeySetCatcher = trap_Key_SetCatcher(catcher: u32);
        Cgame 63 => KeyGetKey = trap_Key_GetKey(binding: Option<Text>) -> i32;
        Cgame 72 => RemoveCommand = trap_RemoveCommand(name: Text);
    }

    /// The client's copy of the map.
    #[expect(dead_code, reason = "some arguments are only checked and traced")]
    enum CollisionCall {
        Cgame 18 => LoadMap = trap_CM_LoadMap(name: Text);
        Cgame 19 => ModelCount = trap_CM_NumInlineModels() -> i32;
        Cgame 20 => InlineModel = trap_CM_InlineModel(index: i32) -> i32;
        Cgame 21 => LoadModel = trap_CM_LoadModel(name: Address) -> i32;
        Cgame 22 => TempBox = trap_CM_TempBoxModel(mins: Vec3, maxs: Vec3) -> i32;
        Cgame 23 => Contents = trap_CM_PointContents(point: Vec3, model: i32) -> u32;
        Cgame 24 => PlacedContents = trap_CM_TransformedPointContents(
            point: Vec3, model: i32, origin: Vec3, angles: Vec3,
        ) -> u32;
        Cgame 25 => Trace = trap_CM_BoxTrace(
            out: Ptr<Trace>, start: Vec3, end: Vec3, mins: Option<Vec3>, maxs: Option<Vec3>,
            model: i32, mask: u32,
        );
        Cgame 26 => PlacedTrace = trap_CM_TransformedBoxTrace(
            out: Ptr<Trace>, start: Vec3, end: Vec3, mins: Option<Vec3>, maxs: Option<Vec3>,
            model: i32, mask: u32, origin: Vec3, angles: Vec3,
        );
        Cgame 27 => MarkFragments = trap_CM_MarkFragments(
            count: i32, points: Address, projection: Vec3, most_points: i32,
            points_out: Address, most_fragments: i32, fragments_out: Address,
        ) -> i32;
        Cgame 82 => TempCapsule = trap_CM_TempCapsuleModel(mins: Vec3, maxs: Vec3) -> i32;
        Cgame 83 => CapsuleTrace = trap_CM_CapsuleTrace(
            out: Ptr<Trace>, start: Vec3, end: Vec3, mins: Option<Vec3>, maxs: Option<Vec3>,
            model: i32, mask: u32,
        );
        Cgame 84 => PlacedCapsuleTrace = trap_CM_TransformedCapsuleTrace(
            out: Ptr<Trace>, start: Vec3, end: Vec3, mins: Option<Vec3>, maxs: Option<Vec3>,
            model: i32, mask: u32, origin: Vec3, angles: Vec3,
        );
        Cgame 88 => InPvs = trap_R_inPVS(from: Vec3, to: Vec3) -> i32;
    }

    /// The renderer and the sound system.
    #[expect(dead_code, reason = "some arguments are only checked and traced")]
    enum MediaCall {
        Cgame 28 => StartSound = trap_S_StartSound(
            origin: Option<Vec3>, entity: EntityNumber, channel: i32, sound: i32,
        );
        Cgame 29, Ui 32 => StartLocalSound = trap_S_StartLocalSound(sound: i32, channel: i32);
        Cgame 30 => ClearLoops = trap_S_ClearLoopingSounds(all: i32);
        Cgame 31 => AddLoop = trap_S_AddLoopingSound(
            entity: EntityNumber, origin: Vec3, velocity: Vec3, sound: i32,
        );
        Cgame 32 => UpdatePosition = trap_S_UpdateEntityPosition(
            entity: EntityNumber, origin: Vec3,
        );
        Cgame 33 => Respatialize = trap_S_Respatialize(
            entity: EntityNumber, origin: Vec3, axis: Address, in_water: i32,
        );
        Cgame 34, Ui 31 => RegisterSound = trap_S_RegisterSound(
            name: Option<Text>, compressed: i32,
        ) -> i32;
        Cgame 35, Ui 63 => StartMusic = trap_S_StartBackgroundTrack(
            intro: Option<Text>, repeat: Option<Text>,
        );
        Cgame 36 => LoadWorldMap = trap_R_LoadWorldMap(name: Text);
        Cgame 37, Ui 18 => RegisterModel = trap_R_RegisterModel(name: Option<Text>) -> i32;
        Cgame 38, Ui 19 => RegisterSkin = trap_R_RegisterSkin(name: Option<Text>) -> i32;
        Cgame 39 => RegisterShader = trap_R_RegisterShader(name: Option<Text>) -> i32;
        Cgame 40, Ui 21 => ClearScene = trap_R_ClearScene();
        Cgame 41, Ui 22 => AddEntity = trap_R_AddRefEntityToScene(entity: Ptr<RefEntity>);
        Cgame 42, Ui 23 => AddPoly = trap_R_AddPolyToScene(
            shader: i32, count: i32, vertices: Address,
        );
        Cgame 43, Ui 24 => AddLight = trap_R_AddLightToScene(
            origin: Vec3, intensity: f32, red: f32, green: f32, blue: f32,
        );
        Cgame 44, Ui 25 => RenderScene = trap_R_RenderScene(view: Ptr<View>);
        Cgame 45, Ui 26 => SetColor = trap_R_SetColor(rgba: Option<Ptr<[f32; 4]>>);
        Cgame 46, Ui 27 => DrawPicture = trap_R_DrawStretchPic(
            x: f32, y: f32, w: f32, h: f32, s1: f32, t1: f32, s2: f32, t2: f32, shader: i32,
        );
        Cgame 47, Ui 56 => ModelBounds = trap_R_ModelBounds(
            model: i32, mins: Ptr<Vec3>, maxs: Ptr<Vec3>,
        );
        Cgame 48, Ui 29 => LerpTag = trap_R_LerpTag(
            out: Ptr<Orientation>, model: i32, from: i32, to: i32, fraction: f32, tag: Address,
        ) -> i32;
        Cgame 49, Ui 43 => GetGlConfig = trap_GetGlconfig(out: Ptr<GlConfig>);
        Cgame 57, Ui 20 => RegisterPicture = trap_R_RegisterShaderNoMip(name: Option<Text>) -> i32;
        Cgame 59, Ui 55 => RegisterFont = trap_R_RegisterFont(
            name: Option<Text>, size: i32, out: Address,
        );
        Cgame 69, Ui 62 => StopMusic = trap_S_StopBackgroundTrack();
        Cgame 73 => LightForPoint = trap_R_LightForPoint(
            point: Vec3, ambient: Ptr<Vec3>, directed: Ptr<Vec3>, direction: Ptr<Vec3>,
        ) -> i32;
        Cgame 74, Ui 75 => PlayFilm = trap_CIN_PlayCinematic(
            name: Option<Text>, x: i32, y: i32, w: i32, h: i32, flags: u32,
        ) -> i32;
        Cgame 75, Ui 76 => StopFilm = trap_CIN_StopCinematic(handle: i32) -> i32;
        Cgame 76, Ui 77 => RunFilm = trap_CIN_RunCinematic(handle: i32) -> i32;
        Cgame 77, Ui 78 => DrawFilm = trap_CIN_DrawCinematic(handle: i32);
        Cgame 78, Ui 79 => PlaceFilm = trap_CIN_SetExtents(
            handle: i32, x: i32, y: i32, w: i32, h: i32,
        );
        Cgame 79, Ui 80 => RemapShader = trap_R_RemapShader(
            old: Option<Text>, new: Option<Text>, time_offset: Option<Text>,
        );
        Cgame 80 => AddRealLoop = trap_S_AddRealLoopingSound(
            entity: EntityNumber, origin: Vec3, velocity: Vec3, sound: i32,
        );
        Cgame 81 => StopLoop = trap_S_StopLoopingSound(entity: EntityNumber);
        Cgame 85 => AddAdditiveLight = trap_R_AddAdditiveLightToScene(
            origin: Vec3, intensity: f32, red: f32, green: f32, blue: f32,
        );
        Cgame 87 => AddPolys = trap_R_AddPolysToScene(
            shader: i32, count: i32, vertices: Address, polys: i32,
        );
    }

    /// The client's keys, connection and server browser, as the menus see them.
    #[expect(dead_code, reason = "some arguments are only checked and traced")]
    enum UiCall {
        Ui 12 => ExecuteText = trap_Cmd_ExecuteText(when: i32, text: Option<Text>);
        Ui 28 => UpdateScreen = trap_UpdateScreen();
        Ui 30 => LoadModel = trap_CM_LoadModel(name: Address) -> i32;
        Ui 33 => KeyName = trap_Key_KeynumToStringBuf(key: i32, buffer: Buffer);
        Ui 34 => KeyBinding = trap_Key_GetBindingBuf(key: i32, buffer: Buffer);
        Ui 35 => KeyBind = trap_Key_SetBinding(key: i32, binding: Option<Text>);
        Ui 36 => KeyIsDown = trap_Key_IsDown(key: i32) -> i32;
        Ui 37 => KeyOverstrikes = trap_Key_GetOverstrikeMode() -> i32;
        Ui 38 => KeyOverstrike = trap_Key_SetOverstrikeMode(state: i32);
        Ui 39 => KeyClearStates = trap_Key_ClearStates();
        Ui 40 => KeyGetCatcher = trap_Key_GetCatcher() -> i32;
        Ui 41 => KeySetCatcher = trap_Key_SetCatcher(catcher: u32);
        Ui 42 => Clipboard = trap_GetClipboardData(buffer: Buffer);
        Ui 44 => GetClientState = trap_GetClientState(out: Ptr<UiClientState>);
        Ui 45 => GetConfigstring = trap_GetConfigString(index: i32, buffer: Buffer) -> i32;
        Ui 46 => PingCount = trap_LAN_GetPingQueueCount() -> i32;
        Ui 47 => ClearPing = trap_LAN_ClearPing(ping: i32);
        Ui 48 => Ping = trap_LAN_GetPing(ping: i32, address: Buffer, time: Ptr<i32>);
        Ui 49 => PingInfo = trap_LAN_GetPingInfo(ping: i32, buffer: Buffer);
        Ui 52 => MemoryRemaining = trap_MemoryRemaining() -> i32;
        Ui 53 => GetCdKey = trap_GetCDKey(buffer: Buffer);
        Ui 54 => SetCdKey = trap_SetCDKey(key: Address);
        Ui 65 => ServerCount = trap_LAN_GetServerCount(list: i32) -> i32;
        Ui 66 => ServerAddress = trap_LAN_GetServerAddressString(
            list: i32, server: i32, buffer: Buffer,
        );
        Ui 67 => ServerInfo = trap_LAN_GetServerInfo(list: i32, server: i32, buffer: Buffer);
        Ui 68 => ShowServer = trap_LAN_MarkServerVisible(list: i32, server: i32, visible: i32);
        Ui 69 => UpdatePings = trap_LAN_UpdateVisiblePings(list: i32) -> i32;
        Ui 70 => ResetPings = trap_LAN_ResetPings(list: i32);
        Ui 71 => LoadServers = trap_LAN_LoadCachedServers();
        Ui 72 => SaveServers = trap_LAN_SaveCachedServers();
        Ui 73 => AddServer = trap_LAN_AddServer(list: i32, name: Text, address: Text) -> i32;
        Ui 74 => RemoveServer = trap_LAN_RemoveServer(list: i32, address: Text);
        Ui 81 => VerifyCdKey = trap_VerifyCDKey(key: Address, checksum: Address) -> i32;
        Ui 82 => ServerStatus = trap_LAN_ServerStatus(
            address: Option<Text>, status: Address, size: i32,
        ) -> i32;
        Ui 83 => ServerPing = trap_LAN_GetServerPing(list: i32, server: i32) -> i32;
        Ui 84 => IsServerShown = trap_LAN_ServerIsVisible(list: i32, server: i32) -> i32;
        Ui 85 => CompareServers = trap_LAN_CompareServers(
            list: i32, key: i32, direction: i32, a: i32, b: i32,
        ) -> i32;
        Ui 87 => SetPunkBuster = trap_SetPbClStatus(status: i32);
    }
}
