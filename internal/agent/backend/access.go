package backend

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agent-team/internal/agent/catalog"
	"agent-team/internal/confine"
	"agent-team/internal/proc"
	"agent-team/internal/project/guidance"
)

// Access is what of the owner's secrets an agent needs to reach its model, and what the owner keeps from its commands.
type Access struct {
	Variables     []string // names or globs
	Files         []string // absolute; the shield keeps its commands from them, and from Variables
	Conversations []string // absolute; its commands may read them, since a CLI saves long output there for them
	Loads         []string // variables that the CLI sets from a file of its own

	Limits Limits
}

// With returns all that either needs, and the limits of a.
func (a Access) With(b Access) Access {
	a.Variables = slices.Concat(a.Variables, b.Variables)
	a.Files = slices.Concat(a.Files, b.Files)
	a.Conversations = slices.Concat(a.Conversations, b.Conversations)
	return a
}

// AccessOf is what a CLI's about.json says that it needs. A call to an endpoint has that key, and none of the CLI's.
func AccessOf(about catalog.About, req Request) Access {
	a := Access{
		Variables:     slices.Clone(about.Keys),
		Files:         inUse(about.Logins, req.Env),
		Conversations: inUse(about.Conversations, req.Env),
	}
	// A wrapper that is confined itself takes the gateway and the deny rules from these.
	for _, name := range about.Settings {
		if checkout := OwnerOf(req.Env).Checkout; checkout != "" && slices.Contains(guidance.Settings, name) {
			a.Files = append(a.Files, filepath.Join(checkout, name))
		}
	}
	if req.Endpoint != nil {
		a.Variables = []string{EndpointKey}
	}
	return a
}

// inUse returns the one form of each path that a CLI with this environment takes.
func inUse(paths []catalog.Path, env []string) (used []string) {
	for _, path := range paths {
		if forms := confine.Locate(env, path.Forms()...); len(forms) > 0 {
			used = append(used, forms[0])
		}
	}
	return used
}

// AWS is what it takes to reach a model on Bedrock.
func AWS(env []string) Access {
	files := confine.Locate(env, "~/.aws", "$AWS_SHARED_CREDENTIALS_FILE", "$AWS_WEB_IDENTITY_TOKEN_FILE")
	return Access{Variables: []string{"AWS_*"}, Files: files}
}

// GoogleCloud is what it takes to reach a model on Vertex AI.
func GoogleCloud(env []string) Access {
	const account = "GOOGLE_APPLICATION_CREDENTIALS"
	files := confine.Locate(env, "~/.config/gcloud", "$CLOUDSDK_CONFIG", "$"+account)
	return Access{Variables: []string{account, "GOOGLE_CLOUD_*", "CLOUDSDK_*"}, Files: files}
}

// Azure is what it takes to reach a model on Azure.
func Azure(env []string) Access {
	return Access{Variables: []string{"AZURE_*"}, Files: confine.Locate(env, "~/.azure", "$AZURE_CONFIG_DIR")}
}

// Named lists the variables of env that the owner's text, such as a command or a file of settings, has as a word.
func Named(text string, env []string) (names []string) {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
	})
	for _, entry := range env {
		if name, _, _ := strings.Cut(entry, "="); slices.Contains(words, name) {
			names = append(names, name)
		}
	}
	return names
}

// CommandLine is a command of the owner's that starts an agent which is not known here.
type CommandLine struct {
	program string
	text    string // its words, and the scripts among them
}

// ReadCommand reads the scripts that the words name. One with a relative path may be a member's work, and is not read.
func ReadCommand(words, env []string) CommandLine {
	if len(words) == 0 {
		return CommandLine{}
	}
	program, _ := proc.Find(words[0], "", env) // a missing program is reported when it is started
	c := CommandLine{program: filepath.Base(words[0]), text: strings.Join(words, " ")}
	for _, file := range append([]string{program}, words[1:]...) {
		c.text += "\n" + readScript(file)
	}
	return c
}

func readScript(file string) string {
	const longest = 256 << 10
	info, err := os.Stat(file)
	if err != nil || !filepath.IsAbs(file) || !info.Mode().IsRegular() || info.Size() > longest {
		return ""
	}
	text, _ := os.ReadFile(file) // what we cannot read cannot be run as a script
	if slices.Contains(text, 0) {
		return ""
	}
	return string(text)
}

// Calls reports whether the command may start the CLI: by its name, as NAME-ask or NAME-acp, or through "team ask".
// The name of a folder, such as ~/.claude, does not count.
func (c CommandLine) Calls(about catalog.About) bool {
	names := about.Program() + `(-ask|-cli|-code|(-\w+)?-acp)?|` + about.Method() + `|team['"]? +ask`
	if about.Also != "" {
		if c.program == strings.Fields(about.Also)[0] {
			return true
		}
		names += "|" + about.Also
	}
	return regexp.MustCompile(`(?m)(^|[^\w.-])(` + names + `)($|[^\w/.-])`).MatchString(c.text)
}

// Access has the variables that the command names, and those that are named after its program.
func (c CommandLine) Access(env []string) Access {
	a := Access{Variables: Named(c.text, env)}
	if name := regexp.MustCompile(`^\w+`).FindString(c.program); name != "" {
		a.Variables = append(a.Variables, strings.ToUpper(name)+"_*")
	}
	return a
}

// WithAccess returns the request under which the agent has what it needs, and whose Shield says what its commands
// are left with. Without a policy that keeps secrets there is nothing to decide.
func (r Request) WithAccess(a Access) Request {
	if r.Confine == nil || !r.Confine.KeepsSecrets {
		return r
	}
	common := r.Confine.Reveal(a.Conversations...)
	for _, name := range r.Given {
		switch file := proc.Getenv(r.Env, name); {
		case matchesAny(a.Variables, name):
		case isFile(file):
			common = common.Pass(name).Reveal(file)
		default:
			common = common.Pass(name)
		}
	}
	commands := r
	commands.Confine = common
	r.Shield = newShield(commands, a)
	r.Confine = common.Pass(a.Variables...).Reveal(a.Files...).Hide(a.Limits.ofTheAgent(a, r.Env)...)
	return r
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // a bad pattern matches nothing
		return matches
	})
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && filepath.IsAbs(name) && info.Mode().IsRegular()
}
