package install

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// Condition is what lies where the skill belongs.
type Condition string

// The conditions.
const (
	Missing  Condition = "missing"
	Current  Condition = "current"
	Outdated Condition = "outdated" // ours and unedited, but of another version or for another state folder
	Edited   Condition = "edited"   // ours, and changed since
	Foreign  Condition = "foreign"  // a different skill of the same name
)

// Ours reports whether the folder holds only what installing wrote, so that removing it loses nothing.
func (c Condition) Ours() bool { return c == Current || c == Outdated }

// SkillDirs are the folders that each get a copy. The shared one is first, because Claude Code's may be a link to it.
func (p Places) SkillDirs() []string {
	return []string{filepath.Join(p.Agents, "skills", "team"), filepath.Join(p.Claude, "skills", "team")}
}

// Skill says whether dir has the skill that this binary would install. It changes nothing.
func (p Places) Skill(dir string) (Condition, error) {
	if !exists(dir) {
		return Missing, nil
	}
	skill, err := p.skillFiles()
	if err != nil {
		return "", err
	}
	return skill.compare(os.DirFS(dir)), nil
}

// InstallSkill makes dir a current copy. If anything of the user's was there, backup is where it went.
func (p Places) InstallSkill(dir string) (backup string, err error) {
	found, err := p.Skill(dir)
	if err != nil || found == Current {
		return "", err
	}
	skill, err := p.skillFiles()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return "", err
	}
	// Written aside first, so that a full disk leaves the earlier skill in place. It lies a level
	// down, where no agent looks for a skill.
	stage, err := os.MkdirTemp(filepath.Dir(dir), ".team-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(stage)
	fresh := filepath.Join(stage, "new")
	if err := skill.write(fresh); err != nil {
		return "", err
	}
	if found.Ours() {
		err = os.Rename(dir, filepath.Join(stage, "old"))
	} else if found != Missing {
		backup, err = p.keep(dir)
	}
	if err != nil {
		return "", err
	}
	return backup, os.Rename(fresh, dir)
}

// RemoveSkill removes dir if it is ours and unedited, and returns what it found.
func (p Places) RemoveSkill(dir string) (Condition, error) {
	found, err := p.Skill(dir)
	if err != nil || !found.Ours() {
		return found, err
	}
	return found, os.RemoveAll(dir)
}

// keep moves the skill at dir to the backups.
func (p Places) keep(dir string) (string, error) {
	backup, err := p.backupPath("team-skill")
	if err == nil {
		err = move(dir, backup)
	}
	if err != nil {
		return "", fmt.Errorf("keep the earlier %s: %w", dir, err)
	}
	return backup, nil
}

// move works across file systems. A link stays a link to the same place, and its target is left alone.
func move(from, to string) error {
	if target, err := os.Readlink(from); err == nil {
		if resolved, err := filepath.EvalSymlinks(from); err == nil {
			target = resolved
		}
		if err := os.Symlink(target, to); err != nil {
			return err
		}
		return os.Remove(from)
	}
	if err := os.Rename(from, to); !errors.Is(err, syscall.EXDEV) {
		return err
	}
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		return err
	}
	return os.RemoveAll(from)
}
