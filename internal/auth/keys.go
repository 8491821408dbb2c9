package auth

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// The audiences keep one kind of token from passing as another.
const (
	kindCookie = "cookie"
	kindLink   = "link"
	kindTicket = "ticket"
	kindGrant  = "grant"
)

type claims struct {
	jwt.RegisteredClaims
	User   int64  `json:"uid"`
	Device string `json:"dev,omitempty"`
	Epoch  string `json:"epo,omitempty"`
	// Account is in a grant, and Worker in a ticket.
	Account string `json:"acc,omitempty"`
	Worker  string `json:"wrk,omitempty"`
	// Unstored is a sealed GitHub token that was new when the grant was made, and that storage had not taken.
	Unstored string `json:"tok,omitempty"`
}

// Keys signs and seals with the current secret, and accepts what the previous ones made.
type Keys struct {
	signing []jwt.VerificationKey
	sealing []cipher.AEAD
	// Names holds a short public name for each secret, the current one first.
	Names []string
	now   func() time.Time
}

func newKeys(secrets []string, now func() time.Time) (*Keys, error) {
	k := &Keys{now: now}
	for _, secret := range secrets {
		material, err := hkdf.Key(sha256.New, []byte(secret), nil, "hangar keys 1", 32+32+4)
		if err != nil {
			return nil, err
		}
		block, err := aes.NewCipher(material[32:64])
		if err != nil {
			return nil, err
		}
		aead, err := cipher.NewGCMWithRandomNonce(block)
		if err != nil {
			return nil, err
		}
		k.signing = append(k.signing, material[:32])
		k.sealing = append(k.sealing, aead)
		k.Names = append(k.Names, hex.EncodeToString(material[64:]))
	}
	return k, nil
}

func (k *Keys) sign(kind string, c claims, life time.Duration) string {
	c.ID, c.Audience, c.ExpiresAt = rand.Text(), jwt.ClaimStrings{kind}, jwt.NewNumericDate(k.now().Add(life))
	token, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, c).SignedString(k.signing[0]) // HMAC takes any key
	return token
}

func (k *Keys) verify(kind, token string) (c claims, ok bool) {
	_, err := jwt.ParseWithClaims(token, &c,
		func(*jwt.Token) (any, error) { return jwt.VerificationKeySet{Keys: k.signing}, nil },
		jwt.WithValidMethods([]string{"HS256"}), jwt.WithAudience(kind), jwt.WithExpirationRequired(), jwt.WithTimeFunc(k.now))
	return c, err == nil
}

// Seal encrypts a struct of plain fields. Only Open with the same purpose reads it.
func (k *Keys) Seal(purpose string, value any) string {
	plain, _ := json.Marshal(value) // plain fields always encode
	return base64.RawURLEncoding.EncodeToString(k.sealing[0].Seal(nil, nil, plain, []byte(purpose)))
}

// Open decrypts into value. old reports that a previous secret sealed it.
func (k *Keys) Open(purpose, sealed string, value any) (ok, old bool) {
	raw, err := base64.RawURLEncoding.DecodeString(sealed)
	if err != nil {
		return false, false
	}
	for i, aead := range k.sealing {
		if plain, err := aead.Open(nil, nil, raw, []byte(purpose)); err == nil {
			return json.Unmarshal(plain, value) == nil, i > 0
		}
	}
	return false, false
}
