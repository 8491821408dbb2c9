package config

import (
	"fmt"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"
)

// Dirs are the absolute paths of the folders that Hangar uses. None of them need exist yet.
type Dirs struct {
	// CopilotHome holds the CLI's sessions.
	CopilotHome string
	// Cache holds what can be deleted at any time, such as the index.
	Cache string
	// Data holds the disk bucket, the secret and a client's memory of its server.
	Data string
}

// LoadDirs finds the folders without touching the disk.
func LoadDirs(environ []string) (Dirs, error) {
	return parseEnviron(environ).dirs(runtime.GOOS)
}

func (e env) dirs(goos string) (Dirs, error) {
	var cache, data string
	switch goos {
	case "windows":
		local := e.absoluteOr("LOCALAPPDATA", "~/AppData/Local")
		cache, data = local+"/hangar/cache", local+"/hangar/data"
	case "darwin":
		cache = e.absoluteOr("XDG_CACHE_HOME", "~/Library/Caches") + "/hangar"
		data = e.absoluteOr("XDG_DATA_HOME", "~/Library/Application Support") + "/hangar"
	default:
		cache = e.absoluteOr("XDG_CACHE_HOME", "~/.cache") + "/hangar"
		data = e.absoluteOr("XDG_DATA_HOME", "~/.local/share") + "/hangar"
	}
	dirs := Dirs{CopilotHome: "~/.copilot", Cache: cache, Data: data}
	if dir := e.first("COPILOT_HOME", "COPILOT_CONFIG_DIR"); dir != "" {
		dirs.CopilotHome = dir
	}
	if dir := e.first("HANGAR_DATA_DIR"); dir != "" {
		dirs.Data = dir
	}
	for _, dir := range []*string{&dirs.CopilotHome, &dirs.Cache, &dirs.Data} {
		var err error
		if *dir, err = e.expand(*dir); err != nil {
			return Dirs{}, err
		}
	}
	return dirs, nil
}

// absoluteOr ignores a relative path, as the XDG specification asks.
func (e env) absoluteOr(name, fallback string) string {
	if dir := e.first(name); filepath.IsAbs(dir) {
		return dir
	}
	return fallback
}

// expand makes a path absolute. It resolves a leading ~, which no shell has done for a value in a .env file.
func (e env) expand(path string) (string, error) {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		home, err := e.home()
		if err != nil {
			return "", fmt.Errorf("cannot find %s because there is no home folder; set HOME: %w", path, err)
		}
		path = home + path[1:]
	}
	return filepath.Abs(path)
}

func (e env) home() (string, error) {
	name := "HOME"
	if runtime.GOOS == "windows" {
		name = "USERPROFILE"
	}
	if home := e.first(name); home != "" {
		return home, nil
	}
	// Service managers and function hosts often leave HOME out.
	current, err := user.Current()
	if err != nil {
		return "", err
	}
	return current.HomeDir, nil
}
