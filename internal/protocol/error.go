package protocol

import "fmt"

// Code lets a client act on an error without reading its words.
type Code string

// The codes of an Error.
const (
	CodeInvalid  Code = "invalid"
	CodeNotFound Code = "notFound"
	CodeConflict Code = "conflict"
	CodeLimit    Code = "limit"
	// CodeSignedOut means that a credential is missing, old or revoked.
	CodeSignedOut Code = "signedOut"
	// CodeForbidden means that signing in again as the same person will not help.
	CodeForbidden Code = "forbidden"
	// CodeDeleted tells a worker that the user deleted their data, so its own copy must go too.
	CodeDeleted Code = "deleted"
	// CodeNoModel means that there is no GitHub login and no other model provider.
	CodeNoModel Code = "noModel"
	// CodeNoDirectory means that the session's working directory is gone. OpConfigure chooses another.
	CodeNoDirectory Code = "noDirectory"
	// CodeUnavailable means that the same request may work later.
	CodeUnavailable Code = "unavailable"
	CodeInternal    Code = "internal"
)

// Error is a failure whose message is written for the user: what happened, and what to do next.
// It is also the body of every HTTP error.
type Error struct {
	Code    Code   `json:"code,omitempty"`
	Message string `json:"message"`
	// Revoked tells a worker that a renewal was refused because of the user, and not of the worker or a proxy.
	Revoked bool `json:"revoked,omitempty"`
}

// Errorf returns an Error with a formatted message.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }
