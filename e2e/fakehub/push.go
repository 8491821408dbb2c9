package fakehub

import (
	"bytes"
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"

	"github.com/golang-jwt/jwt/v5"
)

// Subscription is what a browser's PushSubscription.toJSON gives.
type Subscription struct {
	Endpoint string            `json:"endpoint"`
	Keys     map[string]string `json:"keys"`
}

// subscriber is both a push service's record of a browser and that browser's keys, so it can read what arrives.
type subscriber struct {
	serverKey string
	key       *ecdh.PrivateKey
	auth      []byte
	// refusal is the status that messages get, if any.
	refusal  int
	messages []json.RawMessage
}

// Subscribe makes a Web Push subscription that takes messages signed with the given VAPID key only.
func (h *Hub) Subscribe(serverKey string) Subscription {
	key, _ := ecdh.P256().GenerateKey(rand.Reader) // the system's randomness does not fail
	s := &subscriber{serverKey: serverKey, key: key, auth: []byte(rand.Text()[:16]), messages: []json.RawMessage{}}
	endpoint, encode := h.URL+"/push/"+rand.Text(), base64.RawURLEncoding.EncodeToString
	h.mu.Lock()
	defer h.mu.Unlock()
	h.subscribers[endpoint] = s
	return Subscription{endpoint, map[string]string{"p256dh": encode(key.PublicKey().Bytes()), "auth": encode(s.auth)}}
}

// RefusePushes answers a subscription's messages with status. Zero takes them again.
func (h *Hub) RefusePushes(endpoint string, status int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.subscribers[endpoint].refusal = status
}

// Pushes returns a subscription's messages so far, decrypted.
func (h *Hub) Pushes(endpoint string) []json.RawMessage {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.subscribers[endpoint].messages)
}

func (h *Hub) takePush(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a part of one does not decrypt
	h.mu.Lock()
	defer h.mu.Unlock()
	s := cmp.Or(h.subscribers[h.URL+r.URL.Path], &subscriber{refusal: http.StatusNotFound})
	if s.refusal != 0 {
		refuse(w, s.refusal, http.StatusText(s.refusal))
		return
	}
	if err := s.checkSender(r.Header.Get("Authorization"), h.URL); err != nil {
		refuse(w, http.StatusForbidden, err.Error())
		return
	}
	message, err := s.decrypt(body)
	if err != nil || r.Header.Get("TTL") == "" || r.Header.Get("Content-Encoding") != "aes128gcm" {
		refuse(w, http.StatusBadRequest, "A message needs a TTL and one aes128gcm record.")
		return
	}
	s.messages = append(s.messages, message)
	w.WriteHeader(http.StatusCreated)
}

// checkSender follows RFC 8292.
func (s *subscriber) checkSender(authorization, origin string) error {
	token := bytes.TrimSuffix(bytes.TrimPrefix([]byte(authorization), []byte("vapid t=")), []byte(", k="+s.serverKey))
	_, err := jwt.Parse(string(token), func(*jwt.Token) (any, error) {
		point, _ := base64.RawURLEncoding.DecodeString(s.serverKey) // what is left of a bad one is no point
		return ecdsa.ParseUncompressedPublicKey(elliptic.P256(), point)
	}, jwt.WithValidMethods([]string{"ES256"}), jwt.WithAudience(origin), jwt.WithExpirationRequired())
	return err
}

// decrypt follows RFC 8291. The header has the salt, the record's size, and the sender's key after its length.
func (s *subscriber) decrypt(body []byte) ([]byte, error) {
	const saltEnd, keyStart, keyEnd, maxBytes = 16, 21, 86, 4096
	if len(body) < keyEnd || len(body) > maxBytes {
		return nil, errors.New("wrong length")
	}
	sender, err := ecdh.P256().NewPublicKey(body[keyStart:keyEnd])
	if err != nil {
		return nil, err
	}
	// With a valid key and these lengths, none of the steps can fail.
	shared, _ := s.key.ECDH(sender)
	secret, _ := hkdf.Key(sha256.New, shared, s.auth, "WebPush: info\x00"+string(s.key.PublicKey().Bytes())+string(sender.Bytes()), 32)
	key, _ := hkdf.Key(sha256.New, secret, body[:saltEnd], "Content-Encoding: aes128gcm\x00", 16)
	nonce, _ := hkdf.Key(sha256.New, secret, body[:saltEnd], "Content-Encoding: nonce\x00", 12)
	block, _ := aes.NewCipher(key)
	aead, _ := cipher.NewGCM(block)
	padded, err := aead.Open(nil, nonce, body[keyEnd:], nil)
	return bytes.TrimSuffix(bytes.TrimRight(padded, "\x00"), []byte{2}), err
}
