package cli

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"

	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/testkit"
)

// crashSite is a run with an audit revision, parallel subtasks, a rework, a reconciliation, an apply and a commit.
type crashSite struct {
	*workshop
	paid map[string]int // how often each call had been made when its reply was first seen in the journal
}

var crashCalls = []string{
	"audit-1", "audit-2", "execute-a-1", "execute-a-2", "execute-b-1", "plan-1", "plan-2",
	"reconcile-1", "review-1", "verify-1", "verify-a-1", "verify-a-2", "verify-b-1",
}

func newCrashSite(t *testing.T) *crashSite {
	w := newWorkshop(t)
	w.write("home/team.json", strings.Replace(w.read("home/team.json"), "{", `{"rules": {"max_calls": 1000},`, 1))
	w.write("project/old.txt", "old\n")
	w.run("sh", "-ec", `git config user.name User; git config user.email user@example.com; git add -A; git commit -qm old
		echo mine >mine.txt; mkdir "$WORK/home/runs"`)
	const subtasks = `"subtasks": [{"id": "a", "goal": "g", "acceptance": ["x"], "test": "test -f a.txt"}, {"id": "b", "goal": "g", "acceptance": ["x"], "test": "test -f sub/b.txt"}]`
	for key, script := range map[string]string{
		"plan-1":      `echo '{` + subtasks + `}'`,
		"plan-2":      `echo '{"summary": "Revised.", "audit_response": [{"finding": "F1", "accepted": true, "reason": "so it is"}], ` + subtasks + `}'`,
		"audit-1":     `printf 'RISKS:\n- blocking: no summary\nVERDICT: revise\n'`,
		"audit-2":     `printf 'F1: fixed\nVERDICT: approve\n'`,
		"execute-a":   `echo "a $TEAM_ATTEMPT" >a.txt; echo 'from a' >README; echo done`,
		"execute-b":   `mkdir -p sub; echo b >sub/b.txt; echo 'from b' >README; rm -f old.txt; echo done`,
		"verify-a-1":  `printf 'BUGS:\n- blocking: a.txt:1 is wrong\nVERDICT: fail\n'`,
		"verify-a-2":  `printf 'F1: fixed\nVERDICT: pass\n'`,
		"reconcile-1": `echo 'from both' >README; echo done`,
	} {
		// Each leaves a daemon that has left its session, and holds the member's output.
		w.write("script/"+key, `setsid sleep 300 & printf '%s\n' $! $$ >>"$WORK/pids"`+"\n"+script+"\n")
	}
	return &crashSite{w, map[string]int{}}
}

// events returns the journal of the latest run.
func (c *crashSite) events() []journal.Event {
	runs, _ := filepath.Glob(filepath.Join(c.work, "home", "runs", "2*"))
	if len(runs) == 0 {
		return nil
	}
	reader, err := runstate.Read(runs[len(runs)-1])
	if err != nil {
		return nil // it has no first line yet; any other cause fails the resume
	}
	return reader.Events
}

// engine returns the command that takes the run further. One that died before it had a roster has made no call, and starts anew.
func (c *crashSite) engine() []string {
	if slices.ContainsFunc(c.events(), func(e journal.Event) bool { return e.Type == journal.Staffed }) {
		return []string{c.team, "resume"}
	}
	if calls := c.read("calls"); calls != "" {
		c.t.Fatalf("calls were made before the run had begun:\n%s", calls)
	}
	return []string{c.team, "run", "--commit", "task"}
}

