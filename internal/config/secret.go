package config

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

// LocalKeyPrefix starts every local key. No GitHub token starts with it.
const LocalKeyPrefix = "hangar_local_"

// EnsureSecret sets Secret from the data folder if SESSION_SECRET is unset, and generates it the first time.
func (s *Server) EnsureSecret() error {
	if s.Secret != "" {
		return nil
	}
	path := filepath.Join(s.Data, "secret")
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := generateSecret(path); err != nil {
			return fmt.Errorf("cannot create the secret; set HANGAR_DATA_DIR to a writable folder: %w", err)
		}
	}
	secret, err := readLine(path)
	if err != nil {
		return fmt.Errorf("cannot read the secret: %w", err)
	}
	if len(secret) < minSecretChars {
		return fmt.Errorf("the secret in %s is damaged; restore it, or delete it and sign in again", path)
	}
	s.Secret = secret
	return nil
}

// generateSecret holds a lock, so that two first starts end up with the same secret.
func generateSecret(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return writeLine(path, rand.Text()+rand.Text())
}

// PublishLocalKey lets the owner's commands on this machine in without a GitHub account. Call it after
// Listening, and call withdraw on the way out. The key is new at each start and its file is named after the
// port, so a client never offers it to another program, and a key that a crash left behind opens nothing.
func (s *Server) PublishLocalKey() (withdraw func(), err error) {
	path := localKeyPath(s.Data, strconv.Itoa(s.Port))
	withdraw = func() { _ = os.Remove(path) }
	if s.Team {
		withdraw()
		return withdraw, nil
	}
	s.LocalKey = LocalKeyPrefix + rand.Text()
	if err := writeLine(path, s.LocalKey); err != nil {
		return nil, fmt.Errorf("cannot write the local key; set HANGAR_DATA_DIR to a writable folder: %w", err)
	}
	return withdraw, nil
}

func localKeyPath(dataDir, port string) string {
	return filepath.Join(dataDir, "local-"+port+".key")
}

func readLine(path string) (string, error) {
	raw, err := os.ReadFile(path)
	return strings.TrimSpace(string(raw)), err
}

// writeLine replaces a file that only its owner may read. A reader sees the old line or the new one.
func writeLine(path, line string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(line + "\n")
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// KeyMatches compares a key in constant time. Nothing matches a key that is not configured.
func KeyMatches(given, configured string) bool {
	return configured != "" && subtle.ConstantTimeCompare([]byte(given), []byte(configured)) == 1
}
