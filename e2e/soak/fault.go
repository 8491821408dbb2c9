//go:build linux

package soak

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/internal/protocol"
)

// fault breaks something for a time, and has mended it when it returns.
type fault struct {
	name  string
	apply func(s *soak, length time.Duration)
}

// plan returns the faults of a run in their order. Those that replace the worker come last, so that until
// then its leaks add up.
func (s *soak) plan(o Options) []fault {
	var gentle, harsh []fault
	for range (o.Kills + 2) / 3 {
		gentle = append(gentle, fault{"runtime killed", (*soak).killRuntime}, fault{"function instance killed", (*soak).killInstance})
		harsh = append(harsh, fault{"worker killed", (*soak).killWorker})
	}
	for range o.Outages {
		gentle = append(gentle,
			fault{"storage slow", storage(slowly)},
			fault{"storage failing", storage(refusing(http.StatusInternalServerError))},
			fault{"storage answering 429", storage(refusing(http.StatusTooManyRequests))},
			fault{"storage losing its replies", storage(losingReplies)},
			fault{"GitHub slow", (*soak).slowGitHub},
			fault{"GitHub failing", github(http.StatusBadGateway)},
			fault{"GitHub answering 429", github(http.StatusTooManyRequests)},
			fault{"tokens expired", func(s *soak, _ time.Duration) { s.cloud.Hub.Advance(tokenLifetime + time.Minute) }},
			fault{"storage failing after a refresh", (*soak).failAfterRefresh},
			fault{"disk full", (*soak).fillDisk},
		)
		harsh = append(harsh, fault{"workers overlapped", (*soak).deploy})
	}
	for range o.Losses {
		harsh = append(harsh, fault{"worker lost with its disk", (*soak).loseWorker})
	}
	for _, faults := range [][]fault{gentle, harsh} {
		s.dice.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	}
	return slices.DeleteFunc(append(gentle, harsh...), func(f fault) bool { return !o.Only.MatchString(f.name) })
}

func (s *soak) killWorker(time.Duration) {
	s.doomed = append(s.doomed, s.cloud.Worker().Tree()...)
	s.cloud.RestartWorker()
	s.workers = append(s.workers, s.cloud.Worker())
}

// loseWorker may take the last moments of a turn with it, but no acknowledged prompt.
func (s *soak) loseWorker(time.Duration) {
	s.doomed = append(s.doomed, s.cloud.Worker().Tree()...)
	s.cloud.Worker().Kill()
	for _, u := range s.users {
		for _, v := range u.viewers {
			require.NoError(s.t, await(s.round, v.offline))
		}
		u.chat().forgetWords()
	}
	s.cloud.StartReplica()
	s.workers = append(s.workers, s.cloud.Worker())
}

func (s *soak) deploy(overlap time.Duration) {
	old := s.cloud.StartReplica()
	s.workers = append(s.workers, s.cloud.Worker())
	// One tab of each user moves over at once, and the other stays for as long as it can.
	for _, u := range s.users {
		u.viewers[0].link.inject(socketFaults[0], 0)
	}
	time.Sleep(overlap)
	s.doomed = append(s.doomed, old.Tree()...)
	require.Zero(s.t, old.Stop())
}

func (s *soak) killInstance(time.Duration) { s.cloud.RestartInstance(s.dice.IntN(2)) }

func (s *soak) killRuntime(time.Duration) {
	var runtimes []*process.Process
	require.NoError(s.t, await(s.round, func() error {
		if runtimes = slices.DeleteFunc(s.cloud.Worker().Tree(), func(p *process.Process) bool {
			name, _ := p.Name()
			return name != "copilot-runtime" || !alive(p)
		}); len(runtimes) == 0 {
			return os.ErrNotExist
		}
		return nil
	}))
	family := runtimes[s.dice.IntN(len(runtimes)):][:1:1]
	for i := 0; i < len(family); i++ {
		children, _ := family[i].Children()
		family = append(family, children...)
	}
	s.doomed = append(s.doomed, family...)
	require.NoError(s.t, family[0].Kill())
}

