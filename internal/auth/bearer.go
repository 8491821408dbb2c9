package auth

import (
	"context"
	"crypto/sha256"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	// verdictLife spares GitHub a question for each of a sync's thousands of requests.
	verdictLife = time.Minute
	maxVerdicts = 10_000
)

type verdict struct {
	user protocol.User
	err  error
	at   time.Time
}

// verdicts caches what GitHub said about bearer tokens, by their hash. When it is full it starts again.
type verdicts struct {
	asking singleflight.Group
	mu     sync.Mutex
	known  map[string]verdict
}

func (v *verdicts) get(key string) (verdict, bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	found, ok := v.known[key]
	return found, ok
}

func (v *verdicts) put(key string, found verdict) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.known == nil || len(v.known) >= maxVerdicts {
		v.known = map[string]verdict{}
	}
	v.known[key] = found
}

// ByBearer returns the user of a command that came with a GitHub token or the local key.
// mayAsk is called before GitHub is asked about a token that was not good before, and can forbid it.
func (s *Service) ByBearer(ctx context.Context, token string, mayAsk func() error) (*Caller, error) {
	if !s.cfg.Team && config.KeyMatches(token, s.cfg.LocalKey) {
		return &Caller{User: protocol.User{ID: protocol.OwnerID, Login: "owner"}}, nil
	}
	// Our own keys and JWTs are never sent to GitHub.
	if token == "" || strings.HasPrefix(token, config.LocalKeyPrefix) || strings.HasPrefix(token, "eyJ") {
		return nil, signedOut("This token is not valid here. Use a GitHub token, such as that of `gh auth token`.")
	}
	hash := sha256.Sum256([]byte(token))
	key := string(hash[:])
	found, known := s.verdicts.get(key)
	if !known || s.now().Sub(found.at) >= verdictLife {
		if !known || found.err != nil {
			if err := mayAsk(); err != nil {
				return nil, err
			}
		}
		answer, _, _ := s.verdicts.asking.Do(key, func() (any, error) {
			user, err := s.identify(context.WithoutCancel(ctx), token) // other requests wait for it too
			fresh := verdict{user: s.local(user), err: s.explain(user, err), at: s.now()}
			if err == nil || IsRefusal(fresh.err) {
				s.verdicts.put(key, fresh)
			}
			return fresh, nil
		})
		found = answer.(verdict)
	}
	return &Caller{User: found.user, bearer: token}, found.err
}
