package library

import (
	"errors"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// Resolve returns the id of the one session on this disk whose id is, or starts with, prefix.
func (l *Library) Resolve(prefix string) (string, error) {
	ids, err := l.home.IDs()
	if err != nil {
		return "", err
	}
	return ResolveAmong(ids, prefix)
}

// ResolveAmong returns the one of some ids that is, or starts with, prefix.
func ResolveAmong(known []string, prefix string) (string, error) {
	if !home.ValidID(prefix) {
		return "", explained{protocol.Errorf(protocol.CodeInvalid, "%q is not a valid session id.", prefix), home.ErrNotFound}
	}
	if slices.Contains(known, prefix) {
		return prefix, nil
	}
	ids := union(slices.DeleteFunc(slices.Clone(known), func(id string) bool { return !startsID(id, prefix) }), nil)
	switch len(ids) {
	case 0:
		return "", notFound(prefix)
	case 1:
		return ids[0], nil
	}
	return "", protocol.Errorf(protocol.CodeInvalid, "%d sessions start with %q, among them %s and %s. Give more of the id.", len(ids), prefix, ids[0], ids[1])
}

func startsID(id, prefix string) bool {
	return len(id) >= len(prefix) && strings.EqualFold(id[:len(prefix)], prefix)
}

func (l *Library) open(id string) (*home.Session, error) {
	session, err := l.home.Open(id)
	if errors.Is(err, home.ErrNotFound) {
		return nil, notFound(id)
	}
	return session, err
}

// notFound is both a protocol.Error and home.ErrNotFound.
func notFound(id string) error {
	return explained{protocol.Errorf(protocol.CodeNotFound, "There is no session %q.", id), home.ErrNotFound}
}

// explained is an error in words for the user, which still is its cause.
type explained struct {
	message *protocol.Error
	cause   error
}

func (e explained) Error() string   { return e.message.Message }
func (e explained) Unwrap() []error { return []error{e.message, e.cause} }