// smallDisk gives a worker a disk that can be filled without harm to anything else.
func smallDisk(t rig.T, dir string) {
	require.NoError(t, os.MkdirAll(dir, 0o700))
	require.NoError(t, syscall.Mount("hangar-soak", dir, "tmpfs", 0, "size=1g,mode=0700"), "the soak needs root, to give users uids and the worker a disk")
	t.Cleanup(func() { require.NoError(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
}

func (s *soak) fillDisk(length time.Duration) {
	free := fill(s.t, s.cloud.WorkerData())
	time.Sleep(2 * length)
	free()
	// The runtime may never start a command that was allowed meanwhile, so the users do as the page says.
	for _, u := range s.users {
		require.NoError(s.t, await(s.round, func() error {
			err := u.viewers[0].call(s.round, protocol.OpStop, protocol.SessionArgs{Session: u.chat().id})
			if u.chat().draft() != nil {
				return nil // There may be nothing to stop.
			}
			return err
		}))
	}
}

// fill takes all the room on a small disk.
func fill(t rig.T, dir string) (free func()) {
	ballast, err := os.Create(filepath.Join(dir, "ballast"))
	require.NoError(t, err)
	defer ballast.Close()
	for size, step := int64(0), int64(64<<20); step >= 4096; {
		if syscall.Fallocate(int(ballast.Fd()), 0, size, step) == nil {
			size += step
		} else {
			step /= 2
		}
	}
	return func() { require.NoError(t, os.Remove(ballast.Name())) }
}

// mischief stands between the functions and storage.
type mischief func(w http.ResponseWriter, r *http.Request, storage http.Handler)

func (s *soak) beforeStorage(storage http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if m := s.mischief.Load(); m != nil {
			s.count("storage requests disturbed")
			(*m)(w, r, storage)
			return
		}
		storage.ServeHTTP(w, r)
	})
}

func storage(m mischief) func(*soak, time.Duration) {
	return func(s *soak, length time.Duration) {
		s.mischief.Store(&m)
		defer s.mischief.Store(nil)
		time.Sleep(length)
	}
}

func slowly(w http.ResponseWriter, r *http.Request, storage http.Handler) {
	time.Sleep(400 * time.Millisecond)
	storage.ServeHTTP(w, r)
}

func refusing(status int) mischief {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(status)
	}
}

// losingReplies lets every write happen, and tells nobody that it did.
func losingReplies(w http.ResponseWriter, r *http.Request, storage http.Handler) {
	if r.Method == http.MethodGet {
		storage.ServeHTTP(w, r)
		return
	}
	storage.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

// failAfterRefresh expires the tokens, and has storage fail from the moment at which GitHub replaces one, for
// longer than Azure's client tries again.
func (s *soak) failAfterRefresh(length time.Duration) {
	const path, retries = "/login/oauth/access_token", 4 * time.Second
	hub := s.cloud.Hub
	before := hub.Hits(path)
	s.mischief.Store(new(mischief(func(w http.ResponseWriter, r *http.Request, storage http.Handler) {
		if hub.Hits(path) == before {
			storage.ServeHTTP(w, r)
		} else {
			refusing(http.StatusInternalServerError)(w, r, storage)
		}
	})))
	defer s.mischief.Store(nil)
	hub.Advance(tokenLifetime + time.Minute)
	// A tab that connects has GitHub asked about its user's token.
	s.users[0].viewers[0].link.inject(socketFaults[0], 0)
	for hub.Hits(path) == before {
		require.True(s.t, pause(s.round, 10*time.Millisecond), "no token was refreshed")
	}
	time.Sleep(retries + length)
}

func (s *soak) slowGitHub(length time.Duration) {
	s.cloud.Hub.Delay(400 * time.Millisecond)
	defer s.cloud.Hub.Delay(0)
	time.Sleep(length)
}

func github(status int) func(*soak, time.Duration) {
	return func(s *soak, length time.Duration) {
		s.cloud.Hub.Outage(status)
		defer s.cloud.Hub.Outage(0)
		time.Sleep(length)
	}
}
