// Package push sends Web Push messages (RFC 8030, 8291 and 8292).
package push

import (
	"cmp"
	"context"
	"crypto/ecdh"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	webpush "github.com/SherClockHolmes/webpush-go"

	"github.com/hangar-project/hangar/internal/egress"
	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	timeout = 10 * time.Second
	// keptFor is how long a push service holds a message for a device that is off.
	keptFor = 12 * time.Hour
	// recordSize is what every message is padded to, so that its length says nothing.
	recordSize       = 2048
	maxEndpointBytes = 2048
	projectPage      = "https://github.com/hangar-project/hangar"
)

// ErrGone means that the subscription has ended, and will never work again.
var ErrGone = errors.New("the subscription has ended")

// Identity is the key pair by which push services know a server. A subscription works with one only.
type Identity struct {
	Public  string `json:"public"`
	Private string `json:"private"`
}

// NewIdentity makes a key pair.
func NewIdentity() (id Identity, err error) {
	id.Private, id.Public, err = webpush.GenerateVAPIDKeys()
	return id, err
}

// Sender is safe for many goroutines.
type Sender struct {
	client     *http.Client
	allowLocal bool
	// contact tells a push service whom to ask about this server.
	contact string
}

// NewSender returns the sender of the server at baseURL. Browsers name their own endpoints, hence the guard.
func NewSender(guard egress.Guard, baseURL string) *Sender {
	s := &Sender{client: guard.Client(), allowLocal: guard.AllowLocal, contact: projectPage}
	if strings.HasPrefix(baseURL, "https:") {
		s.contact = baseURL
	}
	return s
}

// Check refuses a subscription that no message could be sent to.
func (s *Sender) Check(to protocol.PushSubscription) error {
	endpoint, err := url.Parse(to.Endpoint)
	if err != nil || len(to.Endpoint) > maxEndpointBytes || endpoint.Hostname() == "" ||
		endpoint.Scheme != "https" && (endpoint.Scheme != "http" || !s.allowLocal) {
		return protocol.Errorf(protocol.CodeInvalid, "A push endpoint must be an https address of at most %d bytes.", maxEndpointBytes)
	}
	decode := func(key string) []byte {
		raw, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(key, "="))
		if err != nil {
			return nil
		}
		return raw
	}
	if _, err := ecdh.P256().NewPublicKey(decode(to.Keys.P256dh)); err != nil || len(decode(to.Keys.Auth)) != 16 {
		return protocol.Errorf(protocol.CodeInvalid, "A subscription needs a P-256 key as p256dh and 16 bytes as auth, both in base64url.")
	}
	return nil
}

// Send encrypts a message for one browser and hands it to that browser's push service. Its errors leave out the
// endpoint's path, which is a credential.
func (s *Sender) Send(ctx context.Context, from Identity, to protocol.PushSubscription, message protocol.PushMessage) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	payload, err := json.Marshal(message)
	if err != nil {
		return err
	}
	// A device that was off gets only a session's last message. The service does not learn the session's id.
	topic := sha256.Sum256([]byte(to.Keys.Auth + message.Path))
	res, err := webpush.SendNotificationWithContext(ctx, payload,
		&webpush.Subscription{Endpoint: to.Endpoint, Keys: webpush.Keys{P256dh: to.Keys.P256dh, Auth: to.Keys.Auth}},
		&webpush.Options{
			HTTPClient: s.client, Subscriber: s.contact, VAPIDPublicKey: from.Public, VAPIDPrivateKey: from.Private,
			RecordSize: recordSize, TTL: int(keptFor.Seconds()), Urgency: webpush.UrgencyHigh,
			Topic: base64.RawURLEncoding.EncodeToString(topic[:24]),
		})
	if err != nil {
		return fmt.Errorf("the push service cannot be reached: %w", cmp.Or(errors.Unwrap(err), err))
	}
	defer res.Body.Close()
	switch {
	case res.StatusCode == http.StatusNotFound, res.StatusCode == http.StatusGone:
		return ErrGone
	case res.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("the push service answered %d", res.StatusCode)
	}
	return nil
}
