// Package conformance holds the one suite of tests and benchmarks that every built-in wrapper passes.
//
// It runs the built wrappers over the real, pinned agent CLIs and a scripted model. A wrapper joins
// by calling register from a test file of its own, which is all that the suite knows of the vendor.
//
//	go test ./internal/conformance -run '/^codex$'
package conformance
