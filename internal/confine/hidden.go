package confine

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/proc"
)

// credentials are where programs keep the owner's keys, logins and history.
var credentials = []string{
	"~/.ssh", "~/.gnupg", "$GNUPGHOME", "~/.password-store", "~/.config/sops", "~/.config/op", "~/.vault-token",

	"~/.aws", "$AWS_SHARED_CREDENTIALS_FILE", "$AWS_WEB_IDENTITY_TOKEN_FILE", "~/.azure", "$AZURE_CONFIG_DIR",
	"~/.config/gcloud", "$CLOUDSDK_CONFIG", "$GOOGLE_APPLICATION_CREDENTIALS", "~/.boto", "~/.s3cfg", "~/.oci",
	"~/.config/doctl", "~/.config/hcloud", "~/.config/rclone", "~/.fly/config.yml", "~/.config/.wrangler",
	"~/.terraform.d/credentials.tfrc.json", "~/.pulumi/credentials.json", "~/.local/share/com.vercel.cli",
	"~/.kube", "$KUBECONFIG", dockerSettings, movedDockerSettings, "~/.config/containers/auth.json",
	"$XDG_RUNTIME_DIR/containers/auth.json",

	"~/.config/gh", "$GH_CONFIG_DIR", "~/.config/hub", "~/.config/glab-cli", "~/.config/github-copilot",
	"~/.git-credentials", "~/.config/git/credentials", "~/.gcm", "~/.netrc", "~/.pypirc", "~/.gem/credentials",

	"~/.local/share/keyrings", "~/.local/share/kwalletd", "~/.local/share/python_keyring", "~/Library/Keychains",

	"~/.mozilla", "~/.config/mozilla", "~/.thunderbird", "~/.config/google-chrome", "~/.config/chromium",
	"~/.config/BraveSoftware", "~/.config/microsoft-edge", "~/.config/vivaldi", "~/snap/firefox", "~/snap/chromium",
	"~/.var/app", "~/Library/Safari", "~/Library/Cookies", "~/Library/Application Support/Firefox",
	"~/Library/Application Support/Google/Chrome", "~/Library/Application Support/BraveSoftware",
	"~/Library/Application Support/Microsoft Edge",

	"$HISTFILE", "~/.bash_history", "~/.zsh_history", "~/.zhistory", "~/.zsh_sessions", "~/.local/share/fish/fish_history",
	"~/.local/share/atuin", "~/.python_history", "~/.node_repl_history", "~/.psql_history", "~/.mysql_history",
}

// Sight is what a command may read: all but what lies in Hidden, unless it lies in Shown too.
// Each path exists, and has no symbolic link in it.
type Sight struct {
	Hidden, Shown []string
	sealed        []string // may be read, and not written, though they lie in a cache

	// Writes is optional, and only for Inner. It hides, in the same way, what the outer confinement lets be written.
	Writes *Sight `json:",omitempty"`
}

// Sight returns what a command with this environment, from which nothing is withheld yet, may read.
func (p Policy) Sight(env []string) Sight { return p.sight(env, p.Grants(env)) }

// sight shows what may be written, since a command must be able to read what it makes there.
func (p Policy) sight(env, grants []string) Sight {
	if !p.KeepsSecrets {
		return Sight{}
	}
	shown := slices.Concat(grants, resolveAll(p.Readable, proc.Getenv(env, "HOME")))
	hidden := resolveAll(slices.Concat(p.Hidden, p.profilesWithSecrets(env)), proc.Getenv(env, "HOME"))
	for _, pattern := range slices.Concat(credentials, p.Logins) {
		for _, path := range filepath.SplitList(locate(pattern, env)) {
			hidden = append(hidden, withLinkedFiles(path, shown)...)
		}
	}
	hidden = slices.DeleteFunc(hidden, func(path string) bool { return under(path, shown) || !canHide(path, env) })
	slices.Sort(hidden)
	shown = append(shown, resolveAll(p.Own, proc.Getenv(env, "HOME"))...)
	shown = slices.DeleteFunc(shown, func(path string) bool { return !under(path, hidden) || !exists(path) })
	sealed := slices.DeleteFunc(virtualenvsOf(env), func(path string) bool {
		return under(path, resolveAll(p.Writable, proc.Getenv(env, "HOME")))
	})
	return Sight{Hidden: slices.Compact(hidden), Shown: shown, sealed: sealed}
}

// withLinkedFiles returns where the path really is and, for a folder, where its links lead, as to a folder of dotfiles.
func withLinkedFiles(path string, shown []string) []string {
	if !exists(path) || under(resolve(path), shown) {
		return nil
	}
	paths := []string{resolve(path)}
	entries, _ := os.ReadDir(path) // a file has none
	for _, entry := range entries {
		if entry.Type() == fs.ModeSymlink {
			paths = append(paths, resolve(filepath.Join(path, entry.Name())))
		}
	}
	return paths
}

// canHide leaves alone what every program needs, as when HISTFILE is /dev/null, and Nix's store, which anybody can read.
func canHide(path string, env []string) bool {
	isShared := under(path, []string{"/dev", "/nix/store"})
	return !isShared && exists(path) && !within(resolve(proc.Getenv(env, "HOME")), path)
}

// Allowed returns the fewest paths below which all may be read, for a system that can only allow.
// A file that is later put beside a hidden one is therefore hidden too.
func (s Sight) Allowed() []string { return append(s.allowedIn("/"), s.Shown...) }

func (s Sight) allowedIn(dir string) (allowed []string) {
	switch {
	case slices.Contains(s.Hidden, dir):
		return nil
	case holds(dir, s.Hidden) == "":
		return []string{dir}
	}
	for _, name := range s.namesIn(dir) {
		allowed = append(allowed, s.allowedIn(filepath.Join(dir, name))...)
	}
	return allowed
}

// namesIn lists a folder, and the way to each hidden path even where it cannot be listed.
// It leaves out links: what one leads to is allowed or not under its own name.
func (s Sight) namesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type() != fs.ModeSymlink {
			names = append(names, entry.Name())
		}
	}
	for _, path := range s.Hidden {
		rest, inside := strings.CutPrefix(path, strings.TrimSuffix(dir, "/")+"/")
		if name, _, _ := strings.Cut(rest, "/"); inside && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
