package confine

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"agent-team/internal/glob"
	"agent-team/internal/proc"
)

// pipDefaults prints pip's own index, and the host of that index's files, unless the owner has chosen another.
// A Python without pip may still have the copy from which it would install one.
const pipDefaults = `import glob, os, sys
sys.path += glob.glob(os.path.dirname(os.__file__) + "/ensurepip/_bundled/pip-*.whl")
from pip._internal.commands import create_command
from pip._internal.models.index import PyPI
options = create_command("install").parse_args([])[0]
print(options.index_url, *options.extra_index_urls)
if options.index_url == PyPI.simple_url: print("https://" + PyPI.file_storage_domain)`

// registryQuestion is a command that has a package manager print its registries, and makes no connection.
type registryQuestion struct {
	argv       []string
	inCheckout bool   // it reads the project's settings, and runs none of its code
	lines      string // a pattern for the lines that count; "" for all
	fails      bool   // it names a registry only as the one that it was kept from
}

var registryQuestions = []registryQuestion{
	{argv: strings.Fields("npm config list --long"), inCheckout: true, lines: `^(@\S+:)?registry = `},
	{argv: strings.Fields("yarn config get registry")},
	{argv: strings.Fields("yarn config get npmRegistryServer")}, // its name from Yarn 2 on
	{argv: []string{"python3", "-c", pipDefaults}},
	// uv's defaults are pip's, and a Python that uv has installed comes with pip.
	{argv: append(strings.Fields("uv run --offline --no-project --no-cache python -c"), pipDefaults)},
	{argv: strings.Fields("go env GOPROXY")},
	{argv: strings.Fields("gem sources --list")},
	{
		argv:  strings.Fields(`cargo --config net.retry=0 --config http.proxy="none://none" search none`),
		lines: `failed to download from`, fails: true,
	},
}

// mavenQuestion gives Maven an empty repository, since a member could put a plugin of this name in the owner's.
func mavenQuestion(empty string) registryQuestion {
	argv := []string{"mvn", "--offline", "--batch-mode", "--quiet", "-Dmaven.repo.local=" + empty, "team:none:0:none"}
	return registryQuestion{argv: argv, lines: `in offline mode`, fails: true}
}

// registrySettings are the owner's files, and the lines in them, for package managers that cannot be asked.
// A relative one is in the checkout, where Yarn is not asked since it would run the project's own copy of itself.
var registrySettings = []struct{ file, lines string }{
	{"~/.cargo/config.toml", `^\s*(registry|index)\s*=`},
	{"$CARGO_HOME/config.toml", `^\s*(registry|index)\s*=`},
	{"~/.config/uv/uv.toml", `^\s*(url|index-url|extra-index-url)\s*=`},
	{"~/.yarnrc.yml", `^\s*npmRegistryServer:`},
	{".yarnrc.yml", `^\s*npmRegistryServer:`},
	{".yarnrc", `^\s*"?(@\S+:)?registry"?\s`},
	{"~/.m2/settings.xml", `^\s*<url>`},
}

var indexVariables = []string{"UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"}

// Registries lists, as host:port, where the owner's package managers say that they fetch packages from.
// It trusts nothing that a member can write. One that is missing, or fails, adds nothing.
// private is a folder that no member can write.
func Registries(ctx context.Context, env []string, checkout, private string) []string {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	env = proc.Setenv(env, "GOTOOLCHAIN=local", "COREPACK_ENABLE_NETWORK=0", "npm_config_update_notifier=false")
	empty := filepath.Join(private, "no-packages")
	defer os.RemoveAll(empty)
	env = proc.Unsetenv(env, "NO_PROXY", "no_proxy") // or Cargo might connect after all
	questions := append(slices.Clone(registryQuestions), mavenQuestion(empty))
	answers := make([][]string, len(questions))
	var asking sync.WaitGroup
	for i, question := range questions {
		asking.Go(func() { answers[i] = question.ask(ctx, env, checkout) })
	}
	asking.Wait()
	hosts := slices.Concat(answers...)
	for _, s := range registrySettings {
		file := locate(s.file, env)
		if strings.HasPrefix(s.file, ".") && checkout != "" {
			file = filepath.Join(checkout, s.file)
		}
		hosts = append(hosts, hostsIn(readSmall(file), s.lines)...)
	}
	for _, name := range indexVariables {
		hosts = append(hosts, hostsIn(proc.Getenv(env, name), "")...)
	}
	hosts = append(hosts, cargoDownloads(env, hosts)...)
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

func (q registryQuestion) ask(ctx context.Context, env []string, checkout string) []string {
	if _, missing := proc.Find(q.argv[0], "", env); missing != nil {
		return nil
	}
	var output strings.Builder
	command := proc.Command{Argv: q.argv, Dir: "/", Env: env, Stdout: &output}
	if q.inCheckout {
		command.Dir = cmp.Or(checkout, "/")
	}
	if q.fails {
		command.Stderr = &output
	}
	exit, err := command.Run(ctx)
	if err != nil || exit.Code != 0 && !q.fails {
		return nil
	}
	return hostsIn(output.String(), q.lines)
}

// cargoDownloads lists where the indexes among hosts keep their crates. Cargo has that in its cache, which a member
// can write, so only a host in the index's own domain counts.
func cargoDownloads(env, hosts []string) (found []string) {
	cargoHome := cmp.Or(locate("$CARGO_HOME", env), locate("~/.cargo", env))
	for _, index := range hosts {
		name, _, _ := strings.Cut(index, ":")
		_, domain, _ := strings.Cut(index, ".")
		files, _ := filepath.Glob(filepath.Join(cargoHome, "registry", "index", name+"-*", "config.json"))
		for _, file := range files {
			var config struct{ DL string }
			_ = json.Unmarshal([]byte(readSmall(file)), &config) // one that is spoilt names no host
			for _, host := range glob.HostsOf(config.DL) {
				if strings.Contains(domain, ".") && strings.HasSuffix(host, "."+domain) {
					found = append(found, host)
				}
			}
		}
	}
	return found
}

// hostsIn returns the servers of the URLs on those lines of text that match a pattern.
func hostsIn(text, lines string) (hosts []string) {
	counts, address := regexp.MustCompile(lines), regexp.MustCompile("https?://[^\\s\"'`<>(),|]+")
	for line := range strings.Lines(text) {
		if counts.MatchString(line) {
			hosts = append(hosts, glob.HostsOf(address.FindAllString(line, -1)...)...)
		}
	}
	return hosts
}
