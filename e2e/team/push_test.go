//go:build linux

package team

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/internal/protocol"
)

// publish puts alice/app on GitHub, with a file that says "cloned". It returns a way to run git in GitHub's copy.
func (w *world) publish() (git func(args ...string) string) {
	m := rig.NewMachine(w.t, w.Hub)
	m.Output("sh", "-ec", `git init -q -b main; echo cloned >file; git add .; git -c user.name=a -c user.email=a@example.com commit -qm one`)
	w.Hub.AddRepository("alice/app", filepath.Join(m.Work, ".git"))
	return func(args ...string) string { return m.Output("git", args...) }
}

func TestAnAgentPushesAsItsUserAndNobodyElse(t *testing.T) {
	eachLayering(t, func(t *testing.T, w *world) {
		git := w.publish()

		alice := w.serve().tab("alice").NewChat(protocol.Options{Repository: "alice/app", Branch: "fix"})
		assert.Contains(t, shell(alice, "echo fixed | tee file; git add .; git commit -qm two; git push -u origin HEAD"), "HEAD -> fix")
		assert.Equal(t, "alice: two", git("log", "-1", "--format=%an: %s", "fix"))
		assert.Equal(t, "fixed", git("show", "fix:file"))
		assert.Contains(t, shell(alice, "GIT_SSH_COMMAND=false git push git@127.0.0.1:alice/app.git HEAD:by-ssh-address"), "HEAD -> by-ssh-address")
		w.requireNoTokenOnDisk("alice")

		said := shell(w.chat("bob"), fmt.Sprintf("git commit -q --allow-empty -m mine; git push %s/alice/app.git HEAD:bobs", w.Hub.URL))
		assert.Contains(t, said, "not found")
		assert.Equal(t, "by-ssh-address\nfix\nmain", git("branch", "--format=%(refname:short)"))
	})
}
