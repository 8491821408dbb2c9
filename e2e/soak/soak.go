//go:build linux

// Package soak has users chat, approve and sync on the cloud's shape while its parts fail, and checks after
// every failure that nothing is lost, repeated or left behind. docs/development.md says how to run it.
package soak

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hangar-project/hangar/e2e/cloud"
	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/rig"
)

const (
	operatorKey   = "the operator key of the soak"
	tokenLifetime = 8 * time.Hour
	// chatRounds is how long a user stays with one session.
	chatRounds = 6
)

// Options size a run.
type Options struct {
	// Seed decides the faults, their order and lengths, and the prompts. The scheduler decides what they hit.
	Seed uint64
	// Sockets and Kills are the least numbers of socket faults and of killed processes.
	// Outages is how often each other fault comes.
	Sockets, Kills, Outages int
	// Losses is how often the worker dies with its disk. Each waits out a lease.
	Losses int
	// Only chooses among the faults other than the sockets', by name.
	Only *regexp.Regexp
	// Patience bounds a round.
	Patience time.Duration
	// Hangar is the worker's program, if it is not to be built from the working tree.
	Hangar string
}

type soak struct {
	t     rig.T
	cloud *cloud.Cloud
	dice  *rand.Rand
	users []*user
	tabs  sync.WaitGroup
	// round ends when patience with the current one has run out.
	round    context.Context
	mischief atomic.Pointer[mischief]
	workers  []*rig.Process
	// doomed are the processes that must not outlive a kill.
	doomed []*process.Process
	// These are the worker's footprint and the two instances'.
	first, last [3]footprint

	mu     sync.Mutex
	counts map[string]int
}

// Run runs one round for each fault, and logs what it counted.
func Run(t rig.T, o Options) {
	s := &soak{t: t, dice: rand.New(rand.NewPCG(o.Seed, 0)), counts: map[string]int{}}
	s.cloud = cloud.AzureWith(t, cloud.Options{
		Env: []string{
			"GITHUB_CLIENT_SECRET=" + fakehub.ClientSecret, "HANGAR_OPERATOR_KEY=" + operatorKey, "SESSION_POOL_TTL_MS=500",
			// Dead sockets pile up within a round, and must not push out the living.
			"MAX_SESSIONS_PER_USER=50",
		},
		Hangar: o.Hangar, Storage: s.beforeStorage, Disk: func(dir string) { smallDisk(t, dir) },
	})
	s.workers = append(s.workers, s.cloud.Worker())
	s.cloud.Hub.ExpireTokens(tokenLifetime)
	s.users = []*user{s.newUser("alice"), s.newUser("bob")}
	t.Cleanup(s.tabs.Wait)
	defer s.report(o, time.Now())

	faults := s.plan(o)
	require.NotEmpty(t, faults, "no fault has such a name")
	s.play(o, fault{name: "no fault", apply: func(*soak, time.Duration) {}}, 0)
	for i, f := range faults {
		if i%chatRounds == chatRounds/2 {
			s.users[i/chatRounds%len(s.users)].newChat()
		}
		s.play(o, f, (o.Sockets+len(faults)-1)/len(faults))
	}
	require.Zero(t, s.cloud.Worker().Stop())
	for _, worker := range s.workers {
		require.NotRegexp(t, `DATA RACE|panic`, worker.Output())
	}
}

// play has every user at work while one fault and some socket faults happen, and then checks everything.
func (s *soak) play(o Options, f fault, sockets int) {
	began := time.Now()
	ctx, cancel := context.WithTimeout(s.t.Context(), o.Patience)
	defer cancel()
	s.round = ctx
	var work errgroup.Group
	for _, u := range s.users {
		work.Go(func() error { return u.talk(ctx) })
		work.Go(func() error {
			_ = u.push() // The fault may hit it, and then the check pushes again.
			return nil
		})
	}
	for i := range 2 * len(s.users) {
		dice, v := rand.New(rand.NewPCG(s.dice.Uint64(), 0)), s.users[i/2].viewers[i%2]
		work.Go(func() error { return s.disturb(v, dice, (sockets+i)/(2*len(s.users))) })
	}
	time.Sleep(between(s.dice, 0, 600))
	f.apply(s, between(s.dice, 300, 1200))
	require.NoError(s.t, work.Wait(), "during: %s", f.name)

	for _, u := range s.users {
		for _, v := range u.viewers {
			v.link.heal()
		}
		work.Go(func() error { return u.verify(ctx) })
	}
	require.NoError(s.t, work.Wait(), "after: %s", f.name)
	require.NoError(s.t, await(ctx, s.verifyLeaks), "after: %s", f.name)
	s.count(f.name)
	s.count("rounds checked")
	s.t.Logf("%-32s %5.1f s  %v", f.name, time.Since(began).Seconds(), s.last)
}

// disturb breaks a viewer's socket several times, each time once it has caught up.
func (s *soak) disturb(v *viewer, dice *rand.Rand, times int) error {
	for range times {
		pause(s.round, between(dice, 10, 200))
		if err := await(s.round, func() error { _, err := v.look(); return err }); err != nil {
			return fmt.Errorf("a viewer never came back: %w", err)
		}
		fault := socketFaults[dice.IntN(len(socketFaults))]
		v.link.inject(fault, between(dice, 10, 150))
		s.count(fault.name)
		s.count("socket faults in all")
	}
	return nil
}

func (s *soak) count(what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[what]++
}

func (s *soak) report(o Options, began time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var text strings.Builder
	for _, what := range slices.Sorted(maps.Keys(s.counts)) {
		fmt.Fprintf(&text, "\n%6d %s", s.counts[what], what)
	}
	s.t.Logf("Seed %d, %s:%s", o.Seed, time.Since(began).Round(time.Second), &text)
}