func (c *crashSite) start(argv ...string) *exec.Cmd {
	log, err := os.OpenFile(filepath.Join(c.work, "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	c.must(err)
	defer log.Close()
	cmd := c.command(argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = log, log
	c.must(cmd.Start())
	c.t.Cleanup(func() { _ = cmd.Process.Kill() })
	return cmd
}

func (c *crashSite) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatalf("%v\n%s", err, c.read("log"))
	}
}

func (c *crashSite) calls() []string { return captures(`(?m)^(\S+)`, c.read("calls")) }

// afterDeath waits for the dead engine's agents to go, and fails if a call whose reply is on record was made again.
func (c *crashSite) afterDeath() {
	c.t.Helper()
	for field := range strings.FieldsSeq(c.read("pids")) {
		pid, _ := strconv.Atoi(field)
		testkit.WaitFor(c.t, "an agent or its daemon to end", func() bool { return !testkit.Alive(pid) })
	}
	c.write("pids", "")
	made := map[string]int{}
	for _, call := range c.calls() {
		made[call]++
	}
	for _, e := range c.events() {
		if e.Type != journal.CallFinished {
			continue
		}
		call := strings.Replace(fmt.Sprintf("%s-%s-%d", e.Call.Step, e.Job.Subtask(), e.Call.Attempt), "--", "-", 1)
		if before, seen := c.paid[call]; seen && made[call] != before {
			c.t.Fatalf("%s was made again after its reply was recorded\n%s", call, c.read("log"))
		}
		c.paid[call] = made[call]
	}
}

// checkout describes the user's files and their commits.
func (c *crashSite) checkout() string {
	var files []string
	for _, name := range []string{"README", "a.txt", "sub/b.txt", "old.txt", "mine.txt"} {
		files = append(files, strings.TrimSpace(c.read("project/"+name)))
	}
	return fmt.Sprintf("%q after %d commits", files, strings.Count(c.read("project/.git/logs/HEAD"), "\n"))
}

// finished checks that the run ended as one without a crash does.
func (c *crashSite) finished() {
	c.t.Helper()
	c.afterDeath()
	status := gjson.Get(c.run(c.team, "status", "--json"), "[status,reason,applied,subtasks.#.attempts]|@ugly").Raw
	got := []string{
		status, c.checkout(), c.run("git", "status", "--porcelain", "--ignored"), c.run("git", "show", "--format=", "--name-status"),
		strings.Join(slices.Compact(slices.Sorted(slices.Values(c.calls()))), " "),
	}
	want := []string{
		`["done","",true,[2,1]]`, `["from both" "a 2" "b" "" "mine"] after 3 commits`, "?? mine.txt\n", "M\tREADME\nA\ta.txt\nD\told.txt\nA\tsub/b.txt\n",
		strings.Join(crashCalls, " "),
	}
	if !slices.Equal(got, want) {
		c.t.Errorf("the run ended as\n%q, want\n%q\n%s", got, want, c.read("log"))
	}
	c.run("git", "fsck", "--no-dangling")
}

// stepThrough starts an engine that the kernel stops at each write to the journal, the user's files or their branch:
// inotify can send any signal, so the product needs no switch for this. At each stop, lethal says whether to kill it.
func (c *crashSite) stepThrough(lethal func() bool) (killed bool) {
	cmd := c.start(append([]string{"sh", "-c", `kill -STOP $$; exec "$@"`, "sh"}, c.engine()...)...)
	pid := cmd.Process.Pid
	watch, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	c.must(err)
	defer unix.Close(watch)
	for _, setting := range [][2]int{{unix.F_SETOWN, pid}, {unix.F_SETSIG, int(unix.SIGSTOP)}, {unix.F_SETFL, unix.O_ASYNC | unix.O_NONBLOCK}} {
		_, err := unix.FcntlInt(uintptr(watch), setting[0], setting[1])
		c.must(err)
	}
	for {
		var info unix.Siginfo                                                                                            // WNOWAIT leaves an exit for cmd.Wait
		if err := unix.Waitid(unix.P_PID, pid, &info, unix.WSTOPPED|unix.WEXITED|unix.WNOWAIT, nil); err == unix.EINTR { //nolint:errorlint // a bare errno
			continue
		}
		const stopped = 5 // CLD_STOPPED
		if info.Code != stopped {
			c.must(cmd.Wait())
			return false
		}
		if lethal() {
			c.must(cmd.Process.Kill())
			_ = cmd.Wait()
			return true
		}
		for pattern, mask := range map[string]uint32{
			"home/runs": unix.IN_CREATE, "home/runs/2*": unix.IN_CREATE, "home/runs/2*/journal.jsonl": unix.IN_MODIFY,
			"project": unix.IN_MOVED_TO | unix.IN_DELETE | unix.IN_CREATE, "project/sub": unix.IN_MOVED_TO, "project/.git/refs/heads": unix.IN_MOVED_TO,
		} {
			paths, _ := filepath.Glob(filepath.Join(c.work, pattern))
			for _, path := range paths {
				_, err := unix.InotifyAddWatch(watch, path, mask)
				c.must(err)
			}
		}
		_, _ = unix.Read(watch, make([]byte, 1<<16)) // an event like the last unread one would send no signal
		c.must(cmd.Process.Signal(syscall.SIGCONT))
	}
}

func TestKilledAtEveryBoundary(t *testing.T) {
	testkit.Exhaustive(t)
	t.Parallel()
	c := newCrashSite(t)
	// A resume writes some events again, such as the start of a call that was cut off. Only the first of each kills.
	moment := func(e journal.Event) string {
		if e.Call != nil {
			e.Key = e.Call.ID
		}
		return fmt.Sprintln(e.Type, e.Job, e.Key)
	}
	died, states := map[string]bool{}, map[string]bool{c.checkout(): true}
	firstNew := func() int {
		return slices.IndexFunc(c.events(), func(e journal.Event) bool { return !died[moment(e)] })
	}
	for c.stepThrough(func() bool { return firstNew() >= 0 || !states[c.checkout()] }) {
		states[c.checkout()] = true
		if i := firstNew(); i >= 0 {
			died[moment(c.events()[i])] = true
			// A stop takes an instant to reach every thread. An event that slipped in meanwhile is taken out.
			journals, _ := filepath.Glob(filepath.Join(c.work, "home", "runs", "2*", "journal.jsonl"))
			data, err := os.ReadFile(journals[len(journals)-1])
			c.must(err)
			c.must(os.WriteFile(journals[len(journals)-1], []byte(strings.Join(strings.SplitAfter(string(data), "\n")[:i+1], "")), 0o600))
		}
		c.afterDeath()
	}
	c.finished()
	for _, e := range c.events() {
		if !died[moment(e)] {
			t.Errorf("the engine was not killed after event %d: %s", e.Seq, moment(e))
		}
	}
	t.Logf("killed after %d events, and with the checkout in %d states", len(died), len(states))
}

func TestKilledAtRandomMoments(t *testing.T) {
	testkit.Exhaustive(t)
	t.Parallel()
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			c, random := newCrashSite(t), rand.New(rand.NewPCG(seed, 0))
			bystander := c.start("sh", "-c", `for s in HUP INT TERM; do trap 'echo signalled >"$WORK/bystander"' $s; done; while sleep 0.2; do :; done`)
			// Lives grow longer, so that a slow machine gets through too.
			for longest := 150 * time.Millisecond; ; longest += longest / 20 {
				cmd := c.start(c.engine()...)
				timer := time.AfterFunc(time.Duration(random.Int64N(int64(longest))), func() { _ = cmd.Process.Kill() })
				err := cmd.Wait()
				if timer.Stop(); cmd.ProcessState.Exited() {
					c.must(err)
					break
				}
				c.afterDeath()
				// It is in the engine's process group, and now the lock names it, as when a process id is used again.
				locks, _ := filepath.Glob(filepath.Join(c.work, "home", "runs", "2*", "engine.lock"))
				for _, lock := range locks {
					testkit.WriteFile(t, lock, fmt.Sprintln(bystander.Process.Pid))
				}
				_ = c.command(c.team, "stop").Run() // there may be no run yet
			}
			c.finished()
			c.must(bystander.Process.Signal(syscall.SIGUSR1))
			_ = bystander.Wait()
			if by := bystander.ProcessState.Sys().(syscall.WaitStatus).Signal(); by != syscall.SIGUSR1 || c.read("bystander") != "" {
				t.Errorf("the bystander was signalled: it ended by %v, and said %q", by, c.read("bystander"))
			}
		})
	}
}

