package main

import (
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/synchub"
	"github.com/hangar-project/hangar/internal/protocol"
)

// replicaTurns measures through the socket of a worker that runs apart from its functions.
func replicaTurns(b *bench) {
	f := b.sample(func(b *bench) figures {
		f, cloud := figures{}, synchub.NewCloud(b)
		laptop := cloud.Laptop()
		session := homes.NewSession(b.seed, time.Now(), homes.Workspace{Cwd: laptop.Work}).Turn("Hello.", "first")
		require.NoError(b, session.Save(laptop.CopilotHome))
		laptop.Start(rig.Hangar(b), "sync", "push", "--watch").Await("pushed")
		tab := cloud.Worker().Tab().Open(session.ID).Sees("first")
		// Both sides poll, so the slowest of a few turns at different moments is the one that counts.
		for i, answer := range []string{"second", "third", "fourth", "fifth"} {
			time.Sleep(time.Duration(i) * 190 * time.Millisecond)
			require.NoError(b, session.Turn("And?", answer).Save(laptop.CopilotHome))
			f["shown"] = max(f["shown"], timed(func() { tab.Sees(answer) }))
		}
		return f
	})
	b.report(row{name: "A laptop turn shown in a tab, with --watch: slowest of 4", unit: "ms", figure: f["shown"], target: 2000})

	cloud := synchub.NewCloud(b)
	tab := cloud.Worker().Tab().NewChat(protocol.Options{})
	tab.Ask("<<say first>>")
	operations := func(during func()) float64 {
		before := cloud.Operations.Load()
		during()
		return float64(cloud.Operations.Load() - before)
	}
	// This spans a worker's polls and a renewal of its grant, and is shorter than a socket may be silent.
	const idle = 32 * time.Second
	watched := operations(func() { time.Sleep(idle) }) / idle.Minutes()
	turn := operations(func() { tab.Ask("<<say second>>") })
	b.report(row{name: "A short turn in the browser: storage operations", unit: "ops", figure: turn})
	b.report(row{name: "An idle tab on a screen: storage operations a minute", unit: "ops", figure: watched})
}

func replicaMany(b *bench) {
	const count = 10_000
	cloud := synchub.NewCloud(b)
	laptop := cloud.Laptop()
	laptop.Setenv("COPILOT_HOME=" + b.bulkHome(count))
	laptop.Output(rig.Hangar(b), "sync", "push")
	f := b.sample(func(b *bench) figures {
		worker := cloud.Worker()
		defer worker.Stop()
		var listing protocol.Listing
		began := time.Now()
		tab := worker.Tab()
		find := func(search string) {
			listing = protocol.Listing{}
			tab.Call(protocol.OpList, protocol.Query{Search: search, Limit: 90}, &listing)
		}
		for find(""); listing.Total < count; find("") {
			require.Less(b, time.Since(began), rig.Patience)
		}
		f := figures{"list": float64(time.Since(began).Milliseconds())}
		for ; listing.Indexing > 0; find("") {
			require.Less(b, time.Since(began), rig.Patience)
			time.Sleep(400 * time.Millisecond) // The page's own pace.
		}
		find("needle9999")
		f["search"] = float64(time.Since(began).Milliseconds())
		require.Equal(b, 1, listing.Total)
		require.NoDirExists(b, worker.Machine.SessionDir(listing.Sessions[0].ID))
		return f
	})
	b.report(row{name: "Empty worker, 10,000 sessions: connect and list", unit: "ms", figure: f["list"], target: 1000})
	b.report(row{name: "Empty worker, 10,000 sessions: complete search", unit: "ms", figure: f["search"], target: 30_000})
}
