//! Trees whose own build scripts say what to build.

use qvmkit_compiler::{Compiler, MemoryFiles, Options, Project};
use qvmkit_vm::Version;

use crate::{assert_says, results};

/// A game that returns `N + part()`, where only a script can tell which `part`.
fn tree(scripts: &[(&str, &str)]) -> MemoryFiles {
    let sources = [
        ("code/game/g_main.c", "int part(void); int vmMain(void) { return N + part(); }"),
        ("code/game/g_a.c", "int part(void) { return 10; }"),
        ("code/game/g_b.c", "int part(void) { return 20; }"),
        ("code/game/g_syscalls.asm", "equ trap -1"),
        ("code/cgame/bg_shared.c", "int shared;"),
    ];
    sources.iter().chain(scripts).copied().collect()
}

fn built(scripts: &[(&str, &str)]) -> String {
    results(&tree(scripts), &Options::new()).unwrap()
}

const MAKEFILE: &str = r#"
-include Makefile.local
ifndef EXTRA
  EXTRA = 0 # a comment
endif
VERSION := $(shell touch ran)1.$(if $(EXTRA),5,6)
FLAGS = '-DN=sizeof(TEXT)' -DTEXT=\"$(VERSION)\"
ifeq ($(EXTRA), 1)
  GOALS = $(B)/extra/vm/qagame.qvm
else ifneq "$(EXTRA)" "0"
  $(error what)
else
  GOALS += $(B)/base/vm/qagame.qvm
endif
define COMPILE
@echo "LCC $<"
$(Q)$(B)/tools/q3lcc $(1) -o $@ $<
endef
all:
	@$(MAKE) $(GOALS) B=build
OBJECTS = $(B)/base/g_main.o \
	$(B)/base/g_b.o
$(B)/extra/vm/qagame.qvm: $(addprefix $(B)/extra/,g_main.asm g_a.asm)
	q3asm -vq3 -o $@ $^
$(B)/base/vm/qagame.qvm: $(OBJECTS:%.o=%.asm) code/game/g_syscalls.asm
	q3asm -o $@ $^
$(B)/base/%.asm: code/game/%.c
	$(call COMPILE,$(FLAGS))
$(B)/extra/%.asm: code/game/%.c ; $(call COMPILE,-DMISSIONPACK -D N=7)
"#;

#[test]
fn a_makefile_gives_macros_files_and_variants() {
    let (files, none) = (tree(&[("Makefile", MAKEFILE)]), Options::new());
    assert_eq!(results(&files, &none).unwrap(), "qagame 24");
    assert_eq!(results(&files, &Options::new().define("N=1")).unwrap(), "qagame 21");
    assert_eq!(results(&files, &Options::new().define("MISSIONPACK")).unwrap(), "qagame 17");
    for choice in [("Makefile.local", "EXTRA=1"), ("qvm.toml", "variant = 'Extra'")] {
        assert_eq!(built(&[("Makefile", MAKEFILE), choice]), "qagame 17");
    }
    assert_eq!(
        built(&[("makefile", &format!("\u{feff}{}", MAKEFILE.replace('\n', "\r\n")))]),
        "qagame 24"
    );

    let project = Project::find_variant(&files, &none, Some("extra")).unwrap();
    assert_eq!(project.survey().unwrap().other_variants, ["base"]);
    let linked = Compiler::new().build(&files, project.target("qagame").unwrap()).unwrap();
    assert_eq!(linked.image().version, Version::V1);
    assert_says(Project::find_variant(&files, &none, Some("x")), "the tree has base, extra");
}

#[test]
fn a_makefile_that_is_out_of_date_still_gives_its_macros() {
    assert_eq!(built(&[("Makefile", &MAKEFILE.replace("g_b.o", "g_gone.o"))]), "qagame 14");
}

