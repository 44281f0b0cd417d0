package askcli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/channel"
	"agent-team/internal/fail"
	"agent-team/internal/roster"
)

// Options are the flags of a call.
type Options struct {
	Channel, Dir, Model string
	Files               []string
	Work, New, JSON     bool
	Confine             bool
	Timeout             time.Duration
	Status, Channels    bool // in place of a call
	MaxChars            int  // no flag: what backend.MaxChars says, so that a refusal can name the attachment
}

// AddFlags declares the wrapper interface's flags for a call on the given default channel.
func (o *Options) AddFlags(flags *pflag.FlagSet, defaultChannel string) {
	o.Timeout = 30 * time.Minute
	flags.StringVarP(&o.Channel, "channel", "c", defaultChannel, "go on with the conversation `NAME`")
	flags.BoolVarP(&o.Work, "work", "w", false, "let the agent edit files and run commands")
	flags.StringVarP(&o.Dir, "cwd", "d", "", "work in `DIR`; a named channel remembers it")
	flags.StringArrayVarP(&o.Files, "file", "f", nil, "attach the text `FILE`, or stdin for -; may be repeated")
	flags.StringVarP(&o.Model, "model", "m", "", "use `MODEL`; a named channel remembers it")
	flags.BoolVarP(&o.New, "new", "n", false, "start a new conversation on the channel")
	flags.VarP((*timeout)(&o.Timeout), "timeout", "t", "give up after `TIME`, such as 90 or 5m; 0 for never")
	flags.BoolVar(&o.Confine, "confine", false, "have the system deny writes outside a worker's directory")
	flags.BoolVarP(&o.JSON, "json", "j", false, "print one JSON object")
	flags.BoolVar(&o.Status, "status", false, "show what the channel remembers")
	flags.BoolVar(&o.Channels, "channels", false, "list the channels")
}

// Inquires reports whether the options ask about channels, which Console.Inquire answers.
func (o Options) Inquires() bool { return o.Status || o.Channels }

// Call builds the call that the options and the words after them describe.
func (o Options) Call(words []string, c Console) (channel.Call, error) {
	call := channel.Call{Channel: o.Channel, New: o.New, Notice: c.Notice}
	call.Request = backend.Request{
		Mode: backend.Consult, Model: o.Model, Web: true, Env: os.Environ(), Timeout: o.Timeout,
	}
	if o.Work {
		call.Mode = backend.Worker
	}
	err := channel.CheckName(o.Channel)
	if err != nil {
		return call, err
	}
	if o.Dir != "" {
		if info, err := os.Stat(o.Dir); err != nil || !info.IsDir() {
			return call, fail.Usage("%q is not a directory", o.Dir)
		}
		call.Dir, err = filepath.Abs(o.Dir)
		if err != nil {
			return call, err
		}
	}
	call.Prompt, err = o.prompt(words, c)
	return call, err
}

// timeout is a duration that may also be written as a number of seconds.
type timeout time.Duration

func (t *timeout) Set(text string) error {
	d, err := roster.ParseDuration(text)
	if err != nil || d < 0 {
		return errors.New("want seconds, or a duration such as 5m")
	}
	*t = timeout(d)
	return nil
}

func (t *timeout) String() string { return time.Duration(*t).String() }

func (t *timeout) Type() string { return "duration" }

// FlagHelp lists the flags for --help, and shows a switch as the bare word that people type.
func FlagHelp(flags *pflag.FlagSet) string {
	const values = "[=true|false]"
	return strings.ReplaceAll(flags.FlagUsagesWrapped(110), values, strings.Repeat(" ", len(values)))
}
