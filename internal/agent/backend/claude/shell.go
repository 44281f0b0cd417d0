package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agent-team/internal/proc"
	"agent-team/internal/sanitize"
)

// envFile names a script that the CLI runs before each command, after the shell's startup files.
const envFile = "CLAUDE_ENV_FILE"

// searchVariables decide which programs and whose code a command finds. The rest of the environment is not restored:
// the CLI puts the script on a command line, where any user could read a key, and it changes some variables itself.
var searchVariables = []string{
	"PATH",
	"VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONHOME", "PYTHONPATH", "PYENV_VERSION", "UV_PROJECT_ENVIRONMENT",
	"NODE_PATH", "PNPM_HOME",
	"GOROOT", "GOPATH", "GOWORK",
	"CARGO_HOME", "CARGO_TARGET_DIR", "RUSTUP_TOOLCHAIN",
	"JAVA_HOME", "CLASSPATH",
	"GEM_HOME", "GEM_PATH", "RUBYLIB", "PERL5LIB",
}

// restoreSearch writes a script in dir that gives searchVariables their values from env, and returns the variable
// that makes the CLI run it. The CLI cannot be kept from reading startup files: it takes a snapshot of them or, where
// confinement denies it the file for that, starts a login shell for each command.
func restoreSearch(dir string, env []string) (variable string, err error) {
	var script strings.Builder
	if own := proc.Getenv(env, envFile); own != "" {
		text, _ := os.ReadFile(own) // the CLI also goes on without a file that it cannot read
		fmt.Fprintf(&script, "%s\n", text)
	}
	for _, name := range searchVariables {
		value := proc.Getenv(env, name)
		if value == "" {
			fmt.Fprintf(&script, "unset %s\n", name)
		} else {
			fmt.Fprintf(&script, "export %s=%s\n", name, sanitize.ShellWord(value))
		}
	}
	path := filepath.Join(dir, "env.sh")
	return envFile + "=" + path, os.WriteFile(path, []byte(script.String()), 0o600)
}
