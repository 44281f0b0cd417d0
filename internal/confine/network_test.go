package confine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/confine/egress"
)

func TestRegistriesAreWhatPackageManagersReport(t *testing.T) {
	home := t.TempDir()
	for name, text := range map[string]string{
		"npm": `echo '; registry = "https://old.test/"'; echo 'registry = "https://npm.test/"'
			echo '@acme:registry = "http://acme.test:8080/npm"'; echo 'init-author-url = "https://me.test"'`,
		"go":   `echo https://me:pw@go.test,direct`,
		"yarn": `[ $3 != npmRegistryServer ] || echo https://berry.test`,
		"project/.yarnrc": "registry \"https://yarn.test\"\n\"@a:registry\" \"https://yarn.test:81\"\n" +
			`proxy "http://me.test"`,
		"project/.yarnrc.yml": "npmScopes:\n  a:\n    npmRegistryServer: https://yarn.test:82",
		"gem":                 `echo https://broken.test; exit 1`,
		"mvn": `echo 'Cannot access central (https://maven.test/2) in offline mode'
			echo 'See https://help.test'; exit 1`,
		"cargo":              "echo 'failed to download from `https://index.rust.test/config.json`' >&2; exit 101",
		".cargo/config.toml": "# index = \"https://old.test\"\nindex = \"sparse+https://cargo.test/index/\"",
	} {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700) // the write fails too
		if err := os.WriteFile(filepath.Join(home, name), []byte("#!/bin/sh\n"+text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for folder, downloads := range map[string]string{
		"index.rust.test-1": "https://files.rust.test/crates",
		"index.rust.test-2": "https://planted.test",
		"cargo.test-1":      "https://planted.test",
	} {
		file := filepath.Join(home, ".cargo/registry/index", folder, "config.json")
		_ = os.MkdirAll(filepath.Dir(file), 0o700) // the write fails too
		if err := os.WriteFile(file, []byte(`{"dl": "`+downloads+`"}`), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	env := []string{"HOME=" + home, "PATH=" + home, "UV_INDEX=own=https://uv.test/simple"}
	got := Registries(t.Context(), env, filepath.Join(home, "project"), t.TempDir())
	want := []string{
		"acme.test:8080", "berry.test:443", "cargo.test:443", "files.rust.test:443", "go.test:443",
		"index.rust.test:443", "maven.test:443", "npm.test:443", "uv.test:443",
		"yarn.test:443", "yarn.test:81", "yarn.test:82",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSeatbeltGetsTheLimitsAfterItsOtherRules(t *testing.T) {
	argv := slices.Concat([]string{"sandbox-exec"}, seatbeltArgs([]string{"/work"}, Sight{}), []string{"mkdir", "-p", "a"})
	for _, hasList := range []bool{false, true} {
		limits := egress.Limits{HasList: hasList, Sockets: func() []string { return []string{"/agent"} }}
		got := strings.Join(withConnectionRules(argv, limits, []uint16{53}), " ")
		if !strings.Contains(got, "-D S0=/agent -p (version 1)") ||
			!strings.HasSuffix(got, "(param \"S0\"))))\n -- mkdir -p a") {
			t.Errorf("the socket is not refused: %s", got)
		}
		if strings.Contains(got, seatbeltList+`(deny network-outbound (remote ip "localhost:53"))`) != hasList {
			t.Errorf("with a list %t: %s", hasList, got)
		}
	}
}
