package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/synchub"
	"github.com/hangar-project/hangar/internal/bucket/azure"
	"github.com/hangar-project/hangar/internal/home"
)

// laptop runs the hangar binary against a hub.
type laptop struct {
	*rig.Machine
	b      *bench
	hub    *synchub.Hub
	binary string
}

func newLaptop(b *bench, hub *synchub.Hub) laptop {
	m := rig.NewMachine(b, rig.Hub(b))
	m.Setenv("GH_TOKEN="+synchub.Token, "SYNC_REMOTE_URL="+hub.URL)
	return laptop{Machine: m, b: b, hub: hub, binary: rig.Hangar(b)}
}

// sync returns the time, the kilobytes sent and the storage operations of one command.
func (l laptop) sync(verb string) (ms, kb, operations float64) {
	sent, before := l.hub.Sent.Load(), l.hub.Operations.Load()
	ms = timed(func() { l.Output(l.binary, "sync", verb) })
	return ms, float64(l.hub.Sent.Load()-sent) / 1000, float64(l.hub.Operations.Load() - before)
}

func (l laptop) say(id string) {
	log, err := os.OpenFile(filepath.Join(l.SessionDir(id), home.LogFile), os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(l.b, err)
	defer log.Close()
	_, err = fmt.Fprintf(log, `{"type":"user.message","data":{"content":"one more"},"id":"%d","timestamp":"2026-06-01T00:00:00.000Z"}`+"\n", time.Now().UnixNano())
	require.NoError(l.b, err)
}

func syncSmall(b *bench) {
	for _, storage := range []string{"disk", "Azurite"} {
		f := b.sample(func(b *bench) figures {
			hub := synchub.OnDisk(b)
			if storage == "Azurite" {
				blobs, err := azure.OpenConnectionString(rig.Azurite(b))
				require.NoError(b, err)
				hub = synchub.Start(b, blobs)
			}
			return pushAndPull(b, hub)
		})
		target := map[string]float64{"disk": 1000}[storage]
		b.report(row{name: "First push of 200 sessions, " + storage, unit: "ms", figure: f["push"], target: target})
		b.report(row{name: "Pull of 200 sessions, " + storage, unit: "ms", figure: f["pull"]})
		b.report(row{name: "Push after one turn, " + storage, unit: "ms", figure: f["turn"]})
		if storage == "disk" {
			b.report(row{name: "First push of 200 sessions: sent", unit: "KB", figure: f["sent"], target: 4500})
			b.report(row{name: "Push after one turn: storage operations", unit: "ops", figure: f["operations"]})
		}
	}
}

func pushAndPull(b *bench, hub *synchub.Hub) figures {
	f, l := figures{}, newLaptop(b, hub)
	sessions, err := homes.Bulk(l.CopilotHome, 200, b.seed)
	require.NoError(b, err)
	id := sessions[0].ID
	f["push"], f["sent"], _ = l.sync("push")
	f["pull"], _, _ = newLaptop(b, hub).sync("pull")
	l.say(id)
	f["turn"], _, f["operations"] = l.sync("push")
	return f
}

func syncHuge(b *bench) {
	l := newLaptop(b, synchub.OnDisk(b))
	session, err := homes.Huge(l.CopilotHome, 560, b.seed)
	require.NoError(b, err)
	first, _, _ := l.sync("push")
	b.report(row{name: "First push of a 560 MB log", unit: "ms", figure: first})
	f := b.sample(func(*bench) figures {
		l.say(session.ID)
		ms, kb, _ := l.sync("push")
		return figures{"ms": ms, "kb": kb}
	})
	b.report(row{name: "Push after one turn on it", unit: "ms", figure: f["ms"]})
	b.report(row{name: "Push after one turn on it: sent", unit: "KB", figure: f["kb"], target: 8})
}

func syncMany(b *bench) {
	const count = 10_000
	l := newLaptop(b, synchub.OnDisk(b))
	l.Setenv("COPILOT_HOME=" + b.bulkHome(count))
	first, _, _ := l.sync("push")
	b.report(row{name: "First push of 10,000 sessions", unit: "ms", figure: first})
	f := b.sample(func(*bench) figures {
		f := figures{}
		received := l.hub.Received.Load()
		f["idle"], f["idle kb"], _ = l.sync("push")
		f["idle kb"] += float64(l.hub.Received.Load()-received) / 1000
		return f
	})
	b.report(row{name: "Push with nothing new, 10,000 sessions", unit: "ms", figure: f["idle"], target: 150})
	b.report(row{name: "Push with nothing new: both ways", unit: "KB", figure: f["idle kb"], target: 4})
}
