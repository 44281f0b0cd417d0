package confine

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// Docker keeps its logins in the same file as the choice of its daemon.
const (
	dockerSettings      = "~/.docker/config.json"
	movedDockerSettings = "$DOCKER_CONFIG/config.json"
)

// dockerWithoutLogins makes a folder in temp with the owner's Docker settings, contexts and plugins, and no login.
// It returns the variable that names the folder, or nothing when those settings are not hidden.
func dockerWithoutLogins(env []string, sight Sight, temp string) ([]string, error) {
	file := locate(movedDockerSettings, env)
	if file == "" {
		file = locate(dockerSettings, env)
	}
	var settings map[string]json.RawMessage
	if !slices.Contains(sight.Hidden, resolve(file)) || json.Unmarshal([]byte(readSmall(file)), &settings) != nil {
		return nil, nil
	}
	for _, key := range []string{"auths", "credsStore", "credHelpers", "HttpHeaders"} {
		delete(settings, key)
	}
	data, err := json.Marshal(settings)
	dir := filepath.Join(temp, ".docker")
	err = errors.Join(err, os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "config.json"), data, 0o600))
	for _, name := range []string{"contexts", "cli-plugins"} {
		if owners := filepath.Join(filepath.Dir(file), name); exists(owners) {
			err = errors.Join(err, os.Symlink(owners, filepath.Join(dir, name)))
		}
	}
	return []string{"DOCKER_CONFIG=" + dir}, err
}
