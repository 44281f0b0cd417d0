package install

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const host = runtime.GOOS + "-" + runtime.GOARCH

// commitAll makes dir a repository with all its files committed, and returns the commit as --version names it.
func (m *machine) commitAll(dir string) string {
	m.Helper()
	return m.shell(`cd "$1"; git init -q -b main; git add -A
git -c user.name=User -c user.email=user@example.com commit -qm files; git rev-parse HEAD`, dir)[:12]
}

// provideReleaseTools adds what release.sh needs beyond install.sh.
func (m *machine) provideReleaseTools() {
	m.Helper()
	m.provide("gzip tar")
	if _, err := exec.LookPath("sha256sum"); err == nil {
		m.provide("sha256sum")
	} else {
		m.provide("shasum")
	}
}

// release runs the script for the host alone, since each other target would compile the standard library.
func (m *machine) release(wantCode int, checkout string, args ...string) string {
	m.Helper()
	return m.run(wantCode, m.path("tools/bash"), append([]string{m.path(checkout + "/scripts/release.sh"), "--target", host}, args...)...)
}

// newReleaser has a tiny committed checkout at version 1.2.3, whose team prints its version and the files that it embeds.
func newReleaser(t *testing.T) (m *machine, commit string) {
	m = newMachine(t, "source")
	m.provideReleaseTools()
	m.copyIn("source", "scripts", "internal/version", ".gitignore", "CONTRIBUTING.md", "LICENSE", "README.md", "docs/getting-started.md", "skills")
	m.write("source/.claude-plugin/plugin.json", "{\n  \"version\": \"1.2.3\"\n}\n")
	m.write("source/cmd/team/files/kept", "")
	m.write("source/cmd/team/main.go", `package main

import (
	"embed"

	"agent-team/internal/version"
)

//go:embed files
var files embed.FS

func main() {
	print(version.String())
	entries, _ := files.ReadDir("files")
	for _, entry := range entries {
		print(" ", entry.Name())
	}
	println()
}
`)
	return m, m.commitAll("source")
}

func TestTheSameCommitGivesTheSameBytes(t *testing.T) {
	m, _ := newReleaser(t)
	const archive = "agent-team-1.2.3-" + host + ".tar.gz"
	m.release(0, "source")
	m.lists("source/dist", archive+" agent-team-1.2.3.sha256")
	sum := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(m.read("source/dist/"+archive))), archive)
	m.holds("source/dist/agent-team-1.2.3.sha256", sum)

	// Another builder has other paths, settings and ignored files.
	m.shell(`umask 077; git clone -q source other; git config --global tar.umask 0; git config --global core.autocrlf true
echo ignored >other/.git/info/exclude; : >other/cmd/team/files/ignored`)
	m.env = append(m.env, "GOFLAGS=-tags=mine", "GOAMD64=v2", "GOARM64=v8.1", "TZ=Asia/Tokyo")
	m.release(0, "other", "--out", "elsewhere", "v1.2.3")
	m.holds("elsewhere/agent-team-1.2.3.sha256", sum)
}

func TestUncommittedChangesAreRefusedOrMarked(t *testing.T) {
	m, commit := newReleaser(t)
	m.write("source/cmd/team/files/new", "")
	m.says(m.release(1, "source", "1.2.3"), "uncommitted changes")
	m.lists("source/dist", "")

	m.says(m.release(0, "source"), "marked -modified")
	m.unpack(m.path("source/dist/agent-team-1.2.3-modified-"+host+".tar.gz"), "download")
	m.says(m.run(0, m.path("download/prebuilt/bin/team")), "1.2.3+"+commit+"-modified kept new\n")
	m.says(m.shell("git -C source status --porcelain"), "?? cmd/team/files/new")
}

func TestARefusedReleaseWritesNothing(t *testing.T) {
	m, _ := newReleaser(t)
	m.says(m.release(1, "source", "1.2.4"), "plugin.json has the version 1.2.3, not 1.2.4")
	m.says(m.release(2, "source", "--target", "plan9-386"), `unknown target "plan9-386"`, "darwin-arm64")
	m.says(m.release(2, "source", "--publish"), `unknown argument "--publish"`)
	m.write("source/cmd/team/main.go", "not Go")
	m.says(m.release(1, "source"), "the build for "+host+" failed")
	m.must(os.RemoveAll(m.path("source/.git")))
	m.says(m.release(1, "source"), "has no commit")
	m.lists("source/dist", "")
}

// unpack puts an archive's files straight into dir, and makes that the place to install from.
func (m *machine) unpack(archive, dir string) {
	m.Helper()
	m.checkout = m.path(dir)
	m.must(os.MkdirAll(m.checkout, 0o755))
	if out, err := exec.Command("tar", "-xzf", archive, "-C", m.checkout, "--strip-components=1").CombinedOutput(); err != nil {
		m.Fatalf("unpack %s: %v\n%s", filepath.Base(archive), err, out)
	}
}

// newDownloader has the real script in an archive for the platform, whose commands are shell scripts.
func newDownloader(t *testing.T, platform string) *machine {
	m := emptyMachine(t)
	m.checkout = m.path("download")
	m.copyIn("download", "install.sh", "roster")
	m.write("download/prebuilt/platform", platform+"\n")
	m.write("download/prebuilt/bin/team", "#!/bin/sh\n")
	return m
}

func TestAnArchiveIsForOneKindOfMachine(t *testing.T) {
	tests := []struct{ archive, system, cpu, appleSilicon, refusal string }{
		{"linux-amd64", "Linux", "x86_64", "", ""},
		{"linux-arm64", "Linux", "aarch64", "", ""},
		{"darwin-amd64", "Darwin", "x86_64", "", ""},
		{"darwin-arm64", "Darwin", "arm64", "1", ""},
		{"darwin-arm64", "Darwin", "x86_64", "1", ""},
		{"linux-amd64", "Linux", "aarch64", "", "ends in linux-arm64.tar.gz"},
		{"linux-arm64", "Darwin", "arm64", "1", "ends in darwin-arm64.tar.gz"},
		{"linux-amd64", "Linux", "riscv64", "", "install from source"},
		{"linux-amd64", "MINGW64_NT", "x86_64", "", "use WSL"},
	}
	for _, tt := range tests {
		t.Run(strings.Join([]string{tt.archive, "on", tt.system, tt.cpu}, " "), func(t *testing.T) {
			m := newDownloader(t, tt.archive)
			m.write("tools/uname", "#!/bin/sh\ncase $1 in -s) echo "+tt.system+" ;; -m) echo "+tt.cpu+" ;; esac\n")
			m.write("tools/sysctl", "#!/bin/sh\necho "+tt.appleSilicon+"\n")
			if tt.refusal == "" {
				m.install(0)
				m.lists(".local/bin", "team")
				return
			}
			m.says(m.install(1), "this archive is for "+tt.archive, tt.refusal)
			m.lists(".", "download tools")
		})
	}
}

func TestADoubtfulArchiveReplacesNothing(t *testing.T) {
	m := newDownloader(t, host)
	m.write("agent-team/bin/team", "the installed one")
	m.write("download/prebuilt/bin/team", "\x7fELF\x00 cut short")
	m.says(m.install(1), "team from this archive does not run", "checksum")
	m.write("download/go.mod", "module agent-team\n")
	m.says(m.install(1), "both a checkout and a release archive")
	m.must(os.RemoveAll(m.path("download/prebuilt")))
	m.says(m.install(1), "neither agent-team's source nor its built commands")
	m.lists("agent-team/bin", "team")
	m.holds("agent-team/bin/team", "the installed one")
}
