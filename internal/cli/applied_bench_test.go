package cli

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// BenchmarkEditedResult runs status and undo on a result of 2,000 files, each of which the user has edited since.
// Neither may start a process for each file. The CPU time includes git's.
func BenchmarkEditedResult(b *testing.B) {
	const files = 2000
	w := newWorkshop(b)
	for i := range files {
		w.write(fmt.Sprintf("project/src/%d.txt", i), fmt.Sprintf("file %d\none\ntwo\nthree\nfour\n", i))
	}
	w.write("script/execute", `for file in src/*; do echo run >>"$file"; done; echo done`)
	w.run("sh", "-ec", "git add -A; git -c user.name=User -c user.email=user@example.com commit -qm files")
	w.run(w.team, "run", "--quick", "--no-apply", "task")

	cpu, gits := map[string]time.Duration{}, map[string]int{}
	for b.Loop() {
		w.run("git", "restore", ".")
		w.run(w.team, "apply")
		for i := range files {
			w.write(fmt.Sprintf("project/src/%d.txt", i), fmt.Sprintf("my file %d\none\ntwo\nthree\nfour\nrun\n", i))
		}
		for _, command := range []string{"status", "undo"} {
			cmd := w.command(w.team, command)
			cmd.Env = append(cmd.Env, "GIT_TRACE="+w.write("trace", ""))
			out, err := cmd.CombinedOutput()
			if err != nil || strings.Contains(string(out), "applied to your files") != (command == "status") {
				b.Fatalf("%s: %v\n%.500s", command, err, out)
			}
			cpu[command] += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			gits[command] = strings.Count(w.read("trace"), "built-in: git ")
		}
	}
	b.ReportMetric(0, "ns/op")
	for command, total := range cpu {
		b.ReportMetric(total.Seconds()/float64(b.N), command+"-cpu-s")
		b.ReportMetric(float64(gits[command]), command+"-gits")
	}
}
