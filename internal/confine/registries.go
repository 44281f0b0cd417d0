package confine

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"agent-team/internal/glob"
	"agent-team/internal/proc"
)

// pipDefaults prints pip's own index, and the host of that index's files, unless the owner has chosen another.
const pipDefaults = `from pip._internal.commands import create_command
from pip._internal.models.index import PyPI
options = create_command("install").parse_args([])[0]
print(options.index_url, *options.extra_index_urls)
if options.index_url == PyPI.simple_url: print("https://" + PyPI.file_storage_domain)`

// registryQuestion is a command that has a package manager print its registries, and makes no connection.
type registryQuestion struct {
	argv       []string
	inCheckout bool   // it reads the project's settings, and runs none of its code
	lines      string // a pattern for the lines that count; "" for all
}

var registryQuestions = []registryQuestion{
	{[]string{"npm", "config", "list", "--long"}, true, `^(@\S+:)?registry = `},
	{[]string{"yarn", "config", "get", "registry"}, false, ""},
	{[]string{"python3", "-c", pipDefaults}, false, ""},
	{[]string{"go", "env", "GOPROXY"}, false, ""},
	{[]string{"gem", "sources", "--list"}, false, ""},
}

// registrySettings are the owner's files, and the lines in them, for package managers that cannot be asked.
var registrySettings = []struct{ file, lines string }{
	{"~/.cargo/config.toml", `^\s*(registry|index)\s*=`},
	{"$CARGO_HOME/config.toml", `^\s*(registry|index)\s*=`},
	{"~/.config/uv/uv.toml", `^\s*(url|index-url|extra-index-url)\s*=`},
	{"~/.yarnrc.yml", `^\s*npmRegistryServer:`},
	{"~/.m2/settings.xml", `^\s*<url>`},
}

var indexVariables = []string{"UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"}

// Registries lists, as host:port, where the owner's package managers say that they fetch packages from.
// It reads nothing that a member can write. One that is missing, or fails, adds nothing.
func Registries(ctx context.Context, env []string, checkout string) []string {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	env = proc.Setenv(env, "GOTOOLCHAIN=local", "COREPACK_ENABLE_NETWORK=0", "npm_config_update_notifier=false")
	answers := make([][]string, len(registryQuestions))
	var asking sync.WaitGroup
	for i, question := range registryQuestions {
		asking.Go(func() { answers[i] = question.ask(ctx, env, checkout) })
	}
	asking.Wait()
	hosts := slices.Concat(answers...)
	for _, s := range registrySettings {
		hosts = append(hosts, hostsIn(readSmall(locate(s.file, env)), s.lines)...)
	}
	for _, name := range indexVariables {
		hosts = append(hosts, hostsIn(proc.Getenv(env, name), "")...)
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

func (q registryQuestion) ask(ctx context.Context, env []string, checkout string) []string {
	var output strings.Builder
	command := proc.Command{Argv: q.argv, Dir: "/", Env: env, Stdout: &output}
	if q.inCheckout {
		command.Dir = cmp.Or(checkout, "/")
	}
	exit, err := command.Run(ctx)
	if err != nil || exit.Code != 0 {
		return nil
	}
	return hostsIn(output.String(), q.lines)
}

// hostsIn returns the servers of the URLs on those lines of text that match a pattern.
func hostsIn(text, lines string) (hosts []string) {
	counts, address := regexp.MustCompile(lines), regexp.MustCompile(`https?://[^\s"'<>,|]+`)
	for line := range strings.Lines(text) {
		if counts.MatchString(line) {
			hosts = append(hosts, glob.HostsOf(address.FindAllString(line, -1)...)...)
		}
	}
	return hosts
}