#[test]
fn a_makefile_may_lie_deeper_and_build_any_layout() {
    let makefile = "include rules.mk\n$(foreach name,qagame,$(eval $(call module,$(name))))\n";
    let rules = "define module\nvm/$1.qvm: $(patsubst ../../src/%.c,%.asm,$(wildcard ../../src/*.c))\n\
                 \tq3asm -o $$@ $$^\nendef\n%.asm: ../../src/%.c\n\tcd vm && lcc -I../../../h -DN=M ../$<\n";
    let files = MemoryFiles::from_iter([
        ("build/qvm/Makefile", makefile),
        ("build/qvm/rules.mk", rules),
        ("src/main.c", "#include <m.h>\nint vmMain(void) { return N; }"),
        ("h/m.h", "#define M 3"),
    ]);
    assert_eq!(results(&files, &Options::new()).unwrap(), "qagame 3");
}

#[test]
fn a_cmake_project_gives_the_same() {
    let top = r#"
        list(APPEND CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/cmake)
        project(mod VERSION 1.25 LANGUAGES C) # a comment )
        option(USE_B "the (other) part" ON)
        function(add_qvm NAME)
            set(PART never "-DONE=1")
        endfunction()
        include(parts)
        add_subdirectory(code/game)"#;
    let parts = "IF(NOT USE_B OR WIN32)\nset(PART a)\nelseif(USE_B STREQUAL ON)\nset(PART b)\nelse()\nset(PART c)\nendif()";
    let game = r#"add_qvm(game DEFINITIONS "N=\"sizeof(TEXT)+ONE\"" "TEXT=\\\"${PROJECT_VERSION}\\\""
        OUTPUT_NAME qagame SOURCES g_main.c g_${PART}.c g_local.h)"#;
    let scripts =
        [("CMakeLists.txt", top), ("cmake/parts.cmake", parts), ("code/game/CMakeLists.txt", game)];
    assert_eq!(built(&scripts), "qagame 26");
}

#[test]
fn any_script_that_compiles_the_main_file_gives_its_macros() {
    let batch = "@set Src=..\\code\\game\r\nSET cc=%~dp0tools\\q3lcc.exe -DN=%N%3 -S %1\r\n%CC% %src%\\g_main.c\r\n";
    let shell = "FLAGS=\"-DN=3\"\n# lcc -DN=4 g_main.c\nq3lcc ${FLAGS} \\\n ../code/game/g_main.c || exit\n";
    let other = ("build/a.bat", "lcc -DMISSIONPACK -DN=5 g_main.c");
    for script in [("build/win32/compile.bat", batch), ("build/make.sh", shell)] {
        assert!(
            built(&[script, other, ("qvm.toml", "[modules.qagame]")]).ends_with(" 13"),
            "{script:?}"
        );
    }
}

#[test]
fn an_error_names_the_script_that_sets_a_missing_macro_and_a_link_error_its_module() {
    let explained = |files: &MemoryFiles| {
        let project = Project::find(files, &Options::new()).unwrap();
        let errors = Compiler::new().build(files, project.target("qagame").unwrap()).unwrap_err();
        project.explain(files, errors).to_string()
    };
    let mut files = tree(&[("game.vcproj", "<Tool\nPreprocessorDefinitions=\"WIN32;MY_MOD\"/>")]);
    for source in
        ["#ifndef MY_MOD\n#error no\n#endif\nint vmMain;", "int vmMain(void) { return MY_MOD; }"]
    {
        files.insert("code/game/g_main.c", source);
        let said = explained(&files);
        assert!(
            said.contains("`MY_MOD` is not defined, but is set here\n --> game.vcproj:2"),
            "{said}"
        );
    }
    files.insert("flags.mk", "FLAGS = -DMY_MOD");
    assert!(explained(&files).contains("--> flags.mk:1:11"));
    files.insert("code/game/g_main.c", "int gone(void); int vmMain(void) { return gone(); }");
    assert!(explained(&files).contains("cannot link qagame.qvm: undefined symbol `gone`"));
}

