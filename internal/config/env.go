// Package config turns the environment into settings. It reads only the environ that it is given.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"

	"github.com/joho/godotenv"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// env holds variables by name. An empty value counts as unset, because that is how compose files and
// deployment templates pass on a variable that nobody set.
type env map[string]string

func parseEnviron(environ []string) env {
	e := make(env, len(environ))
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if runtime.GOOS == "windows" {
			name = strings.ToUpper(name)
		}
		e[name] = value
	}
	return e
}

// first returns the first of the named variables that is set, without the space around it.
func (e env) first(names ...string) string {
	for _, name := range names {
		if value := strings.TrimSpace(e[name]); value != "" {
			return value
		}
	}
	return ""
}

// addFile fills unset variables from a .env file, and reports whether there was one.
func (e env) addFile(path string) (bool, error) {
	// Python projects often name a virtual environment .env.
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || (err == nil && info.IsDir()) {
		return false, nil
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return false, err
	}
	raw, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	if err != nil {
		return false, fmt.Errorf("%s: %w", path, err)
	}
	// The parser would expand $NAME, and so silently shorten a secret that holds a dollar sign.
	const dollar = "\uE000"
	text := strings.NewReplacer("$", dollar, "\r\n", "\n", "\r", "\n").Replace(string(raw)) + "\n"
	values, ok := parseFile(text)
	if !ok {
		// The parser's own message quotes the rest of the file, secrets included.
		return false, fmt.Errorf("%s, line %d: expected NAME=value, with any quote closed", path, firstBadLine(text))
	}
	for name, value := range values {
		if e.first(name) == "" {
			e[name] = strings.ReplaceAll(value, dollar, "$")
		}
	}
	return true, nil
}

// parseFile also catches a line without '=', which the parser joins to the next line's name or leaves nameless.
func parseFile(text string) (map[string]string, bool) {
	values, err := godotenv.Unmarshal(text)
	for name := range values {
		if len(strings.Fields(name)) != 1 {
			return nil, false
		}
	}
	return values, err == nil
}

// firstBadLine finds where the statement that does not parse begins. A quoted value may span lines.
func firstBadLine(text string) int {
	start, number, statement := 1, 0, ""
	for line := range strings.Lines(text) {
		number++
		statement += line
		if _, ok := parseFile(statement); ok {
			start, statement = number+1, ""
		}
	}
	return start
}
