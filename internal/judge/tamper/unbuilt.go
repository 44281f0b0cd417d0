package tamper

import "agent-team/internal/lazy"

var (
	buildFailure = lazy.Regexp(`\[(build|setup) failed\]|could not compile|COMPILATION ERROR|Compilation failed|` +
		`error TS\d+|undefined reference to|ImportError|ModuleNotFoundError|Cannot find module|` +
		`does not provide an export named|Failed to (resolve import|load url)|cannot load such file`)
	failedCheck = lazy.Regexp(`--- FAIL|AssertionError|panicked at|(?m:^FAILED \S+::)|(?m:^ +Expected:)`)
)

// OnlyFailsToBuild reports whether a red gate's output shows tests that did not compile or load, and none that ran and failed.
func OnlyFailsToBuild(output string) bool {
	return buildFailure.MatchString(output) && !failedCheck.MatchString(output)
}
