package bench

import (
	"fmt"
	"math"
	"os"
	"testing"
	"text/tabwriter"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
)

// A figure is one row of the table, with a sample for each time that it was measured.
type figure struct {
	what, unit string
	against    string // what the baseline is; "" for none
	target     target

	ours, baseline []float64
}

// A target is the most that a figure may be, or may be compared with its baseline.
type target struct {
	most    float64
	format  string
	compare func(ours, baseline float64) float64
}

func atMost(n float64) target {
	return target{n, "%.4g", func(ours, _ float64) float64 { return ours }}
}

// These two compare a figure that has no target.
var (
	added = target{math.Inf(1), "%+.3g", func(ours, baseline float64) float64 { return ours - baseline }}
	ratio = times(math.Inf(1))
)

func times(n float64) target {
	return target{n, "%.3g×", func(ours, baseline float64) float64 { return ours / baseline }}
}

func (f *figure) add(ours, baseline float64) {
	f.ours, f.baseline = append(f.ours, ours), append(f.baseline, baseline)
}

func (f *figure) result() float64 {
	return f.target.compare(testkit.Median(f.ours), testkit.Median(f.baseline))
}

func (f *figure) met() bool { return f.result() <= f.target.most }

func (f *figure) String() string {
	baseline, verdict := "", "met"
	if f.against != "" {
		baseline = fmt.Sprintf("%.4g %s: %s", testkit.Median(f.baseline), f.unit, f.against)
	}
	if !f.met() {
		verdict = "MISSED"
	}
	most := fmt.Sprintf(f.target.format, f.target.most)
	if math.IsInf(f.target.most, 1) {
		most, verdict = "", ""
	}
	return fmt.Sprintf("%s\t%.4g %s\t%s\t"+f.target.format+"\t%s\t%s\t%d",
		f.what, testkit.Median(f.ours), f.unit, baseline, f.result(), most, verdict, len(f.ours))
}

var table []*figure

// show puts figures in the table. Go's own time for a loop says nothing here, since each holds its baseline too.
func show(b *testing.B, figures ...*figure) {
	table = append(table, figures...)
	b.ReportMetric(0, "ns/op")
}

// hold fails a test whose figures miss their targets.
func hold(t *testing.T, figures ...*figure) {
	t.Helper()
	for _, f := range figures {
		if !f.met() {
			t.Error(f)
		}
	}
}

func TestMain(m *testing.M) {
	proc.Main() // this binary supervises the commands that it starts itself
	m.Run()
	if len(table) == 0 {
		return
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "\nwhat\tmedian\tbaseline\tresult\tat most\t\tsamples")
	for _, f := range table {
		fmt.Fprintln(out, f)
	}
	_ = out.Flush()
}
