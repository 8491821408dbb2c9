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

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	loadUsers, loadViewers = 50, 4
	tokenGap               = 20 * time.Millisecond
	turnTokens             = 500
	turnLength             = turnTokens * tokenGap
)

// load has every user's model stream turn after turn, to several sockets each. It runs once, for as long as -hold says.
func load(b *bench) {
	if os.Geteuid() != 0 {
		b.Logf("The load is left out: team mode needs root.")
		return
	}
	logins := make([]string, loadUsers)
	for i := range logins {
		logins[i] = fmt.Sprint("user", i)
	}
	m := b.machine()
	m.Setenv("HANGAR_TEAM=true", "GITHUB_CLIENT_ID="+fakehub.ClientID, "ALLOWED_GITHUB_USERS="+strings.Join(logins, ","))
	s := b.serve(hangarApp, m)
	sessions := make([]string, len(logins))
	for i, login := range logins {
		tab := tabs.Connect(b, tabs.Client(s.url, "gho_"+login)).NewChat(protocol.Options{})
		tab.Ask("<<say ready>>")
		tab.Conn.Close()
		sessions[i] = tab.Session.ID
	}

	turns := max(2, int(b.hold/turnLength))
	length := time.Duration(turns) * turnLength
	ctx, cancel := context.WithTimeout(b.Context(), 2*length+rig.Patience)
	defer cancel()
	work, ctx := errgroup.WithContext(ctx)
	delays := make([][]float32, loadUsers*loadViewers)
	for i := range delays {
		tab := tabs.Connect(b, tabs.Client(s.url, "gho_"+logins[i/loadViewers])).Open(sessions[i/loadViewers])
		work.Go(func() (err error) {
			delays[i], err = follow(ctx, tab, turns)
			return err
		})
	}
	// A viewer would count its wait for a reply, so the prompts come on sockets of their own.
	var senders []*tabs.Tab
	for _, login := range logins {
		senders = append(senders, tabs.Connect(b, tabs.Client(s.url, "gho_"+login)))
	}
	for i, sender := range senders {
		work.Go(func() error { return converse(ctx, sender, sessions[i], turns, turnLength*time.Duration(i)/loadUsers) })
	}
	cpu := cpuSeconds(b, s.Pid())
	memory := memoryOver(ctx, b, s.Pid(), length)
	require.NoError(b, work.Wait())
	cpu = cpuSeconds(b, s.Pid()) - cpu

	all := slices.Concat(delays...)
	slices.Sort(all)
	b.Logf("All %d tokens reached their sockets, in order. The server's memory in MB, by quarter: %.0f", len(all), memory)
	b.report(row{name: "50 users, 200 sockets: model to socket, runtime included, p99", unit: "ms", figure: float64(all[len(all)*99/100]), target: 50})
	b.report(row{name: "The same: median", unit: "ms", figure: float64(all[len(all)/2])})
	b.report(row{name: "The same: the server's processor time for a token", unit: "µs", figure: cpu * 1e6 / float64(loadUsers*turns*turnTokens)})
	b.report(row{name: "The same: the server's memory (PSS)", unit: "MB", figure: memory[3]})
	b.report(row{name: "The same: its growth in the last quarter", unit: "%", figure: max(0, 100*(memory[3]/memory[2]-1)), target: 10})
}

// converse sends a prompt each time that a turn is due to end.
func converse(ctx context.Context, sender *tabs.Tab, session string, turns int, wait time.Duration) error {
	text := fmt.Sprintf("<<stamps %d %d>>", turnTokens, tokenGap.Milliseconds())
	for turn, start := 0, time.Now().Add(wait); turn < turns; turn++ {
		select {
		case <-time.After(time.Until(start.Add(time.Duration(turn) * turnLength))):
		case <-ctx.Done():
			return ctx.Err()
		}
		args := protocol.PromptArgs{Session: session, Prompt: protocol.Prompt{ID: rand.Text(), Text: text}}
		if err := sender.Conn.Call(ctx, protocol.OpPrompt, args, nil); err != nil {
			return err
		}
	}
	return nil
}

// follow reads every token of the coming turns, and returns how many milliseconds each was on its way.
func follow(ctx context.Context, tab *tabs.Tab, turns int) (delays []float32, err error) {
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
			if item.Kind == protocol.KindUser {
				continue
			}
			for token := range strings.FieldsSeq(item.Text[min(read[item.ID], len(item.Text)):]) {
				stamp, inOrder := strings.CutPrefix(token, strconv.Itoa(len(delays)%turnTokens)+"@")
				sent, err := strconv.ParseInt(stamp, 10, 64)
				if !inOrder || err != nil {
					return nil, fmt.Errorf("token %d is %q, in %+v", len(delays), token, item)
				}
				delays = append(delays, float32(now-sent)/1000)
			}
			read[item.ID] = len(item.Text)
		}
	}
	return delays, nil
}

// memoryOver returns a process's mean memory in each quarter of a time, which evens out its collections.
func memoryOver(ctx context.Context, t rig.T, pid int, length time.Duration) (quarters [4]float64) {
	const samples = 10
	for i := 0; i < len(quarters)*samples && ctx.Err() == nil; i++ {
		time.Sleep(length / time.Duration(len(quarters)*samples))
		quarters[i/samples] += procMegabytes(t, pid, "smaps_rollup", "Pss") / samples
	}
	return quarters
}

func cpuSeconds(t rig.T, pid int) float64 {
	times, err := (&process.Process{Pid: int32(pid)}).Times()
	require.NoError(t, err)
	return times.User + times.System
}
