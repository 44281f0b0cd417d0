package git

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestARemoteThatHangsIsGivenUp(t *testing.T) {
	f := newFixture(t, files{"a": "1"})
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer server.Close()
	f.user = f.user.with("GIT_HTTP_LOW_SPEED_TIME=1") // alone it does nothing, and it shortens the limit that we set
	_, err := f.Fetch(t.Context(), server.URL+"/app.git", "refs/heads/main")
	f.fails(err, "too slow")
}

// overSSH gives the fixture a remote with one commit of two megabytes that it lacks, and one such commit of its own.
// The user's ssh command is a stand-in that runs the script, in which "serve" is the remote's end.
func overSSH(t *testing.T, script string) (f *fixture, transfers map[string]func() error) {
	f = newFixture(t, files{"a": "1"})
	write(filepath.Dir(f.Root), files{"ssh": `cd; command=$2; serve() { sh -c "git ${command#git-}"; }` + "\n" + script})
	f.sh(`grow() { head -c 2000000 /dev/urandom >large; git add large; git commit -qm large; }
		git clone -q . ../remote; (cd ../remote; grow); grow
		git remote add origin host.invalid:remote; git config ssh.variant simple; git config core.sshCommand 'sh ~/ssh'`)
	ctx := t.Context()
	push := PlannedPush{Files: must(f.Resolve(ctx, "HEAD")), Remote: "origin", Branch: "fix", url: "host.invalid:remote"}
	return f, map[string]func() error{
		"list":  func() error { _, err := f.RemoteHeads(ctx, "origin"); return err },
		"fetch": func() error { _, err := f.Fetch(ctx, "origin", "refs/heads/main"); return err },
		"push":  func() error { return f.Push(ctx, push) },
	}
}

// await reports whether the condition came to hold before ctx ended.
func await(ctx context.Context, holds func() bool) bool {
	for ctx.Err() == nil {
		if holds() {
			return true
		}
		time.Sleep(5 * time.Millisecond)
	}
	return false
}

func (f *fixture) inHome(name string) string { return filepath.Join(filepath.Dir(f.Root), name) }

func (f *fixture) awaitInHome(ctx context.Context, name string) bool {
	return await(ctx, func() bool { _, err := os.Stat(f.inHome(name)); return err == nil })
}

func TestSSHThatStallsIsGivenUp(t *testing.T) {
	const some = `{ dd bs=1 count=9000 2>/dev/null; touch stalled; sleep 600; }`
	for transfer, script := range map[string]string{
		"list": `touch stalled; sleep 600`, "fetch": "serve | " + some, "push": some + " | serve",
	} {
		t.Run(transfer, func(t *testing.T) {
			f, transfers := overSSH(t, script)
			f.user.patience = func(ctx context.Context, moved func() bool) error {
				f.awaitInHome(ctx, "stalled")
				return forSilence(30*time.Millisecond)(ctx, moved)
			}
			f.fails(transfers[transfer](), "the remote did not answer")
		})
	}
}

// The stand-in lets the pack trickle, and holds back its end until a sign of life has been seen in the middle of it.
func TestSlowSSHShowsSignsOfLife(t *testing.T) {
	const trickle = `{ dd bs=1 count=20000; touch midway; blocks=0
		until [ -e seen ]; do [ $((blocks+=1)) -gt 800 ] || dd bs=2048 count=1; sleep 0.01; done; cat; } 2>/dev/null`
	for transfer, script := range map[string]string{"fetch": "serve | " + trickle, "push": trickle + " | serve"} {
		t.Run(transfer, func(t *testing.T) {
			f, transfers := overSSH(t, script)
			f.user.patience = func(ctx context.Context, moved func() bool) error {
				f.awaitInHome(ctx, "midway")
				moved() // those of the greeting
				await(ctx, moved)
				return os.WriteFile(f.inHome("seen"), nil, 0o600)
			}
			f.ok(transfers[transfer]())
		})
	}
}

func TestEachSignOfLifeRenewsThePatience(t *testing.T) {
	looks := 0
	err := forSilence(3*time.Millisecond)(t.Context(), func() bool { looks++; return looks == 299 || looks == 500 })
	if err == nil || looks != 800 {
		t.Errorf("it gave up after %d looks, with %v", looks, err)
	}
}

func TestOnlyAWayThatShowsItsProgressIsWatched(t *testing.T) {
	for url, want := range map[string]bool{
		"git@host:a/b.git": true, "ssh://host/a": true, "git://host/a": true, "../a": true,
		"https://host/a": false, "codecommit::region://a": false, "s3://bucket/a": false,
	} {
		if watched := (command{}).toRemote(url).patience == nil; watched != want {
			t.Errorf("%s is watched: %t", url, watched)
		}
	}
}

func TestARefusalShowsNoProgress(t *testing.T) {
	f, transfers := overSSH(t, `serve`)
	f.sh(`cd ../remote/.git; mkdir -p hooks; printf '#!/bin/sh\necho not today; exit 1\n' >hooks/pre-receive
		chmod +x hooks/pre-receive`)
	f.fails(transfers["push"](), "git push: remote: not today")
}