// A smudge filter holds the apply while git writes the new files aside, and a hook holds the commit.
func TestKilledWhileGitRuns(t *testing.T) {
	t.Parallel()
	c := newCrashSite(t)
	hold := c.write("hold", `#!/bin/sh
if [ "$1" = hook -o -d "$WORK/project/.git/team-delivery" ] && mkdir "$WORK/held/$1" 2>/dev/null; then
	echo $PPID >"$WORK/held/$1.pid"
	while kill -0 $PPID 2>/dev/null; do sleep 0.02; done
fi
cat
`)
	held := filepath.Dir(c.write("held/made", ""))
	writable := `"writable": ["` + held + `"], "max_calls"`
	c.write("home/team.json", strings.Replace(c.read("home/team.json"), `"max_calls"`, writable, 1))
	c.write("project/.git/info/attributes", "a.txt filter=hold\n")
	c.write("project/.git/hooks/pre-commit", "#!/bin/sh\nexec '"+hold+"' hook\n")
	c.run("git", "config", "filter.hold.smudge", "exec '"+hold+"' filter %f")
	for _, holder := range []string{"filter", "hook"} {
		cmd := c.start(c.engine()...)
		git := testkit.PIDs(t, filepath.Join(held, holder+".pid"), 1)[0]
		c.must(cmd.Process.Kill())
		_ = cmd.Wait()
		testkit.WaitFor(t, "the killed engine's git to end", func() bool { return !testkit.Alive(git) })
		c.afterDeath()
	}
	c.run(c.team, "resume")
	c.finished()
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	private := []string{"unshare", "--user", "--map-root-user", "--mount"}
	tmpfs := exec.Command(private[0], append(private[1:], "mount", "-t", "tmpfs", "none", t.TempDir())...).Run() == nil
	// Each case is a folder on a disk that fills up during a call.
	for _, disk := range []string{"home", "state", "project"} {
		t.Run(disk, func(t *testing.T) {
			w := newWorkshop(t)
			w.env = append(w.env, "DISK="+filepath.Join(w.work, disk), "XDG_STATE_HOME="+filepath.Join(w.work, "state"))
			// A worker's variables that point into the project are moved to its worktree, so the path is spelled out.
			fill := `head -c 16777216 /dev/zero >"$WORK/` + disk + `/filler" 2>/dev/null`
			w.write("script/execute", `echo work >a.txt; [ -e "$WORK/filled" ] || `+fill+`; signal filled; seq 40000`)
			shell, cause := append(private, "sh"), "(?i)no space left on device|out of diskspace|disk of .* is full"
			prepare := `mkdir -p "$DISK"; cp -a "$DISK" "$WORK/copy"; mount -t tmpfs -o size=4m none "$DISK"; cp -a "$WORK/copy/." "$DISK"; limit=:`
			if !tmpfs {
				if disk != "home" {
					t.Skip("there is no mount namespace here, and a limit on file size reaches only the home")
				}
				shell, cause, prepare = []string{"sh"}, "file too large", `limit='ulimit -f 128'; : >"$WORK/filled"`
			}
			out := w.run(shell[0], append(shell[1:], "-ec", prepare+`
				cd "$WORK/project"
				if ($limit; exec "$0" run task >"$WORK/said" 2>&1); then echo 'it went through'; fi
				test ! -e a.txt
				rm -f "$DISK/filler"
				"$0" resume >&2
				cat a.txt`, w.team)...)
			said := w.read("said")
			if out != "work\n" || !regexp.MustCompile(cause).MatchString(said) || !strings.Contains(said, "team resume") {
				t.Errorf("after the resume: %q; the run had said:\n%s", out, said)
			}
		})
	}
}

