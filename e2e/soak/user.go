//go:build linux

package soak

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/cloud"
	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/protocol"
)

// user is a person with two tabs on one session, a laptop that pushes, and another that pulls.
type user struct {
	*soak
	login   string
	dice    *rand.Rand
	browser *client.Client
	viewers [2]*viewer
	current atomic.Pointer[chat]
	chats   []*chat
	prompts int

	laptop, mirror *rig.Machine
	notes          *homes.Session
}

func (s *soak) newUser(login string) *user {
	u := &user{soak: s, login: login, dice: rand.New(rand.NewPCG(s.dice.Uint64(), 0))}
	u.laptop, u.mirror = rig.NewMachine(s.t, s.cloud.Hub), rig.NewMachine(s.t, s.cloud.Hub)
	for _, m := range []*rig.Machine{u.laptop, u.mirror} {
		m.Setenv("GH_TOKEN=gho_"+login, "SYNC_REMOTE_URL="+s.cloud.URL)
	}
	u.notes = homes.NewSession(u.dice.Uint64(), time.Now(), homes.Workspace{Cwd: u.laptop.Work})
	// The laptops' token is in use before the browser gets its own, and so does not expire.
	require.NoError(s.t, u.push())
	u.browser = signIn(s.t, s.cloud, login)
	u.newChat()
	for i := range u.viewers {
		u.viewers[i] = &viewer{user: u, link: newLink(s.t, s.cloud.WorkerAddress)}
		s.tabs.Go(func() { u.viewers[i].run(s.t.Context()) })
	}
	s.tabs.Go(func() { u.tend(s.t.Context()) })
	return u
}

// page sends what a browser adds to a page's requests.
type page struct {
	*http.Client
	origin string
}

func (p page) RoundTrip(r *http.Request) (*http.Response, error) {
	r.Header.Set("Origin", p.origin)
	return p.Do(r)
}

func signIn(t rig.T, c *cloud.Cloud, login string) *client.Client {
	jar, _ := cookiejar.New(nil)
	browser := page{&http.Client{Jar: jar}, c.URL}
	c.Hub.NextLogin(login)
	reply, err := browser.Get(c.URL + "/auth/github")
	require.NoError(t, err)
	reply.Body.Close()
	return &client.Client{Server: c.URL, Transport: browser}
}

func (u *user) chat() *chat { return u.current.Load() }

func (u *user) newChat() {
	c := newChat()
	u.chats = append(u.chats, c)
	u.current.Store(c)
}

// talk sends a few prompts, each until it is acknowledged, and may press Stop.
func (u *user) talk(ctx context.Context) error {
	c := u.chat()
	var twin string
	for range 1 + u.dice.IntN(2) {
		u.prompts++
		id, words := fmt.Sprintf("%s-%d", u.login, u.prompts), 10+u.dice.IntN(90)
		c.expect(id + " " + fakehub.Streamed(words))
		text := fmt.Sprintf("<<think On %s.>><<say %[1]s >><<stream %d 4>>", id, words)
		switch u.dice.IntN(3) {
		case 0:
			call, _ := json.Marshal(map[string]string{"command": countingCommand(id), "description": "Count"})
			text, twin = fmt.Sprintf("<<tool bash %s>>%s", call, text), ""
		case 1:
			if twin != "" {
				text = twin // People repeat themselves.
			}
		default:
			twin = text
		}
		args := protocol.PromptArgs{Session: c.id, Prompt: protocol.Prompt{ID: id, Text: text}, New: c.draft()}
		v := u.viewers[u.dice.IntN(len(u.viewers))]
		if err := await(ctx, func() error { return v.call(ctx, protocol.OpPrompt, args) }); err != nil {
			return fmt.Errorf("the prompt %s was never acknowledged: %w", id, err)
		}
		c.acknowledge(id)
		u.count("prompts acknowledged")
		// Few socket faults fall between a prompt and its reply, so some prompts are sent again as if one had.
		if u.dice.IntN(3) == 0 && pause(ctx, between(u.dice, 0, 200)) && v.call(ctx, protocol.OpPrompt, args) == nil {
			u.count("prompts sent again")
		}
		if u.dice.IntN(4) == 0 && pause(ctx, between(u.dice, 0, 200)) && v.call(ctx, protocol.OpStop, protocol.SessionArgs{Session: c.id}) == nil {
			u.count("stops")
		}
	}
	return nil
}

// tend allows what the agent asks for, and presses Continue whenever the page offers it.
func (u *user) tend(ctx context.Context) {
	for turn := 0; pause(ctx, 40*time.Millisecond); turn++ {
		v := u.viewers[turn%len(u.viewers)]
		view, err := v.look()
		switch s := view.Session; {
		case err != nil:
		case len(s.Approvals) > 0:
			if v.call(ctx, protocol.OpAnswer, protocol.AnswerArgs{Session: s.ID, ID: s.Approvals[0].ID, Decision: protocol.Allow}) == nil {
				u.count("approvals")
			}
		case s.Status == protocol.StatusInterrupted, s.Status == protocol.StatusIdle && (len(s.Queue) > 0 || s.Problem != nil):
			if v.call(ctx, protocol.OpContinue, protocol.SessionArgs{Session: s.ID}) == nil {
				u.count("continues")
			}
		}
	}
}

// push adds a turn to the laptop's own session, and syncs.
func (u *user) push() error {
	if err := u.notes.Turn("A note", "Noted").Save(u.laptop.CopilotHome); err != nil {
		return err
	}
	return u.sync(u.laptop, "push")
}

func (u *user) sync(m *rig.Machine, direction string) error {
	output, err := m.Command(rig.Hangar(u.t), "sync", direction).CombinedOutput()
	if err != nil {
		return fmt.Errorf("sync %s: %w: %s", direction, err, output)
	}
	u.count("syncs")
	return nil
}

func between(dice *rand.Rand, fromMS, toMS int) time.Duration {
	return time.Duration(fromMS+dice.IntN(toMS-fromMS)) * time.Millisecond
}
