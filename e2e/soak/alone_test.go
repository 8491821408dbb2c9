//go:build linux

package soak

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/cloud"
	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

var alone = flag.Int("alone", 10, "for how many seconds autopilot works with no browser")

func TestAutopilotOutlastsEveryTimeoutWithNoBrowser(t *testing.T) {
	t.Parallel()
	c := cloud.AzureWith(t, cloud.Options{Hangar: *hangar, Env: []string{
		"GITHUB_CLIENT_SECRET=" + fakehub.ClientSecret, "SESSION_POOL_TTL_MS=100",
	}})
	laptop := rig.NewMachine(t, c.Hub)
	laptop.Output(rig.Hangar(t), "sync", "pull", c.URL)
	browser := signIn(t, c, "alice")
	tab := tabs.Connect(t, browser).NewChat(protocol.Options{Mode: protocol.ModeAutopilot})
	const step = `<<tool bash {"command":"touch a; sleep 1","description":"Work"}>>`
	tab.Send("<<wait gone>>" + strings.Repeat(step, *alone/2) + "<<wait half>>" + strings.Repeat(step, *alone/2) + `<<tool task_complete {"summary":"All done."}>>`)
	require.NoError(t, c.Hub.Await(t.Context(), "gone"))
	tab.Conn.Close()

	// This token is due for a refresh after half its life, which the first half of the steps outlasts.
	life := time.Duration(*alone/2*2) * time.Second
	c.Hub.ExpireTokens(life)
	signIn(t, c, "alice")
	c.Hub.ExpireTokens(tokenLifetime)
	// The functions now take the browser's sign-in for too old.
	c.Setenv("TOKEN_MAX_AGE_MS=1")
	c.RestartInstance(0)
	c.RestartInstance(1)
	require.Error(t, browser.JSON(t.Context(), "POST", "/api/ticket", struct{}{}, nil))
	c.Hub.Release("gone")
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Duration(*alone)*time.Second+*patience)
	defer cancel()
	require.NoError(t, c.Hub.Await(ctx, "half"))
	c.Hub.Advance(life)
	c.Hub.Release("half")

	var stored []string
	require.NoError(t, await(ctx, func() error {
		laptop.Output(rig.Hangar(t), "sync", "pull")
		if stored = lines(itemsOf(logOn(laptop, tab.Session.ID))); !slices.Contains(stored, `assistant done  "All done."`) {
			return errors.New(strings.Join(stored, "\n"))
		}
		return nil
	}))
	assert.Equal(t, *alone/2*2, strings.Count(fmt.Sprint(stored), `tool done  "\n"`), stored)
	requests := c.Hub.Requests("task_complete")
	// The laptop has the first token, and each sign-in got one.
	assert.Equal(t, "gho_alice_4", requests[len(requests)-1].Token)
	assert.Zero(t, c.Worker().Stop())
}
