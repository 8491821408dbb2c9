package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	loadViewers = 4
	tokenGap    = 20 * time.Millisecond
	turnTokens  = 1500
	turnLength  = turnTokens * tokenGap
	// pingGap keeps each user's pings well within the limit on requests.
	pingGap = time.Second
)

// load returns a group in which every user's model streams turn after turn, to several sockets each.
// It runs once, for as long as -hold says.
func load(users int) func(*bench) {
	return func(b *bench) {
		if os.Geteuid() != 0 {
			b.Logf("The load is left out: team mode needs root.")
			return
		}
		s, talks := b.loadedTeam(users, max(2, int(b.hold/turnLength)))
		length := time.Duration(talks[0].turns) * turnLength
		ctx, cancel := context.WithTimeout(b.Context(), 3*length+rig.Patience)
		defer cancel()
		work, ctx := errgroup.WithContext(ctx)
		cpu, runtimes := cpuSeconds(b, s.Pid()), runtimeSeconds(s)
		var memory [4]float64
		elapsed := timed(func() {
			for i, t := range talks {
				t.start(ctx, work, turnLength*time.Duration(i)/time.Duration(users))
			}
			memory = memoryOver(ctx, b, s.Pid(), length)
			require.NoError(b, work.Wait())
		})
		cpu, runtimes = cpuSeconds(b, s.Pid())-cpu, runtimeSeconds(s)-runtimes

		var delays, pings []float32
		for _, t := range talks {
			delays, pings = append(delays, slices.Concat(t.delays[:]...)...), append(pings, t.pings...)
		}
		slices.Sort(delays)
		slices.Sort(pings)
		tokens := float64(len(delays) / loadViewers)
		// The users start one after another, over the length of a turn, and stop so too.
		rate := tokens / (elapsed/1000 - turnLength.Seconds())
		b.Logf("All %d tokens reached their sockets, in order. The models streamed %.0f a second, pauses between turns included.", len(delays), rate)
		b.Logf("The server's memory in MB, by quarter: %.0f", memory)
		name := fmt.Sprintf("%d users, %d sockets: the worker's delay, p99 at most", users, users*loadViewers)
		b.report(row{name: name, unit: "ms", figure: workerDelay(b, s, .99), target: 50})
		b.report(row{name: "The same: a ping's round trip, p99", unit: "ms", figure: float64(pings[len(pings)*99/100])})
		b.report(row{name: "The same: model to client, runtime included, p99", unit: "ms", figure: float64(delays[len(delays)*99/100])})
		b.report(row{name: "The same: model to client, median", unit: "ms", figure: float64(delays[len(delays)/2])})
		b.report(row{name: "The same: the runtimes' processor time for a token", unit: "µs", figure: runtimes * 1e6 / tokens})
		b.report(row{name: "The same: the server's processor time for a token", unit: "µs", figure: cpu * 1e6 / tokens})
		b.report(row{name: "The same: the server's memory (PSS)", unit: "MB", figure: memory[3]})
		b.report(row{name: "The same: its growth in the last quarter", unit: "%", figure: max(0, 100*(memory[3]/memory[2]-1)), target: 10})
	}
}

// talk is one user's part in the load.
type talk struct {
	turns   int
	session string
	// A viewer would count its wait for a reply, so requests have a socket of their own.
	sender  *tabs.Tab
	viewers [loadViewers]*tabs.Tab
	// These are in milliseconds: how long each token was on its way, and each ping's round trip.
	delays [loadViewers][]float32
	pings  []float32
}

// loadedTeam starts a server, with a running session and open sockets for each user.
func (b *bench) loadedTeam(users, turns int) (*server, []*talk) {
	logins := make([]string, users)
	for i := range logins {
		logins[i] = fmt.Sprint("user", i)
	}
	m := b.machine()
	m.Setenv("HANGAR_TEAM=true", "GITHUB_CLIENT_ID="+fakehub.ClientID, "ALLOWED_GITHUB_USERS="+strings.Join(logins, ","),
		"HANGAR_OPERATOR_KEY="+operatorKey)
	s := b.serve(hangarApp, m)
	talks := make([]*talk, users)
	for i, login := range logins {
		connect := func() *tabs.Tab { return tabs.Connect(b, tabs.Client(s.url, "gho_"+login)) }
		first := connect().NewChat(protocol.Options{})
		first.Ask("<<say ready>>")
		first.Conn.Close()
		talks[i] = &talk{turns: turns, session: first.Session.ID, sender: connect()}
		for v := range loadViewers {
			talks[i].viewers[v] = connect().Open(first.Session.ID)
		}
	}
	return s, talks
}

func (t *talk) start(ctx context.Context, work *errgroup.Group, wait time.Duration) {
	begun := make(chan struct{}, t.turns*loadViewers)
	for v, tab := range t.viewers {
		work.Go(func() (err error) {
			t.delays[v], err = follow(ctx, tab, t.turns, begun)
			return err
		})
	}
	work.Go(func() error { return t.converse(ctx, wait, begun) })
}

// converse keeps one prompt queued behind the turn that all viewers have seen begin, and pings meanwhile.
func (t *talk) converse(ctx context.Context, wait time.Duration, begun <-chan struct{}) (err error) {
	prompt := func() error {
		text := fmt.Sprintf("<<stamps %d %d>>", turnTokens, tokenGap.Milliseconds())
		return t.sender.Conn.Call(ctx, protocol.OpPrompt, protocol.PromptArgs{Session: t.session, Prompt: protocol.Prompt{ID: rand.Text(), Text: text}}, nil)
	}
	time.Sleep(wait)
	err = prompt()
	for seen := 0; seen < t.turns*loadViewers && err == nil; {
		select {
		case <-begun:
			if seen++; seen%loadViewers == 0 && seen < t.turns*loadViewers {
				err = prompt()
			}
		case <-time.After(pingGap):
			t.pings = append(t.pings, float32(timed(func() { err = t.sender.Conn.Call(ctx, protocol.OpPing, protocol.PingArgs{}, nil) })))
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return err
}

// follow reads every token of the coming turns, and returns how many milliseconds each was on its way.
func follow(ctx context.Context, tab *tabs.Tab, turns int, begun chan<- struct{}) (delays []float32, err error) {
	read := map[string]int{tab.Last().ID: len(tab.Last().Text)}
	for len(delays) < turns*turnTokens {
		message, err := tab.Conn.Next(ctx)
		if err != nil {
			return nil, fmt.Errorf("after %d tokens, with the problem %s: %w", len(delays), fmt.Sprint(tab.Session.Problem), err)
		}
		if message.Update == nil {
			continue
		}
		now := time.Now().UnixMicro()
		tab.Apply(message.Update)
		for _, item := range tab.Items[max(0, len(tab.Items)-4):] {
			if item.Kind != protocol.KindAssistant {
				continue
			}
			for token := range strings.FieldsSeq(item.Text[min(read[item.ID], len(item.Text)):]) {
				stamp, inOrder := strings.CutPrefix(token, strconv.Itoa(len(delays)%turnTokens)+"@")
				sent, err := strconv.ParseInt(stamp, 10, 64)
				if !inOrder || err != nil {
					return nil, fmt.Errorf("token %d is %q, in %+v", len(delays), token, item)
				}
				if delays = append(delays, float32(now-sent)/1000); len(delays)%turnTokens == 1 {
					begun <- struct{}{}
				}
			}
			read[item.ID] = len(item.Text)
		}
	}
	return delays, nil
}