func TestFullDiskOfAnExperimentCostsTheRunNothing(t *testing.T) {
	t.Parallel()
	testkit.NeedConfinement(t)
	private := []string{"--user", "--map-root-user", "--mount"}
	if exec.Command("unshare", append(private, "mount", "-t", "tmpfs", "none", t.TempDir())...).Run() != nil {
		t.Skip("there is no mount namespace here")
	}
	w := newWorkshop(t)
	w.env = append(w.env, "XDG_STATE_HOME="+filepath.Join(w.work, "state"))
	asks := func(script string) string { return "printf '%s\\n' '```try' '" + script + "' '```'" }
	w.write("script/verify-task-1", asks("while :; do head -c 1000000 /dev/zero >>filler; done"))
	w.write("script/verify-task-2", asks("test ! -e filler && echo room again"))
	w.run("unshare", append(private, "sh", "-ec", `
		mkdir -p "$XDG_STATE_HOME"; mount -t tmpfs -o size=64m none "$XDG_STATE_HOME"
		cd "$WORK/project"; "$0" run --quick task >&2; test -e task.txt`, w.team)...)
	for brief, want := range map[string]string{"verify-task-2": "it wrote too much", "verify-task-3": "room again"} {
		if told := w.read("briefs/" + brief); !strings.Contains(told, want) {
			t.Errorf("the judge was not told %q:\n%s", want, told)
		}
	}
}
