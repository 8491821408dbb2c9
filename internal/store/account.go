package store

import (
	"context"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
)

const accountName = "account.json"

// Account is one record, so that opening the page or renewing a grant costs one read.
type Account struct {
	// ID is random, and empty if there is no account. An account made after a deletion has another.
	ID    string `json:"id"`
	Login string `json:"login"`
	// Epoch is random. Changing it ends every grant and ticket.
	Epoch    string            `json:"epoch"`
	Devices  []Device          `json:"devices"`
	Settings protocol.Settings `json:"settings"`
	GitHub   GitHubLogin       `json:"github"`
	// Setup is without the values of its secrets, which are sealed in Secrets.
	Setup   protocol.Setup `json:"setup"`
	Secrets string         `json:"secrets"`
}

// Device is a signed-in browser.
type Device struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	SignedIn  time.Time `json:"signedIn"`
	ViaGitHub bool      `json:"viaGitHub"`
	// Push is here so that it ends with signing out. It is of no use without the server's sealed key.
	Push protocol.PushSubscription `json:"push,omitzero"`
}

// GitHubLogin is the user's GitHub token and what is known about it. The zero value means none.
type GitHubLogin struct {
	Sealed string `json:"sealed"`
	// Borrowed marks a token that came from a command, and not from a sign-in.
	Borrowed bool `json:"borrowed"`
	// Attached marks an account that a signed-in owner connected, which need not be able to sign in itself.
	Attached bool `json:"attached"`
	// Checked is when GitHub last confirmed that the user may enter, under the access rules named by Rules.
	Checked time.Time `json:"checked"`
	Rules   string    `json:"rules"`
	// RefreshingUntil is the end of one instance's sole right to refresh the token.
	RefreshingUntil time.Time `json:"refreshingUntil"`
	// AwaitedUntil is how long a refresh token that GitHub refuses may have a successor that is not stored yet.
	AwaitedUntil time.Time `json:"awaitedUntil,omitzero"`
}

// Account returns the user's account, or the zero Account.
func (u *User) Account(ctx context.Context) (Account, error) {
	account, _, err := read[Account](ctx, u.bucket, u.prefix+accountName)
	return account, err
}

// UpdateAccount applies change, which must be safe to repeat, and returns the result.
func (u *User) UpdateAccount(ctx context.Context, change func(*Account) error) (Account, error) {
	return update(ctx, u.bucket, u.prefix+accountName, change)
}
