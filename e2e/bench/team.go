package main

import (
	"os"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

// serverTeam measures five users, each of whom has a list open and has had an answer.
func serverTeam(b *bench) {
	if os.Geteuid() != 0 {
		b.Logf("The memory of 5 users is left out: team mode needs root.")
		return
	}
	logins := []string{"alice", "bob", "carol", "dave", "erin"}
	medians := b.sample(func(b *bench) figures {
		m := b.machine()
		m.Setenv("HANGAR_TEAM=true", "GITHUB_CLIENT_ID="+fakehub.ClientID, "ALLOWED_GITHUB_USERS="+strings.Join(logins, ","))
		s := b.serve(hangarApp, m)
		for _, login := range logins {
			tab := tabs.Connect(b, tabs.Client(s.url, "gho_"+login)).NewChat(protocol.Options{})
			tab.Call(protocol.OpModels, nil, nil)
			tab.Call(protocol.OpList, protocol.Query{}, nil)
			require.Equal(b, login, tab.Ask("<<say "+login+">>"))
		}
		return figures{"all": treePSS(b, s.Process), "server": procMegabytes(b, s.Pid(), "smaps_rollup", "Pss")}
	})
	b.report(row{name: "Memory (PSS), 5 users", unit: "MB", figure: medians["all"], target: 270})
	b.report(row{name: "The same: the server alone", unit: "MB", figure: medians["server"]})
}