#[test]
fn a_blank_from_a_web_page_is_a_plain_one() {
    let scripts = [
        ("Makefile", MAKEFILE),
        ("code/game/game.bat", "set cc=lcc -DM -DN=14 -S\n%cc% g_main.c\n"),
        ("code/game/game.sh", "q3lcc -DM -DN=14 -S g_main.c\n"),
        (
            "CMakeLists.txt",
            "add_qvm(qagame DEFINITIONS \"M -DN=4\" SOURCES code/game/g_main.c code/game/g_b.c)",
        ),
    ];
    for blank in ["\u{a0}", "\u{202f}", "\u{3000}", "\u{200b} "] {
        for (name, script) in scripts {
            let script = script.replace(' ', blank);
            let result = built(&[(name, &script), ("qvm.toml", "[modules.qagame]")]);
            assert_eq!(result, "qagame 24", "{script:?}");
        }
    }

    let mut files = tree(&[]);
    let latin_1 = MAKEFILE.bytes().map(|byte| if byte == b' ' { 0xa0 } else { byte });
    files.insert("Makefile", Vec::from_iter(latin_1));
    assert_eq!(results(&files, &Options::new()).unwrap(), "qagame 24");
}

#[test]
fn a_recipe_that_has_lost_its_tab_is_still_one() {
    let makefile = MAKEFILE.replace("$(call COMPILE,$(FLAGS))", "@echo $<\n\tlcc -DN=4 $<");
    for indent in ["    ", "\u{a0} \u{a0} "] {
        for makefile in [MAKEFILE, &makefile] {
            assert_eq!(built(&[("Makefile", &makefile.replace('\t', indent))]), "qagame 24");
        }
    }
}

/// What a game returns whose `N` comes from the `FLAGS` that these lines of a Makefile set.
fn built_with_flags(lines: &str) -> String {
    built(&[("Makefile", &MAKEFILE.replace("all:", &format!("{lines}\nall:")))])
}

#[test]
fn the_variables_of_call_and_foreach_end_with_them() {
    let call = "SUM = -DN=$(1)$(2)\nUNUSED := $(call SUM,1,+100)\nFLAGS := $(call SUM,3)";
    assert_eq!(built_with_flags(call), "qagame 23");
    assert_eq!(built_with_flags("X := $(foreach n,1 2,$n)\nFLAGS = -DN=3$n"), "qagame 23");
}

#[test]
fn a_comment_starts_and_ends_where_its_tool_says() {
    assert_eq!(built_with_flags(r#"FLAGS = '-DN=sizeof("\#1")' # -DN=0"#), "qagame 23");
    let cmake = "#[old] one line\nset(V 1)\n#[[\nset(V 2)\n]]\n#[=[ ]]\nset(V 3) ]=]\n\
                 add_qvm(qagame DEFINITIONS N=${V} SOURCES code/game/g_main.c code/game/g_b.c)";
    assert_eq!(built(&[("CMakeLists.txt", cmake)]), "qagame 21");
}

#[test]
fn a_script_may_define_any_number_of_macros() {
    let flags = String::from_iter((0..50_000).map(|n| format!("-DM{n}={n} ")));
    assert_eq!(built_with_flags(&format!("FLAGS = -DN=0 {flags} -DN=M7")), "qagame 27");
}

#[test]
fn a_script_that_never_ends_is_given_up() {
    let doubling = "X := $(X) $(X) a\n".repeat(80);
    let crowd = String::from_iter((0..100_000).map(|n| format!("{n}.qvm "))) + ": a";
    for script in [
        ("Makefile", &*crowd),
        ("Makefile", "include Makefile Makefile\n"),
        ("Makefile", "X = $(X)$(X)\n$(X): a.qvm\n"),
        ("Makefile", &doubling),
        ("CMakeLists.txt", "include(CMakeLists.txt)\nadd_subdirectory(.)"),
        ("CMakeLists.txt", &"set(X a${X}${X})".repeat(80)),
        ("a.bat", &"set X=a%X%%X%\n".repeat(80)),
    ] {
        let files = tree(&[script, ("qvm.toml", "defines = ['N=1']\n[modules.qagame]")]);
        assert_eq!(results(&files, &Options::new()).unwrap(), "qagame 11");
    }
}
