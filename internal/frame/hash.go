package frame

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Shards is the number of parts in a catalog.
const Shards = 64

// Hash returns the hash of data as sync writes it.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// ValidHash reports whether Hash could have returned s.
func ValidHash(s string) bool {
	return len(s) == 2*sha256.Size && strings.Trim(s, "0123456789abcdef") == ""
}

// Shard returns the part of the catalog that a session is in. Clients batch by it, so that a large
// commit touches few parts.
func Shard(id string) int { return int(sha256.Sum256([]byte(id))[0]) % Shards }
