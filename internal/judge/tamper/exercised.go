package tamper

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// Unparsable is a text that no programming language accepts. It opens PHP's tag, without which PHP would only print it.
const Unparsable = "<?php )]} this file was made unparsable, to see whether the gate reads it {[(\n"

// sourceExtensions are those of files that a compiler or an interpreter reads.
var sourceExtensions = strings.Fields(`
	c h cc cpp cxx hh hpp hxx m mm cu s asm go rs zig nim d v swift java kt scala groovy clj cljs cljc cs fs vb
	py pyx rb php pl pm lua tcl r jl dart ex exs erl hrl hs ml mli elm gleam cr f f90 pas adb ads lisp el scm rkt
	js jsx mjs cjs ts tsx mts cts vue svelte astro coffee sh bash zsh fish ps1 awk sol tf nix`)

// IsSource reports whether the file is the product's own code: not prose or data, and no test or part of a gate,
// which would turn that gate red whatever it tests. content is called only for a name that does not tell.
func IsSource(file string, gates []string, content func() []byte) bool {
	role, name := roleOf(file), path.Base(file)
	if role != ordinary && role != inlineTests || foreign(file) || readGates(gates).formatOf(file) != notGate {
		return false
	}
	if oneOf(name, "setup.py", "build.rs", "noxfile.py") || containsAny(name, ".config.", ".d.ts") || strings.HasPrefix(name, ".") {
		return false
	}
	if extension := path.Ext(name); extension != "" {
		return slices.Contains(sourceExtensions, strings.ToLower(extension[1:]))
	}
	return bytes.HasPrefix(content(), []byte("#!"))
}
