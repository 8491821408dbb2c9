package main

import (
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/rig"
)

func (b *bench) machine() *rig.Machine { return rig.NewMachine(b, rig.Hub(b)) }

// scenario measures a browser's work on a server that has only just started, with an empty home.
func scenario(name string, args map[string]any) func(*bench, string) figures {
	return func(b *bench, app string) figures { return b.serve(app, b.machine()).browse(name, args) }
}

func browserOpen(b *bench) {
	b.sideBySide(scenario("firstToken", nil),
		keyedRow{"token", row{name: "Cold page open to first token", unit: "ms", target: 400, against: 1092}})
	b.sideBySide(scenario("firstToken", map[string]any{"phone": true}),
		keyedRow{"ready", row{name: "Phone: open to ready to type", unit: "ms", target: 700, against: 2282}},
		keyedRow{"token", row{name: "Phone: open to first token", unit: "ms", target: 1200, against: 2526}})
}

func browserStream(b *bench) {
	b.sideBySide(scenario("stream", map[string]any{"tokens": 5000}),
		keyedRow{"loaded", row{name: "First-load HTML, JS and CSS, compressed", unit: "KB", target: 50, against: 131}},
		keyedRow{"mainThread", row{name: "5,000 tokens 1 ms apart: browser main thread", unit: "ms", target: 1300, against: 13600}},
		keyedRow{"lag", row{name: "The same: last token sent to last token shown", unit: "ms", target: 100, against: 8900}},
		keyedRow{"socket", row{name: "The same: bytes on the socket, uncompressed", unit: "KB", target: 60, against: 246}})
}

func browserPanel(b *bench) {
	// Not the shared home: the peer adds a session whenever its page opens.
	m := b.machine()
	sessions, err := homes.Bulk(m.CopilotHome, 10_000, b.seed)
	require.NoError(b, err)
	newest := sessions[len(sessions)-1]
	// This builds the index, whose time has a row of its own.
	require.Contains(b, m.Hangar("--list", "--json", "--search", "needle9999").Stdout, newest.ID)

	b.sideBySide(func(b *bench, app string) figures {
		visitor := b.machine()
		visitor.Setenv("COPILOT_HOME="+m.CopilotHome, "XDG_CACHE_HOME="+m.Getenv("XDG_CACHE_HOME"))
		return b.serve(app, visitor).browse("panel", map[string]any{"title": newest.Name})
	}, keyedRow{"shown", row{name: "Sessions panel, 10,000 sessions", unit: "ms", target: 200, against: 5050}})
}

func browserLongSession(b *bench) {
	b.sideBySide(func(b *bench, app string) figures {
		m := b.machine()
		session, err := homes.Long(m.CopilotHome, 1000, b.seed)
		require.NoError(b, err)
		require.NoError(b, session.Register(m.CopilotHome))
		text := homes.LastAnswer
		if app == peerApp {
			text = "turn1 " // it shows only the oldest turns
		}
		return b.serve(app, m).browse("openSession", map[string]any{"title": session.Name, "text": text})
	}, keyedRow{"shown", row{name: "Open a 1,000-turn session", unit: "ms", target: 150, against: 1092}})
}

// browserHugeSession leaves the peer out, which would read the whole log. Each run starts with no index.
func browserHugeSession(b *bench) {
	home := b.TempDir()
	session, err := homes.Huge(home, 560, b.seed)
	require.NoError(b, err)
	medians := b.sample(func(b *bench) figures {
		m := b.machine()
		m.Setenv("COPILOT_HOME=" + home)
		s := b.serve(hangarApp, m)
		result := s.browse("openSession", map[string]any{"title": session.Name, "text": homes.LastAnswer})
		result["peak"], result["tree"] = procMegabytes(b, s.Pid(), "status", "VmHWM"), treePSS(b, s.Process)
		return result
	})
	b.report(row{name: "Open a 560 MB log", unit: "ms", figure: medians["shown"], target: 300})
	b.report(row{name: "The same: the server's peak memory (RSS)", unit: "MB", figure: medians["peak"], target: 100})
	b.report(row{name: "The same: server and runtime (PSS)", unit: "MB", figure: medians["tree"]})
}

func serverMemory(b *bench) {
	b.sideBySide(func(b *bench, app string) figures {
		s := b.serve(app, b.machine())
		s.browse("devices", map[string]any{"count": 3})
		return figures{"pss": treePSS(b, s.Process)}
	}, keyedRow{"pss", row{name: "Memory (PSS), one user on 3 devices", unit: "MB", target: 150, against: 547}})
}

func serverIdle(b *bench) {
	b.sideBySide(func(b *bench, app string) figures {
		s := b.serve(app, b.machine())
		return figures{"healthy": s.toHealthy, "rss": procMegabytes(b, s.Pid(), "status", "VmRSS")}
	},
		keyedRow{"rss", row{name: "Idle server (RSS)", unit: "MB", target: 30, against: 76}},
		keyedRow{"healthy", row{name: "Start to healthy", unit: "ms", target: 50, against: 198}})
}
